import { applyPatch } from '../patch/apply';
import { languageOf, roleOf } from '../patch/file-roles';
import { patchFromChanges } from '../patch/from-changes';
import { linesOf, type FilePatch, type Hunk } from '../patch/model';
import { readPatch } from '../patch/read';
import type { FileState, Tree } from '../patch/tree';
import type { LineRange, SyntaxReader } from '../repo/syntax';
import { isComment, LinedText, statementsOf, type SyntaxNode } from '../repo/syntax-tree';
import { decodeFile, withoutBom } from '../support/text';
import type { Location } from './localization';
import type { SymbolNames } from './script-names';
import { symbolsOf, type CodeSymbol } from './symbols';

/**
 * Where a patch changes source code, by CodeScout's rules. Only what `tree` already holds can be located, so a new
 * method counts for its class, a new function or class for its file, and a new file for nothing.
 * Throws a `PatchError` if the patch cannot be read, or does not apply to a source file.
 */
export async function goldLocations(patchText: string, tree: Tree, syntax: SyntaxReader): Promise<Location[]> {
  const files = readPatch(patchText).files.filter(editsSource);
  if (files.length === 0) return [];
  const { changes } = await applyPatch({ files, recoveries: [] }, tree);
  const locations = new Map<string, Location>();
  for (const diff of patchFromChanges(changes).files.filter(editsSource)) {
    const before = textOf(changes.find(({ path }) => path === diff.oldPath)?.before);
    const after = textOf(changes.find(({ path }) => path === diff.path)?.after);
    // Two diffs of one change can blame different lines, so the author's own is preferred.
    const [own, ...later] = files.filter(({ path }) => path === diff.path);
    const isExact = own && later.length === 0 && own.hunks.every((hunk) => standsWhereItSays(hunk, before));
    const { removed, added } = changedLines(isExact && own.hunks.length > 0 ? own.hunks : diff.hunks);

    const oldSymbols = (await symbolsOf(syntax, diff.oldPath, before.text)) ?? [];
    const removals = (await codeLines(syntax, diff.oldPath, before, removed)).map((line) =>
      oldSymbols.filter(holds(line)),
    );
    const newSymbols = (await symbolsOf(syntax, diff.path, after.text)) ?? [];
    const additions = (await codeLines(syntax, diff.path, after, added)).map((line) => newSymbols.filter(holds(line)));
    for (const around of [...removals, ...additions]) {
      const location = { file: diff.oldPath, ...innermostExisting(around, oldSymbols) };
      locations.set(JSON.stringify(location), location);
    }
  }
  return [...locations.values()];
}

function editsSource(file: FilePatch): boolean {
  const path = file.oldPath;
  const isNew = file.kind === 'add' || file.kind === 'copy';
  return !isNew && languageOf(path) !== undefined && roleOf({ ...file, path }) === 'source';
}

function textOf(state: FileState | undefined): LinedText {
  return new LinedText(state ? withoutBom(decodeFile(state.content).text) : '');
}

function standsWhereItSays(hunk: Hunk, source: LinedText): boolean {
  const [start, lines] = [hunk.oldStart, linesOf(hunk, 'old')];
  if (start === undefined || lines.length === 0) return false;
  return lines.every(({ text }, index) => text.trimEnd() === source.line(start + index).trimEnd());
}

function changedLines(hunks: readonly Hunk[]): { removed: number[]; added: number[] } {
  const [removed, added]: [number[], number[]] = [[], []];
  for (const { oldStart = 1, lines } of hunks.toSorted((a, b) => (a.oldStart ?? 1) - (b.oldStart ?? 1))) {
    let line = oldStart;
    for (const { kind } of lines) {
      if (kind === '+') added.push(line + added.length - removed.length);
      else if (kind === '-') removed.push(line++);
      else line++;
    }
  }
  return { removed, added };
}

/** Those of the lines that hold more than comments, docstrings and space. */
async function codeLines(syntax: SyntaxReader, path: string, source: LinedText, lines: number[]): Promise<number[]> {
  const filled = lines.filter((line) => source.line(line).trim() !== '');
  if (filled.length === 0) return [];
  const { tree } = await syntax.parse(
    path,
    source,
    filled.map((line): LineRange => [line, line]),
  );
  const prose = tree?.nodes.filter((node) => isComment(node) || (tree.grammar === 'python' && isDocstring(node))) ?? [];
  return filled.filter((line) => {
    const [start, end] = [source.startOf(line), source.startOf(line + 1)];
    const onLine = prose.filter((node) => node.start < end && start < node.end);
    const marks = source.text.slice(start, end).matchAll(/\S/g);
    return [...marks].some(
      ({ index }) => !onLine.some((node) => node.start <= start + index && start + index < node.end),
    );
  });
}

function isDocstring(node: SyntaxNode): boolean {
  if (node.type !== 'expression_statement') return false;
  return statementsOf(node).every(({ type }) => type === 'string' || type === 'concatenated_string');
}

function holds(line: number): (symbol: CodeSymbol) => boolean {
  return (symbol) => symbol.line <= line && line <= symbol.end_line;
}

function innermostExisting(around: readonly CodeSymbol[], existing: readonly CodeSymbol[]): SymbolNames {
  for (const { class_name, function_name } of around.toReversed()) {
    const relatives = existing.filter((symbol) => symbol.class_name === class_name);
    if (function_name !== undefined && relatives.some((symbol) => symbol.function_name === function_name)) {
      return class_name === undefined ? { function_name } : { class_name, function_name };
    }
    if (class_name !== undefined && relatives.length > 0) return { class_name };
  }
  return {};
}
