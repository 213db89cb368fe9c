import { isOnlyExitStatus, namesWith, passCount, succeeded, WHOLE_COMMAND, type TestRun } from './test-run';

export interface Comparison {
  fixed: string[];
  broken: string[];
  stillFailing: string[];
  skipped: string[];
  flaky: string[];
  /** Tests that may be broken: one side gave no result for them, and was not bound to. */
  unseen: string[];
}

type Change = 'fixed' | 'broken' | 'stillFailing' | 'unseen';

/** Stands in for tests that went missing from a runner that names only its failures. */
export const VANISHED = 'tests that no longer run';

/** Some commands print their tests only if one fails. This tells whether any of these runs shows otherwise. */
export function namesTestsOnSuccess(runs: readonly TestRun[]): boolean {
  return runs.some((run) => succeeded(run) && !isOnlyExitStatus(run));
}

/** A test that passed and is now skipped or gone is broken, or a patch could pass by keeping it from running. */
export function compareRuns(base: TestRun, own: TestRun, mustName = namesTestsOnSuccess([base])): Comparison {
  const skipped = namesWith(own, 'skipped');
  const result: Comparison = { fixed: [], broken: [], stillFailing: [], skipped, flaky: [], unseen: [] };
  if (succeeded(own) && isOnlyExitStatus(own) && !isOnlyExitStatus(base) && (own.isPartial || !mustName))
    return { ...result, unseen: [WHOLE_COMMAND] };

  const baseFails = namesWith(base, 'failed').length > 0;
  const baseFailsOutright = base.tests.get(WHOLE_COMMAND)?.status === 'failed';
  const baseRanAll = base.wholeFailures.length === 0 && !base.isPartial;
  const ownRanAll =
    own.ending === 'finished' && !own.isPartial && own.wholeFailures.every((name) => base.tests.has(name));
  const onlyCounted: string[] = [];
  for (const name of new Set([...base.tests.keys(), ...own.tests.keys()])) {
    const [before, after] = [base.tests.get(name), own.tests.get(name)];
    if (before?.status === 'failed') {
      const isStopped = name === WHOLE_COMMAND && namesWith(own, 'failed').length > 0;
      if (after) result[after.status === 'passed' ? 'fixed' : 'stillFailing'].push(name);
      else if (before.isWhole)
        result[ownRanAll && passCount(own) > 0 && !isStopped ? 'fixed' : 'stillFailing'].push(name);
      else (ownRanAll && own.unnamedPasses > 0 ? onlyCounted : result.stillFailing).push(name);
    } else if (after?.status === 'failed') {
      // Unless the base's run says so, there is no knowing that the test passed there: it may have stopped earlier.
      const isNew = !baseFails || (after.isWhole ? !baseFailsOutright : baseRanAll && base.unnamedPasses > 0);
      const didPass = before ? before.status === 'passed' : isNew;
      result[didPass ? 'broken' : 'stillFailing'].push(name);
      const didNotLoad = base.wholeFailures.length > 0 && !baseFailsOutright && !base.isPartial;
      if (!didPass && !before && !didNotLoad) result.unseen.push(name);
    } else if (before?.status === 'passed' && name !== WHOLE_COMMAND) {
      if (after?.status === 'skipped') result.broken.push(name);
      else if (!after && own.unnamedPasses === 0) result[own.isPartial ? 'unseen' : 'broken'].push(name);
    }
  }
  // A failure that is no longer named may have been skipped. It passes only if the total has room for it.
  const single = (names: string[], run: TestRun): number =>
    names.filter((name) => !run.tests.get(name)?.isWhole).length;
  const spare = passCount(own) - passCount(base) - single(result.fixed, base) + single(result.broken, own);
  const hasRoom = spare >= onlyCounted.length;
  for (const name of onlyCounted) result[hasRoom ? 'fixed' : 'stillFailing'].push(name);
  if (base.unnamedPasses + own.unnamedPasses > 0 && result.broken.length === 0 && spare < 0)
    result[own.isPartial ? 'unseen' : 'broken'].push(VANISHED);
  return result;
}

/** A test is fixed or broken only if it is so in all runs that have a result for it. It is flaky if those differ. */
export function compareRepeats(
  baseRuns: readonly TestRun[],
  ownRuns: readonly TestRun[],
  known: ReadonlySet<string>,
  mustName = namesTestsOnSuccess(baseRuns),
): Comparison {
  const [base, own] = [telling(baseRuns), telling(ownRuns)];
  const flaky = new Set([...known, ...[base, own].flatMap(unsteadyIn)]);
  if ([baseRuns, ownRuns].some((runs) => runs.some(hasCrashed) && !runs.every(hasCrashed))) flaky.add(WHOLE_COMMAND);
  const all = base.flatMap((before) =>
    own.map((after) => ({ before, after, ...compareRuns(before, after, mustName) })),
  );
  const steady = (change: Change): string[] => {
    const pairs = all.map((pair) => ({ ...pair, names: new Set(pair[change]) }));
    const holds = (name: string): boolean => {
      const named = pairs.filter(({ before, after }) => before.tests.has(name) && after.tests.has(name));
      return (named.length > 0 ? named : pairs).every(({ names }) => names.has(name));
    };
    return [...new Set(all.flatMap((pair) => pair[change]))].filter((name) => !flaky.has(name) && holds(name)).sort();
  };
  return {
    fixed: steady('fixed'),
    broken: steady('broken'),
    stillFailing: steady('stillFailing'),
    unseen: steady('unseen'),
    skipped: all[0]?.skipped ?? [],
    flaky: [...flaky],
  };
}

/** The single tests that both failed and passed in runs of the same files. */
export function flakyTests(runs: readonly TestRun[]): string[] {
  const repeats = telling(runs);
  const most = Math.max(...repeats.map(resultCount));
  // Without its name, a test is known to pass where all were counted, or where the whole command did.
  const complete = new Set(
    repeats.filter((run) =>
      isOnlyExitStatus(run)
        ? succeeded(run) && !run.isPartial
        : hasCountedAll(run, most) && run.wholeFailures.length === 0,
    ),
  );
  const passes = (run: TestRun, name: string): boolean =>
    run.tests.has(name) ? run.tests.get(name)?.status === 'passed' : complete.has(run);
  const failing = repeats.flatMap((run) => namesWith(run, 'failed').filter((name) => !run.tests.get(name)?.isWhole));
  return [...new Set(failing)].filter((name) => repeats.some((run) => passes(run, name)));
}

/** How many single tests passed or failed. */
export function resultCount(run: TestRun): number {
  return (
    [...run.tests.values()].filter(({ status, isWhole }) => status !== 'skipped' && !isWhole).length + run.unnamedPasses
  );
}

/** Whether the runner counts passes that it does not name, and none of the `expected` tests can have been left out. */
export function hasCountedAll(run: TestRun, expected: number): boolean {
  return run.unnamedPasses > 0 && !run.isPartial && resultCount(run) >= expected;
}

/** Leaves out the repeats that name no test where others do, as those that a cache answered or that crashed. */
function telling(runs: readonly TestRun[]): readonly TestRun[] {
  const naming = runs.filter((run) => !isOnlyExitStatus(run));
  if (naming.length === 0) return runs;
  // A success after a failure is news, with or without names.
  const isNews = (run: TestRun): boolean => succeeded(run) && !run.isPartial && !naming.some(succeeded);
  return runs.filter((run) => naming.includes(run) || isNews(run));
}

function hasCrashed({ tests }: TestRun): boolean {
  return tests.get(WHOLE_COMMAND)?.status === 'failed';
}

/** Flaky tests, and the files and hooks that fail in only some runs that got to the end. */
function unsteadyIn(runs: readonly TestRun[]): string[] {
  const ended = runs.filter((run) => !run.isPartial && !hasCrashed(run));
  const wholes = runs.flatMap(({ wholeFailures }) => wholeFailures);
  return [...flakyTests(runs), ...wholes.filter((name) => ended.some((run) => !run.wholeFailures.includes(name)))];
}
