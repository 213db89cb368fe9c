import { isString } from '../agreement/code-lines';
import { CONTENT_FACETS, PLACE_FACETS } from '../agreement/fingerprint';
import { sameEdit, sharedCount } from '../agreement/similarity';
import type { EditRun } from '../agreement/source-edit';
import { distinct, type EditFacts } from './edit-facts';
import type { IssueTerms } from './issue-terms';

/** Raise this with any change to what a feature means, and train again. Models of another version are refused. */
export const FEATURE_VERSION = 1;

/** The kinds of evidence. A ranking is explained by how much each one moved a candidate. */
export const FAMILIES = ['agreement', 'place', 'issue', 'size', 'kind', 'flaws'] as const;
export type Family = (typeof FAMILIES)[number];

export interface Feature {
  name: string;
  family?: Family;
}

type Measure = (facts: EditFacts, issue: IssueTerms) => number;

/** Constructs under the names that the common languages give them. */
export const CONSTRUCTS = {
  condition: 'if elif elsif unless switch case match when ?',
  'else clause': 'else',
  loop: 'for while loop',
  return: 'return yield break continue',
  'error handler': 'try except catch rescue finally',
  'raised error': 'raise throw panic assert Err Errorf',
  import: 'import use require include using',
  'null value': 'None null nil undefined ?. ??',
  'type check': 'isinstance instanceof typeof hasattr getattr',
  'boolean operator': 'and or && ||',
  negation: 'not ! != !==',
  comparison: '== === is in <= >=',
  assignment: '= := += -=',
  'arithmetic operator': '+ - * / %',
  'boolean value': 'True False true false',
} as const;
export type Construct = keyof typeof CONSTRUCTS;
const CONSTRUCT_OF = new Map(
  Object.entries(CONSTRUCTS).flatMap(([construct, tokens]) => tokens.split(' ').map((token) => [token, construct])),
);

export function countConstruct(tokens: readonly string[], construct: string): number {
  return tokens.reduce((count, token) => count + Number(CONSTRUCT_OF.get(token) === construct), 0);
}

const logCount = (items: { length: number }): number => Math.log1p(items.length);
const flag = (value: unknown): number => (value ? 1 : 0);
const shareOfRuns =
  (holds: (run: EditRun) => boolean): Measure =>
  ({ edit }) =>
    edit.runs.filter(holds).length / (edit.runs.length || 1);

// Tests, comments and scratch files are left out on purpose: they tell which agent wrote a patch, not whether it works.
// Every measure of the `issue` family is 0 without an issue, which is how training shows the model such groups.
const MEASURES: Partial<Record<Family, Record<string, Measure>>> = {
  size: {
    addedLines: (facts) => logCount(facts.addedLines),
    removedLines: (facts) => logCount(facts.removedLines),
    addedTokens: (facts) => logCount(facts.addedTokens),
    removedTokens: (facts) => logCount(facts.removedTokens),
    addedNames: (facts) => logCount(facts.addedNames),
    runs: ({ edit }) => logCount(edit.runs),
    files: ({ fingerprint }) => logCount(fingerprint.facets.files),
    scopes: ({ fingerprint }) => logCount(fingerprint.facets.scopes),
    newFiles: ({ edit }) => Math.log1p(edit.newFiles),
  },
  kind: {
    insertions: shareOfRuns((run) => run.removed.length === 0),
    deletions: shareOfRuns((run) => run.added.length === 0),
    newCalls: (facts) => logCount(facts.newCalls),
    newDefinitions: (facts) => logCount(facts.newDefinitions),
    addedStrings: (facts) => logCount(facts.addedTokens.filter(isString)),
    addedNumbers: (facts) => logCount(facts.addedTokens.filter((token) => /^\d/.test(token))),
    movedLines: ({ addedLines, fingerprint }) =>
      addedLines.length && 1 - fingerprint.facets.addedLines.length / addedLines.length,
    ...Object.fromEntries(
      Object.keys(CONSTRUCTS).flatMap((construct): [string, Measure][] => [
        [`adds ${construct}`, (facts) => Math.log1p(countConstruct(facts.addedTokens, construct))],
        [`removes ${construct}`, (facts) => Math.log1p(countConstruct(facts.removedTokens, construct))],
      ]),
    ),
  },
  flaws: {
    noSource: ({ edit }) => flag(!edit.touchesSource),
    unbalancedBrackets: ({ flaws }) => flag(flaws.unbalancedBrackets),
    badIndentation: ({ flaws }) => flag(flaws.badIndentation),
    repeatedNeighbours: ({ flaws }) => flag(flaws.repeatedNeighbours),
    unreachableLines: ({ flaws }) => flag(flaws.unreachableLines),
    unusedDefinitions: ({ flaws }) => logCount(flaws.unusedDefinitions),
    lostDefinitions: ({ flaws }) => logCount(flaws.lostDefinitions),
  },
  issue: {
    hasIssue: (_, issue) => flag(issue.text),
    issueLength: (_, issue) => Math.log1p(issue.text.length / 200),
    issueCodeNames: (_, issue) => Math.log1p(issue.codeNames.size),
    issueProposesFix: (_, issue) => flag(issue.proposesFix),
    issueHasTrace: (_, issue) => flag(issue.hasTrace),
    oldLinesQuoted: ({ mentions }) => mentions.oldLinesQuoteShare,
    fileNamed: ({ mentions }) => flag(mentions.files.length),
    scopeNamed: ({ mentions }) => flag(mentions.scopes.length),
    scopeInTitle: ({ edit }, issue) =>
      flag(distinct(edit.runs.flatMap((run) => run.scope.split('.'))).some((name) => issue.titleTokens.has(name))),
    addedNamesShare: ({ mentions, addedNames }) => mentions.addedNames.length / (addedNames.length || 1),
    addedNamesInIssue: ({ mentions }) => logCount(mentions.addedNames),
    newCallsInIssue: ({ newCalls }, issue) => logCount(newCalls.filter((name) => issue.tokens.has(name))),
    stringsInIssue: ({ mentions }) => logCount(mentions.strings),
    codeNamesCovered: ({ mentions }, issue) => mentions.codeNames.length / (issue.codeNames.size || 1),
    addedWordShare: ({ mentions }) => mentions.addedWordShare,
    placeWordShare: ({ mentions }) => mentions.placeWordShare,
    addedQuoteShare: ({ mentions }) => mentions.addedQuoteShare,
    removedQuoteShare: ({ mentions }) => mentions.removedQuoteShare,
  },
};

const CANDIDATE_MEASURES = FAMILIES.flatMap((family) =>
  Object.entries(MEASURES[family] ?? {}).map(([name, measure]) => ({ name, family, measure })),
);
const FACETS = [...CONTENT_FACETS, ...PLACE_FACETS];

export const CANDIDATE_FEATURES: readonly Feature[] = CANDIDATE_MEASURES.map(({ name, family }) => ({ name, family }));
export const PAIR_FEATURES: readonly Feature[] = [
  { name: 'isRival' },
  { name: 'sameEdit', family: 'agreement' },
  ...FACETS.flatMap((facet, index) =>
    ['similarity', 'share of mine', 'share of theirs'].map(
      (view): Feature => ({ name: `${facet} ${view}`, family: index < CONTENT_FACETS.length ? 'agreement' : 'place' }),
    ),
  ),
];

/**
 * The model's input. No value depends on a third candidate, so any subset of a group's rows and columns is the input
 * for that subset. Training relies on this to draw its own groups.
 */
export interface GroupFeatures {
  size: number;
  /** size × CANDIDATE_FEATURES */
  candidates: Float32Array;
  /** size × size × PAIR_FEATURES, zero on the diagonal */
  pairs: Float32Array;
}

export function featuresOf(group: readonly EditFacts[], issue: IssueTerms): GroupFeatures {
  const size = group.length;
  const candidates = Float32Array.from(
    group.flatMap((facts) => CANDIDATE_MEASURES.map(({ measure }) => measure(facts, issue))),
  );
  const pairs = new Float32Array(size * size * PAIR_FEATURES.length);
  for (const [row, { fingerprint: mine }] of group.entries()) {
    for (const [column, { fingerprint: theirs }] of group.slice(0, row).entries()) {
      const forward = [1, flag(sameEdit(mine, theirs))];
      const backward = [...forward];
      for (const facet of FACETS) {
        const [myCount, theirCount] = [mine.facets[facet].length, theirs.facets[facet].length];
        const shared = sharedCount(mine.facets[facet], theirs.facets[facet]);
        const similarity = shared / (myCount + theirCount - shared || 1);
        forward.push(similarity, shared / (myCount || 1), shared / (theirCount || 1));
        backward.push(similarity, shared / (theirCount || 1), shared / (myCount || 1));
      }
      pairs.set(forward, (row * size + column) * PAIR_FEATURES.length);
      pairs.set(backward, (column * size + row) * PAIR_FEATURES.length);
    }
  }
  return { size, candidates, pairs };
}
