import type { Codebase } from '../../../repo/codebase';
import { hasWord, occurrences } from '../../../repo/words';
import { isScript } from '../../../repo/imports';
import { isDefined } from '../../../repo/references';
import { callsOf } from '../../../repo/signatures';
import type { LineRange, SyntaxReader } from '../../../repo/syntax';
import type { SyntaxTree } from '../../../repo/syntax-tree';
import { isBuiltIn, needsImport } from '../known-names';
import { addedLineNumbers, oldTextOf, soundTree, type ReviewedFile } from '../reviewed-file';
import type { Hit, Rule } from '../rule';
import { Scopes } from '../scopes';

const BINDS_UNSEEN =
  /^\s*from \S+ import \*|\bglobals\(\)\s*(\[|\.update)|\bexec\(.*globals\(\)|^(exec|locals|vars)\(|\/\*\s*globals? /m;

export const undefinedName: Rule = {
  name: 'undefined-name',
  criterion: 'precision',
  severity: 'error',
  summary: 'A name is used but never defined or imported. It is a warning where the name could come from outside.',
  async check({ code, codebase, syntax }) {
    const hits: Hit[] = [];
    for (const file of code) {
      const tree = soundTree(file);
      if (!tree) continue;
      const hasScopes = file.language === 'python' || isScript(file.path);
      const found = [
        ...(hasScopes ? await unbound(file, tree, syntax) : unimported(file, tree)),
        ...(codebase ? nowhereDefined(file, tree, codebase) : []),
      ];
      // One finding for each name, at its first use.
      hits.push(...[...new Map(found.toReversed().map((hit) => [hit.message, hit])).values()].reverse());
    }
    return hits;
  },
};

async function unbound(file: ReviewedFile, tree: SyntaxTree, syntax: SyntaxReader): Promise<Hit[]> {
  const { source } = tree;
  if (BINDS_UNSEEN.test(source.text)) return [];
  const isPython = file.language === 'python';
  const before = file.before?.tree && new Scopes(file.before.tree);
  let scopes = new Scopes(tree);

  // A name whose import or definition is gone may be used anywhere in the file.
  const lost = [...(before?.topLevel ?? [])].filter((name) => !scopes.topLevel.has(name));
  const added = addedLineNumbers(file);
  const distant = lost.flatMap((name) => occurrences(source.text, name, 20).map((offset) => source.lineAt(offset)));
  if (distant.length > 0) {
    const wider = await syntax.parse(
      file.path,
      source,
      [...added, ...distant].map((line): LineRange => [line, line]),
    );
    if (wider.tree) scopes = new Scopes(wider.tree);
  }
  const wasUnbound = new Set(
    before?.uses.filter(({ name, node }) => !before.isBound(name, node)).map(({ name }) => name),
  );
  const wasBound = new Set(before?.uses.map(({ name }) => name).filter((name) => !wasUnbound.has(name)));

  return scopes.uses.flatMap(({ name, node }): Hit[] => {
    if (scopes.isBound(name, node) || isBuiltIn(name, isPython) || wasUnbound.has(name)) return [];
    const line = source.lineAt(node.start);
    const isLost = lost.includes(name) || wasBound.has(name);
    // A script may use globals that only its project knows, and a name that the file already had is likely one.
    const isNew =
      added.has(line) && (isPython ? !source.text.includes(`global ${name}`) : !hasWord(oldTextOf(file), name));
    if (!isLost && !isNew) return [];
    const message =
      isLost && !added.has(line)
        ? `\`${name}\` is still used here, but the patch removes its definition or import.`
        : `\`${name}\` is not defined or imported here.`;
    return [{ file, line, message, severity: isPython || isLost ? 'error' : 'warning' }];
  });
}

function unimported(file: ReviewedFile, { source }: SyntaxTree): Hit[] {
  return file.added.flatMap(({ code, number }) =>
    needsImport(file.language ?? '', code, source.text)
      .filter(
        (name) =>
          !hasWord(oldTextOf(file), name) ||
          file.removed.some(({ text }) => /^\s*(import|use|")/.test(text) && hasWord(text, name)),
      )
      .map((name): Hit => ({
        file,
        line: number,
        message: `\`${name}\` is used but not imported.`,
        severity: 'warning',
      })),
  );
}

// More than this is generated code, and each costs a search of the repository.
const MOST_CALLS = 500;
const BRINGS_UNSEEN_NAMES =
  /^\s*use (?!super|crate|self).*\*;|^import (static .*\*|\. )|^using static|__getattr__|__call\b/m;
const BASE_CLASS = /^[\w ]*\bclass \w+(?:<[^>]*>)?(?:\(| extends | [:<] )(?:\w+\.)*(\w+)/gm;

/** Calls of the project's own functions, going by how they are called, whose name is nowhere else in the repository. */
function nowhereDefined(file: ReviewedFile, tree: SyntaxTree, codebase: Codebase): Hit[] {
  const { text } = tree.source;
  if (file.role !== 'source') return [];
  const callsBare = /^(go|rust|java|c#)$/.test(file.language ?? '');
  const added = addedLineNumbers(file);
  const calls = callsOf(tree).filter(({ line }) => added.has(line));
  const own = calls.filter(({ name, receiver }) =>
    callsBare ? receiver === '' && /^[a-z]+[A-Z_]/.test(name) : /^(self|\$?this)$/.test(receiver),
  );
  if (own.length === 0 || own.length > MOST_CALLS || BRINGS_UNSEEN_NAMES.test(text)) return [];
  const inheritsFromOutside = (): boolean =>
    [...text.matchAll(BASE_CLASS)].some(
      ([, name = '']) => name !== 'object' && !isDefined({ path: file.path, name }, codebase),
    );
  return own
    .filter(({ name }) => occurrences(text, name).length === own.filter((call) => call.name === name).length)
    .filter(
      ({ name }) =>
        !/^(hashCode|toString|getClass|notifyAll|size_of\w*)$/.test(name) &&
        codebase.filesWith(name, file.path).length <= 1,
    )
    .filter(() => !inheritsFromOutside())
    .map(({ name, line }) => ({
      file,
      line,
      message: `\`${name}\` is called, but is defined nowhere in the repository.`,
      severity: 'warning',
    }));
}
