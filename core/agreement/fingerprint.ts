import { bagOf, collect, combine, grams, hashText, setOf, without, type Bag } from './bags';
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
  facets: Record<Facet, Bag>;
  /** Equal for edits that differ only in comments, formatting and quotes. */
  signature: string;
}

const POSITION_WIDTHS = [4, 16, 64];

export function fingerprintOf({ runs, context, addedTokens, removedTokens }: SourceEdit): Fingerprint {
  const added = runs.map((run) => tokensOf(run.added));
  const removed = runs.map((run) => tokensOf(run.removed));
  const net = (size: number, view: (tokens: string[]) => string[] = (tokens) => tokens): number[] =>
    without(grams(added.map(view).map(hashAll), size), grams(removed.map(view).map(hashAll), size));
  const signed = (keep: (token: string) => boolean): number[] =>
    hashAll(addedTokens.filter(keep)).concat(hashAll(removedTokens.filter(keep)).map((hash) => ~hash));
  const oldNames = new Set(collect(removed, (tokens) => tokens).concat(tokensOf(context)));
  const addedLines = bagOf(collect(runs, (run) => run.added.map(hashLine)));
  const removedLines = bagOf(collect(runs, (run) => run.removed.map(hashLine)));

  return {
    facets: {
      edit: setOf(signed(() => true).concat(net(2))),
      addedTokens: bagOf(hashAll(addedTokens)),
      removedTokens: bagOf(hashAll(removedTokens)),
      shape: setOf(net(3, (tokens) => anonymous(tokens, oldNames))),
      addedLines: setOf(without(addedLines, removedLines)),
      names: setOf(hashAll(addedTokens.filter(isName))),
      calls: setOf(net(1, callsIn)),
      logic: bagOf(signed(isLogic)),
      literals: setOf(hashAll(addedTokens.filter((token) => isString(token) || /^\d/.test(token)))),
      files: setOf(runs.map((run) => hashText(run.path))),
      scopes: setOf(runs.map((run) => hashText(`${run.path}:${innermost(run.scope)}`))),
      removedLines: setOf(without(removedLines, addedLines)),
      neighbours: setOf(collect(runs, (run) => oldLinesOf(run).map(hashLine))),
      positions: setOf(collect(runs, positionsOf)),
    },
    signature: runs
      .map((run, at) => [run.path, run.above?.tokens, removed[at], added[at], indentMark(run)].join('\0'))
      .join('\n'),
  };
}

export function hashAll(tokens: readonly string[]): number[] {
  return tokens.map(hashText);
}

export function hashLine(line: CodeLine): number {
  return line.tokens.reduce((hash, token) => combine(hash, hashText(token)), 0);
}

export function innermost(scope: string): string {
  return scope.slice(scope.indexOf('.') + 1);
}

/** The lines that a run replaces, with the one above and the one below. */
export function oldLinesOf({ above, removed, below }: EditRun): CodeLine[] {
  return [above, ...removed, below].filter((line) => line !== undefined);
}

export function callsIn(tokens: readonly string[]): string[] {
  return tokens.filter((token, index) => tokens[index + 1] === '(' && isName(token));
}

function indentMark(run: EditRun): string {
  return run.path.endsWith('.py') ? String(run.added[0]?.text.search(/\S/)) : '';
}

/** Hides what an author is free to choose: the names of new locals, and the wording of messages. */
function anonymous(tokens: readonly string[], oldNames: ReadonlySet<string>): string[] {
  return tokens.map((token, index) => {
    if (isString(token)) return token.includes(' ') ? '""' : token;
    const isLocal = !oldNames.has(token) && isName(token) && tokens[index - 1] !== '.' && tokens[index + 1] !== '(';
    return isLocal ? '_' : token;
  });
}

function isLogic(token: string): boolean {
  return !/^[\d()[\]{},.;:]/.test(token) && !isName(token) && !isString(token);
}

/** Buckets at several widths, so that nearer edits share more of them. */
function positionsOf({ path, oldLine }: EditRun): number[] {
  if (oldLine === undefined) return [];
  const file = hashText(path);
  return collect(POSITION_WIDTHS, (width) =>
    [0, 1].map((half) => combine(combine(file, width + half), Math.floor(oldLine / width + half / 2))),
  );
}
