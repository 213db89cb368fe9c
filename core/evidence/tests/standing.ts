import { againstBase } from './against-base';
import { compareRepeats, flakyTests, namesTestsOnSuccess, VANISHED, type Comparison } from './compare';
import { resultOf, type Row } from './cross-examine';
import { counts } from './parametrized';
import type { Defendant } from './runs';
import { isOnlyExitStatus, namesWith, passCount } from './test-run';

/** What the tests hold against a candidate, and for it. */
export interface TestRecord extends Comparison {
  behaviourChanges: string[];
  /** Of those still failing, the ones that a rival fixes. */
  missed: string[];
  failsOwn: string[];
  failsRivals: string[];
  regressions: string[];
  standing: number;
}

/** The base's tests that gave different results for the same files, whoever's files those were. */
export function flakyAnywhere(defendants: readonly Defendant[]): Set<string> {
  const repeats = new Set(
    defendants.flatMap(({ runs, baseRuns }) => [runs, baseRuns]).flatMap(({ old, uncommitted }) => [old, uncommitted]),
  );
  return new Set([...repeats].flatMap(flakyTests));
}

/**
 * The whole policy. A candidate with nothing against it stands at 0, so that tests which tell nothing move nothing.
 * Gravest is to break a test of the base. Next is each failing test of the base that a rival fixes and it does not.
 * Least is to fail the tests of rivals, where each author counts once, however many it wrote.
 */
export function weigh(
  defendants: readonly Defendant[],
  rows: readonly Row[],
  flaky: ReadonlySet<string>,
): Map<Defendant, TestRecord> {
  const mustName = namesTestsOnSuccess(defendants.flatMap(({ runs, baseRuns }) => [...runs.old, ...baseRuns.old]));
  const comparisons = new Map(defendants.map((one) => [one, againstBase(one, flaky, mustName)]));
  // Only a committed test can be out of date. One that the user has just written says what they want.
  const brokenBy = new Map(
    defendants.map((one) => [one, new Set(compareRepeats(one.baseRuns.old, one.runs.old, flaky, mustName).broken)]),
  );
  const fixable = new Set([...comparisons].flatMap(([one, { fixed }]) => [...fixed, ...passedOnceLoaded(one)]));

  const isBehaviourChange = (test: string, own: Defendant): boolean => {
    const rivals = defendants.filter((rival) => rival !== own);
    if (rivals.length === 0 || test === VANISHED || !brokenBy.get(own)?.has(test)) return false;
    // Code that keeps a test from loading has not changed what it tests, unless it brings the test up to date.
    const changes = (one: Defendant): boolean => {
      const result = one.runs.old[0]?.tests.get(test);
      const fails = !!brokenBy.get(one)?.has(test) && result?.status === 'failed' && !result.isWhole;
      return (
        fails || updates(one, test, own) || (one !== own && !!brokenBy.get(one)?.has(test) && updates(one, test, one))
      );
    };
    return changes(own) && rivals.every(changes);
  };

  return new Map(
    [...comparisons].map(([own, comparison]) => {
      const behaviourChanges = new Set(comparison.broken.filter((test) => isBehaviourChange(test, own)));
      const broken = comparison.broken.filter((test) => !behaviourChanges.has(test));
      const missed = comparison.stillFailing.filter((test) => fixable.has(test));
      const failed = rows.filter(({ results }) => results.get(own) === 'failed');
      const against = failed.filter(counts);
      const byRivals = against.filter(({ author }) => author !== own);
      const crossExamined = new Set(against.map(({ author }) => author)).size / (defendants.length + 1);
      const charges = (broken.length > 0 ? fixable.size + 1 : 0) + missed.length + crossExamined;
      const record: TestRecord = {
        ...comparison,
        broken,
        behaviourChanges: [...behaviourChanges],
        missed,
        failsOwn: namesOf(
          failed.filter(({ author, test }) => author === own && own.runs.old[0]?.tests.get(test)?.status !== 'failed'),
        ),
        failsRivals: namesOf(byRivals),
        regressions: namesOf(byRivals.filter(({ verdict }) => verdict === 'regression')),
        standing: 0 - Number(charges.toFixed(6)),
      };
      return [own, record];
    }),
  );
}

function namesOf(rows: readonly Row[]): string[] {
  return [...new Set(rows.map(({ test }) => test))];
}

/** The tests that it passes and that did not even load on the base, where they have no names to be fixed under. */
function passedOnceLoaded({ runs, baseRuns }: Defendant): string[] {
  return (['old', 'uncommitted'] as const).flatMap((suite) => {
    const [[base], [own]] = [baseRuns[suite], runs[suite]];
    if (!base || !own || base.wholeFailures.every((name) => own.wholeFailures.includes(name))) return [];
    return namesWith(own, 'passed').filter((test) => !base.tests.has(test));
  });
}

/** Whether an author's version of an old test is one that `breaker` no longer fails: rewritten, skipped or removed. */
function updates(author: Defendant, test: string, breaker: Defendant): boolean {
  const [own] = author.runs.byAuthor.get(author) ?? [];
  if (own?.ending !== 'finished') return false;
  const isSound = own.wholeFailures.every((name) => author.baseRuns.old[0]?.tests.has(name));
  const status = own.tests.get(test)?.status;
  if (!isSound || status === 'failed') return false;
  if (breaker.runs.old[0]?.wholeFailures.includes(test)) {
    const [run] = breaker.runs.byAuthor.get(author) ?? [];
    return run?.wholeFailures.length === 0 && passCount(run) > 0;
  }
  if (status === 'skipped' || (!status && own.unnamedPasses === 0 && !own.isPartial && !isOnlyExitStatus(own)))
    return true;
  return resultOf(breaker.runs, author, test) === 'passed';
}
