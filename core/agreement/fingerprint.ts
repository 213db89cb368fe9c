import { isName, isString, type CodeLine } from './code-lines';
import { tokensOf, type EditRun, type SourceEdit } from './source-edit';

/** What two edits can have in common: in what they write, and in where. */
export const CONTENT_FACETS = [
  'edit',
  'addedTokens',
  'removedTokens',
  'shape',
  'addedLines',
  'names',
  'calls',
  'logic',
  'literals',
] as const;
export const PLACE_FACETS = ['files', 'scopes', 'removedLines', 'neighbours', 'positions'] as const;
export type Facet = (typeof CONTENT_FACETS)[number] | (typeof PLACE_FACETS)[number];

export interface Fingerprint {
  /** Sorted hashes, so that comparing two is one pass. */
  facets: Record<Facet, Int32Array>;
  /** Equal for edits that differ only in comments, formatting and quotes. */
  signature: string;
}

export function fingerprintOf(edit: SourceEdit): Fingerprint {
  const { runs } = edit;
  const added = runs.map((run) => tokensOf(run.added));
  const removed = runs.map((run) => tokensOf(run.removed));
  const net = (view: (tokens: string[]) => string[]): string[] => surplus(added.flatMap(view), removed.flatMap(view));
  const addedTokens = surplus(added.flat(), removed.flat());
  const removedTokens = surplus(removed.flat(), added.flat());
  const signed = [...addedTokens.map((token) => `+${token}`), ...removedTokens.map((token) => `-${token}`)];
  const oldNames = new Set([...removed.flat(), ...tokensOf(edit.context)]);
  const linesOn = (side: 'added' | 'removed'): string[] => runs.flatMap((run) => run[side].map(textOf));

  const items: Record<Facet, string[]> = {
    edit: [...signed, ...net((tokens) => grams(tokens, 2))],
    addedTokens: numbered(addedTokens),
    removedTokens: numbered(removedTokens),
    shape: net((tokens) => grams(anonymous(tokens, oldNames), 3)),
    addedLines: surplus(linesOn('added'), linesOn('removed')),
    names: addedTokens.filter(isName),
    calls: net(callsIn),
    logic: numbered(signed.filter((token) => isLogic(token.slice(1)))),
    literals: addedTokens.filter((token) => isString(token) || /^\d/.test(token)),
    files: runs.map((run) => run.path),
    scopes: runs.map((run) => `${run.path}:${run.scope.slice(run.scope.indexOf('.') + 1)}`),
    removedLines: surplus(linesOn('removed'), linesOn('added')),
    neighbours: runs.flatMap((run) => [run.above, ...run.removed, run.below].flatMap((l) => (l ? [textOf(l)] : []))),
    positions: runs.flatMap(positionsOf),
  };
  const facets = Object.fromEntries(Object.entries(items).map(([facet, values]) => [facet, hashed(values)]));
  return {
    facets: facets as Fingerprint['facets'],
    signature: runs
      .map((run, at) => [run.path, run.above?.tokens, removed[at], added[at], indentMark(run)].join('\0'))
      .join('\n'),
  };
}

function indentMark(run: EditRun): string {
  return run.path.endsWith('.py') ? String(run.added[0]?.text.search(/\S/)) : '';
}

export function textOf(line: CodeLine): string {
  return line.tokens.join(' ');
}

/** What is left of `items` after each of `others` cancels one equal item. */
export function surplus(items: readonly string[], others: readonly string[]): string[] {
  const credit = new Map<string, number>();
  for (const other of others) credit.set(other, (credit.get(other) ?? 0) + 1);
  return items.filter((item) => {
    const left = credit.get(item) ?? 0;
    if (left > 0) credit.set(item, left - 1);
    return left === 0;
  });
}

export function grams(tokens: readonly string[], size: number): string[] {
  const result: string[] = [];
  for (let end = size; end <= tokens.length; end++) result.push(tokens.slice(end - size, end).join(' '));
  return result;
}

export function callsIn(tokens: readonly string[]): string[] {
  return tokens.filter((token, index) => tokens[index + 1] === '(' && isName(token));
}

/** Makes repeats distinct, so that a set can count them. */
function numbered(items: readonly string[]): string[] {
  const seen = new Map<string, number>();
  return items.map((item) => {
    const count = (seen.get(item) ?? 0) + 1;
    seen.set(item, count);
    return `${count} ${item}`;
  });
}

/** Hides what an author is free to choose: the names of new locals, and the wording of messages. */
function anonymous(tokens: readonly string[], oldNames: ReadonlySet<string>): string[] {
  return tokens.map((token, index) => {
    if (isString(token)) return token.includes(' ') ? '""' : token;
    const isLocal = isName(token) && !oldNames.has(token) && tokens[index - 1] !== '.' && tokens[index + 1] !== '(';
    return isLocal ? '_' : token;
  });
}

function isLogic(token: string): boolean {
  return !isName(token) && !isString(token) && !/^[\d()[\]{},.;:]/.test(token);
}

/** Buckets at several widths, so that nearer edits share more of them. */
function positionsOf({ path, oldLine }: EditRun): string[] {
  if (oldLine === undefined) return [];
  return [4, 16, 64].flatMap((width) =>
    [0, 0.5].map((phase) => `${path}:${width}:${phase}:${Math.floor(oldLine / width + phase)}`),
  );
}

function hashed(items: readonly string[]): Int32Array {
  const hashes = new Set<number>();
  for (const item of items) {
    let hash = 0x811c9dc5 | 0; // FNV-1a
    for (let index = 0; index < item.length; index++) hash = Math.imul(hash ^ item.charCodeAt(index), 0x01000193);
    hashes.add(hash);
  }
  return Int32Array.from(hashes).sort();
}
