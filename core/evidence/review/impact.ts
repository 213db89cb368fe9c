import { definedName } from '../../agreement/scopes';
import type { SourceEdit } from '../../agreement/source-edit';
import { roleOf } from '../../patch/file-roles';
import { enclosingLines } from '../../patch/from-changes';
import type { CodeFile } from '../../repo/code-file';
import type { Codebase } from '../../repo/codebase';
import { usesOf, type SymbolName, type Use } from '../../repo/references';
import type { LinedText } from '../../repo/syntax-tree';
import type { Reference, SymbolImpact } from './assessment';
import type { ChangedSymbol } from './changed-symbols';
import type { ReviewedFile } from './reviewed-file';

const MOST_SYMBOLS_SEARCHED = 40;
const MOST_CALLERS_FOLLOWED = 6;
const MOST_LISTED = 10;

export function isInTest({ file, line }: Pick<Use, 'file' | 'line'>): boolean {
  if (roleOf({ path: file.path, kind: 'modify' }) === 'test' || /(^|\/)test\/.*\.[jt]sx?$/.test(file.path)) return true;
  return isInTestModule(file.path, file, line);
}

/** Rust keeps unit tests at the end of the file that they test. */
export function isInTestModule(path: string, source: LinedText, line: number): boolean {
  const start = path.endsWith('.rs') ? source.text.search(/#\[cfg\(test\)\]\s*mod \w+ \{/) : -1;
  return start !== -1 && source.lineAt(start) < line;
}

/** The definitions that a patch changes in its source files, who uses them, and which tests reach them. */
export function impactOf(
  files: readonly ReviewedFile[],
  symbols: readonly ChangedSymbol[],
  edit: SourceEdit,
  codebase: Codebase | undefined,
): SymbolImpact[] {
  const parsed = symbols
    .filter(({ file }) => file.role === 'source')
    .map((symbol, index): SymbolImpact => {
      const { fullName, file, line, before, after } = symbol;
      const change = before.length === 0 ? 'added' : after.length === 0 ? 'removed' : 'modified';
      const reach = codebase && index < MOST_SYMBOLS_SEARCHED ? reachOf(symbol, codebase) : {};
      return { symbol: fullName, file: file.path, line, change, ...reach };
    });
  const unparsed = new Map<string, SymbolImpact>();
  for (const { path, scope, oldLine = 1 } of edit.runs) {
    const file = files.find((candidate) => candidate.path === path);
    if (
      !scope ||
      file?.role !== 'source' ||
      symbols.some((symbol) => symbol.file === file) ||
      unparsed.has(`${path} ${scope}`)
    )
      continue;
    const change = file.kind === 'add' ? 'added' : file.kind === 'delete' ? 'removed' : 'modified';
    unparsed.set(`${path} ${scope}`, {
      symbol: scope,
      file: path,
      line: file.runs.findLast((run) => run.oldLine <= oldLine)?.line ?? 1,
      change,
    });
  }
  return [...parsed, ...unparsed.values()];
}

function reachOf({ file, name, owner, after }: ChangedSymbol, codebase: Codebase): Partial<SymbolImpact> {
  const isItself = (use: Use): boolean =>
    use.file.path === file.path && after.some(({ line, endLine }) => line <= use.line && use.line <= endLine);
  const usersOf = (symbol: SymbolName, definingText?: string): Use[] =>
    usesOf(symbol, codebase, definingText).filter(({ kind }) => kind !== 'import');
  const uses = usersOf({ path: file.path, name, owner }, after.length ? undefined : file.before?.source.text).filter(
    (use) => !isItself(use),
  );
  const callers = uses.filter((use) => !isInTest(use));
  let tests = uses.filter(isInTest).map((use) => referenceTo(use));

  // Most code is tested through what calls it, or through its class.
  const steps = [
    ...callers.slice(0, MOST_CALLERS_FOLLOWED).flatMap((use) => definitionHolding(use.file, use.line) ?? []),
    ...(owner ? [{ path: file.path, name: owner }] : []),
  ];
  const followed = new Set<string>();
  for (const step of steps) {
    const via = 'owner' in step && step.owner ? `${step.owner}.${step.name}` : step.name;
    if (tests.length > 0 || followed.has(via)) continue;
    followed.add(via);
    tests = testsUsing(step, codebase).map((use) => referenceTo(use, via));
  }
  return {
    callers: callers.slice(0, MOST_LISTED).map((use) => referenceTo(use)),
    callerCount: callers.length,
    tests: firstInEachFile(tests).slice(0, MOST_LISTED),
    testCount: firstInEachFile(tests).length,
  };
}

// A class such as `Model` is used in thousands of places, and rivals would each search them all.
const knownTests = new WeakMap<Codebase, Map<string, Use[]>>();

function testsUsing(symbol: SymbolName, codebase: Codebase): Use[] {
  const search = (within: Codebase): Use[] =>
    usesOf(symbol, within).filter((use) => use.kind !== 'import' && isInTest(use));
  const known = knownTests.get(codebase.untouched) ?? new Map<string, Use[]>();
  const key = JSON.stringify(symbol);
  knownTests.set(codebase.untouched, known.set(key, known.get(key) ?? search(codebase.untouched)));
  const standing = known.get(key)?.filter(({ file }) => !codebase.changes(file.path)) ?? [];
  return standing.length > 0 ? standing : search(codebase);
}

function referenceTo({ file, line }: Use, via?: string): Reference {
  return { file: file.path, line, via };
}

function firstInEachFile(references: readonly Reference[]): Reference[] {
  return references.filter((reference, index) => references[index - 1]?.file !== reference.file);
}

function definitionHolding(file: CodeFile, line: number): SymbolName | undefined {
  const openers = enclosingLines(file.text.slice(0, file.startOf(line + 1)).split('\n'), line);
  const named = openers.flatMap((opener) => {
    const name = definedName(opener);
    return name ? { name, isClass: /\b(class|impl|struct|trait|interface|module)\b/.test(opener) } : [];
  });
  const [outer, inner] = named;
  return (
    outer &&
    (outer.isClass && inner
      ? { path: file.path, name: inner.name, owner: outer.name }
      : { path: file.path, name: outer.name })
  );
}
