import { collect, grams, surplus, without, type Bag } from '../../agreement/bags';
import { isName, isString, type CodeLine } from '../../agreement/code-lines';
import {
  callsIn,
  fingerprintOf,
  hashAll,
  hashLine,
  innermost,
  oldLinesOf,
  type Fingerprint,
} from '../../agreement/fingerprint';
import { definedName, indentOf } from '../../agreement/scopes';
import { sourceEditOf, tokensOf, type EditedLines, type SourceEdit } from '../../agreement/source-edit';
import { languageOf } from '../../patch/file-roles';
import type { Patch } from '../../patch/model';
import type { Faults } from './faults';
import { wordsOf, type IssueTerms } from './issue-terms';

/** What is known of one candidate by itself. Features and explanations are both made from it. */
export interface EditFacts {
  edit: SourceEdit;
  fingerprint: Fingerprint;
  languages: string[];
  addedLines: CodeLine[];
  removedLines: CodeLine[];
  addedNames: string[];
  newCalls: string[];
  flaws: Flaws;
  /** None, until it has been reviewed. */
  faults: Faults;
  issue: IssueTerms;
  mentions: Mentions;
  /** The patch was made from whole files, so their syntax has been looked at. */
  isFitted: boolean;
}

/** Signs of a careless edit that show in the patch text. */
export interface Flaws {
  unbalancedBrackets: number;
  badIndentation: number;
  repeatedNeighbours: number;
  unreachableLines: number;
  unusedDefinitions: string[];
  lostDefinitions: string[];
}

/** What the issue says of an edit. All empty without an issue. */
export interface Mentions {
  files: string[];
  scopes: string[];
  addedNames: string[];
  strings: string[];
  /** The issue's code names that the edit or its context holds. */
  codeNames: string[];
  addedWordShare: number;
  placeWordShare: number;
  addedQuoteShare: number;
  removedQuoteShare: number;
  oldLinesQuoteShare: number;
}

function distinct<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function editFactsOf(patch: Patch, issue: IssueTerms, edit = sourceEditOf(patch)): EditFacts {
  const addedLines = collect(edit.runs, (run) => run.added);
  const removedLines = collect(edit.runs, (run) => run.removed);
  const [added, removed, context] = [tokensOf(addedLines), tokensOf(removedLines), tokensOf(edit.context)];
  const { addedTokens } = edit;
  const oldTokens = new Set(removed.concat(context));
  const [definedNow, definedBefore] = [definitionsIn(addedLines), definitionsIn(removedLines)];
  const newDefinitions = surplus(definedNow, definedBefore);
  const usedAgain = new Set(newDefinitions.length ? surplus(added.concat(context), definedNow) : []);
  const addedNames = distinct(addedTokens.filter(isName));

  const scopes = distinct(edit.runs.map((run) => run.scope));
  const paths = distinct(edit.runs.map((run) => run.path));
  const newTokens = new Set(added.concat(collect(scopes, (scope) => scope.split('.'))));
  const triplesOf = (tokens: string[]): Bag => grams([hashAll(tokens)], 3);
  const [addedTriples, removedTriples] = [triplesOf(added), triplesOf(removed)];

  return {
    edit,
    fingerprint: fingerprintOf(edit),
    languages: distinct(paths.map(languageOf)).filter((name) => name !== undefined),
    addedLines,
    removedLines,
    addedNames,
    newCalls: distinct(callsIn(added)).filter((name) => !oldTokens.has(name)),
    flaws: {
      unbalancedBrackets: bracketImbalance(added, removed),
      badIndentation: edit.runs.filter(hasBadIndentation).length,
      repeatedNeighbours: edit.runs.filter(repeatsNeighbour).length,
      unreachableLines: edit.runs.filter(hasUnreachableLine).length,
      unusedDefinitions: newDefinitions.filter((name) => !usedAgain.has(name) && !name.startsWith('__')),
      lostDefinitions: surplus(definedBefore, definedNow),
    },
    faults: { isUnusable: false, findings: [] },
    isFitted: patch.files.some(({ hunks }) => hunks.some(({ enclosing }) => enclosing)),
    issue,
    mentions: {
      files: paths.filter((path) => issue.text.includes(path.slice(path.lastIndexOf('/') + 1))),
      scopes: scopes.filter((scope) => issue.tokens.has(innermost(scope))),
      addedNames: addedNames.filter((name) => name.length > 2 && issue.tokens.has(name)),
      strings: distinct(addedTokens.filter(isString))
        .slice(0, 100)
        .filter((token) => token.length > 4 && issue.text.includes(token.slice(1, -1))),
      codeNames: issue.codeNames.filter((name) => newTokens.has(name) || oldTokens.has(name)),
      addedWordShare: shareIn(distinct(collect(distinct(addedTokens), wordsOf)), issue.words),
      placeWordShare: shareIn(distinct(collect([...paths, ...scopes], wordsOf)), issue.words),
      addedQuoteShare: shareIn(without(addedTriples, removedTriples), issue.triples),
      removedQuoteShare: shareIn(without(removedTriples, addedTriples), issue.triples),
      oldLinesQuoteShare: shareIn([...triplesOf(tokensOf(collect(edit.runs, oldLinesOf)))], issue.triples),
    },
  };
}

function shareIn<T>(items: readonly T[], known: ReadonlySet<T>): number {
  return items.filter((item) => known.has(item)).length / (items.length || 1);
}

export function definitionsIn(lines: readonly CodeLine[]): string[] {
  return lines.map((line) => definedName(line.text)).filter((name) => name !== undefined);
}

export function bracketImbalance(added: readonly string[], removed: readonly string[]): number {
  const opened = (tokens: readonly string[], pair: string): number =>
    tokens.reduce((depth, token) => depth + Number(token === pair[0]) - Number(token === pair[1]), 0);
  return ['()', '[]', '{}'].reduce((sum, pair) => sum + Math.abs(opened(added, pair) - opened(removed, pair)), 0);
}

/** Each line of the edited code with the one after it, the neighbours included. */
function successions({ above, added, below }: EditedLines): [CodeLine, CodeLine][] {
  const lines = [above, ...added, below].filter((line) => line !== undefined);
  return lines.slice(1).map((line, index) => [lines[index] ?? line, line]);
}

export function hasBadIndentation(run: EditedLines): boolean {
  if (!run.path.endsWith('.py')) return false;
  return successions(run).some(([line, next]) => {
    const isDeeper = indentOf(next.text) > indentOf(line.text);
    if (line.tokens.at(-1) === ':')
      return !isDeeper && !/^(def|class|\))$/.test(line.tokens[0] ?? '') && isStatement(next);
    return isDeeper && isStatement(line) && isStatement(next) && bracketImbalance(line.tokens, []) === 0;
  });
}

function isStatement({ tokens }: CodeLine): boolean {
  const startsOne = /^(return|raise|def|class|try|while|with|import)$/.test(tokens[0] ?? '') || tokens[1] === '=';
  return startsOne && !/^[,\\]$/.test(tokens.at(-1) ?? '');
}

export function repeatsNeighbour(run: EditedLines): boolean {
  return successions(run).some(([line, next]) => line.tokens.length > 3 && hashLine(line) === hashLine(next));
}

export function hasUnreachableLine(run: EditedLines): boolean {
  return successions(run).some(
    ([line, next]) =>
      /^(return|raise|throw|continue|break)$/.test(line.tokens[0] ?? '') &&
      indentOf(line.text) === indentOf(next.text) &&
      bracketImbalance(line.tokens, []) === 0 &&
      !/^(}|case|default)$/.test(next.tokens[0] ?? ''),
  );
}
