import { collect, sharedCount } from '../../agreement/bags';
import { CONTENT_FACETS, PLACE_FACETS } from '../../agreement/fingerprint';
import { sameEdit } from '../../agreement/similarity';
import { LANGUAGE_NAMES } from '../../patch/file-roles';
import type { EditFacts } from './edit-facts';
import { WEIGHED_RULES } from './faults';
import type { IssueTerms } from './issue-terms';

/** Raise this with any change to the features, and train again. */
export const FEATURE_VERSION = 2;

/** The kinds of evidence. A ranking is explained by how much each one moved a candidate. */
export const FAMILIES = ['agreement', 'place', 'issue', 'size', 'flaws', 'findings'] as const;
export type Family = (typeof FAMILIES)[number];

export interface Feature {
  name: string;
  /** `language` sets the base rate of a whole group and moves no candidate against another. */
  family?: Family | 'language';
}

type Measure = (facts: EditFacts, issue: IssueTerms) => number;

const logCount = (items: { length: number }): number => Math.log1p(items.length);
const flag = (value: unknown): number => (value ? 1 : 0);

// Tests, comments, scratch files and the choice of constructs are left out on purpose.
// They tell which agent wrote a patch more than whether it works.
// Every measure of the `issue` family is 0 without an issue, which is how training shows the model such groups.
const MEASURES: Partial<Record<Family, Record<string, Measure>>> = {
  size: {
    addedLines: (facts) => logCount(facts.addedLines),
    removedLines: (facts) => logCount(facts.removedLines),
    addedTokens: ({ edit }) => logCount(edit.addedTokens),
    removedTokens: ({ edit }) => logCount(edit.removedTokens),
    addedNames: (facts) => logCount(facts.addedNames),
    runs: ({ edit }) => logCount(edit.runs),
    files: ({ fingerprint }) => logCount(fingerprint.facets.files),
    scopes: ({ fingerprint }) => logCount(fingerprint.facets.scopes),
    newFiles: ({ edit }) => Math.log1p(edit.newFiles),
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
    issueCodeNames: (_, issue) => Math.log1p(issue.codeNames.length),
    issueProposesFix: (_, issue) => flag(issue.proposesFix),
    issueHasTrace: (_, issue) => flag(issue.hasTrace),
    oldLinesQuoted: ({ mentions }) => mentions.oldLinesQuoteShare,
    fileNamed: ({ mentions }) => flag(mentions.files.length),
    scopeNamed: ({ mentions }) => flag(mentions.scopes.length),
    scopeInTitle: ({ edit }, issue) =>
      flag(edit.runs.some((run) => run.scope.split('.').some((name) => issue.titleTokens.has(name)))),
    addedNamesShare: ({ mentions, addedNames }) => mentions.addedNames.length / (addedNames.length || 1),
    addedNamesInIssue: ({ mentions }) => logCount(mentions.addedNames),
    newCallsInIssue: ({ newCalls }, issue) => logCount(newCalls.filter((name) => issue.tokens.has(name))),
    stringsInIssue: ({ mentions }) => logCount(mentions.strings),
    codeNamesCovered: ({ mentions }, issue) => mentions.codeNames.length / (issue.codeNames.length || 1),
    addedWordShare: ({ mentions }) => mentions.addedWordShare,
    placeWordShare: ({ mentions }) => mentions.placeWordShare,
    addedQuoteShare: ({ mentions }) => mentions.addedQuoteShare,
    removedQuoteShare: ({ mentions }) => mentions.removedQuoteShare,
  },
};

const FINDINGS: Record<string, Measure> = {
  unusable: ({ faults }) => flag(faults.isUnusable),
  anError: ({ faults }) => flag(faults.findings.some(({ severity }) => severity === 'error')),
  ...Object.fromEntries(
    WEIGHED_RULES.map((name): [string, Measure] => [
      name,
      ({ faults }) => flag(faults.findings.some(({ rule }) => rule === name)),
    ]),
  ),
};

const CANDIDATE_MEASURES: (Feature & { measure: Measure })[] = [
  ...FAMILIES.flatMap((family) =>
    Object.entries(MEASURES[family] ?? {}).map(([name, measure]) => ({ name, family, measure })),
  ),
  ...LANGUAGE_NAMES.map((name) => ({
    name,
    family: 'language' as const,
    measure: ({ languages }: EditFacts) => flag(languages[0] === name),
  })),
  ...Object.entries(FINDINGS).map(([name, measure]) => ({ name, family: 'findings' as const, measure })),
];
const FACETS = [...CONTENT_FACETS, ...PLACE_FACETS];

export const CANDIDATE_FEATURES: readonly Feature[] = CANDIDATE_MEASURES.map(({ name, family }) => ({ name, family }));
export const PAIR_FEATURES: readonly Feature[] = [
  { name: 'isRival' },
  { name: 'sameEdit', family: 'agreement' },
  ...FACETS.flatMap((facet, index) =>
    ['similarity', 'share of mine', 'share of theirs'].map((view): Feature => ({
      name: `${facet} ${view}`,
      family: index < CONTENT_FACETS.length ? 'agreement' : 'place',
    })),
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
  const candidates = new Float32Array(
    collect(group, (facts) => CANDIDATE_MEASURES.map(({ measure }) => measure(facts, issue))),
  );
  const pairs = new Float32Array(size * size * PAIR_FEATURES.length);
  const members = group.map(({ fingerprint }) => ({
    fingerprint,
    bags: FACETS.map((facet) => fingerprint.facets[facet]),
  }));
  members.forEach((mine, row) => {
    members.slice(0, row).forEach((theirs, column) => {
      let forward = (row * size + column) * PAIR_FEATURES.length;
      let backward = (column * size + row) * PAIR_FEATURES.length;
      pairs[forward++] = pairs[backward++] = 1;
      pairs[forward++] = pairs[backward++] = flag(sameEdit(mine.fingerprint, theirs.fingerprint));
      mine.bags.forEach((myBag, facet) => {
        const theirBag = theirs.bags[facet] ?? myBag;
        const shared = sharedCount(myBag, theirBag);
        pairs[forward] = pairs[backward] = shared / (myBag.length + theirBag.length - shared || 1);
        pairs[forward + 1] = pairs[backward + 2] = shared / (myBag.length || 1);
        pairs[forward + 2] = pairs[backward + 1] = shared / (theirBag.length || 1);
        forward += 3;
        backward += 3;
      });
    });
  });
  return { size, candidates, pairs };
}
