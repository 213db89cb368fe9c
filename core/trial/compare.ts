import { namesWith, passCount, WHOLE_COMMAND, type TestRun } from './test-run';

export interface Comparison {
  fixed: string[];
  broken: string[];
  stillFailing: string[];
  skipped: string[];
  flaky: string[];
}

/** Stands in for tests that went missing from a runner that names only its failures. */
export const VANISHED = 'tests that no longer run';

/** A test that passed and is now skipped or gone is broken, or a patch could pass by keeping it from running. */
export function compareRuns(base: TestRun, own: TestRun): Comparison {
  const result: Comparison = { fixed: [], broken: [], stillFailing: [], skipped: namesWith(own, 'skipped'), flaky: [] };
  const baseFails = namesWith(base, 'failed').length > 0;
  const baseFailsOutright = base.tests.get(WHOLE_COMMAND)?.status === 'failed';
  const baseRanAll = base.wholeFailures.length === 0;
  const ownRanAll = own.ending === 'finished' && own.wholeFailures.every((name) => base.tests.has(name));
  for (const name of new Set([...base.tests.keys(), ...own.tests.keys()])) {
    const [before, after] = [base.tests.get(name), own.tests.get(name)];
    if (before?.status === 'failed') {
      const isPresumed = ownRanAll && (before.isWhole ? passCount(own) > 0 : own.unnamedPasses > 0);
      const isStopped = name === WHOLE_COMMAND && namesWith(own, 'failed').length > 0;
      if (after ? after.status === 'passed' : isPresumed && !isStopped) result.fixed.push(name);
      else result.stillFailing.push(name);
    } else if (after?.status === 'failed') {
      // Unless the base's run says so, there is no knowing that the test passed there: it may have stopped earlier.
      const isNew = !baseFails || (after.isWhole ? !baseFailsOutright : baseRanAll && base.unnamedPasses > 0);
      const didPass = before ? before.status === 'passed' : isNew;
      result[didPass ? 'broken' : 'stillFailing'].push(name);
    } else if (before?.status === 'passed' && name !== WHOLE_COMMAND) {
      if (after ? after.status === 'skipped' : own.unnamedPasses === 0) result.broken.push(name);
    }
  }
  const fixedTests = result.fixed.filter((name) => !base.tests.get(name)?.isWhole);
  const isCounted = base.unnamedPasses + own.unnamedPasses > 0;
  if (isCounted && result.broken.length === 0 && passCount(own) < passCount(base) + fixedTests.length) {
    result.broken.push(VANISHED);
  }
  return result;
}

/** A test is fixed or broken only if it is so in every run against every run of the base. Otherwise it is flaky. */
export function compareRepeats(
  base: readonly TestRun[],
  own: readonly TestRun[],
  known: ReadonlySet<string>,
): Comparison {
  const all = base.flatMap((baseRun) => own.map((ownRun) => compareRuns(baseRun, ownRun)));
  const flaky = new Set(known);
  const steady = (key: 'fixed' | 'broken' | 'stillFailing'): string[] => {
    const counts = new Map<string, number>();
    for (const name of all.flatMap((one) => one[key])) counts.set(name, (counts.get(name) ?? 0) + 1);
    for (const [name, count] of counts) if (count < all.length) flaky.add(name);
    return [...counts.keys()];
  };
  const lists = [steady('fixed'), steady('broken'), steady('stillFailing')];
  const [fixed = [], broken = [], stillFailing = []] = lists.map((names) =>
    names.filter((name) => !flaky.has(name)).sort(),
  );
  return { fixed, broken, stillFailing, skipped: all[0]?.skipped ?? [], flaky: [...flaky] };
}

/** The single tests that both failed and passed in runs of the same files. */
export function flakyTests(repeats: readonly TestRun[]): string[] {
  const counting = new Set(repeats.filter((run) => run.unnamedPasses > 0 && run.wholeFailures.length === 0));
  const passes = (run: TestRun, name: string): boolean =>
    run.tests.has(name) ? run.tests.get(name)?.status === 'passed' : counting.has(run);
  const failing = repeats.flatMap((run) => namesWith(run, 'failed').filter((name) => !run.tests.get(name)?.isWhole));
  return [...new Set(failing)].filter((name) => repeats.some((run) => passes(run, name)));
}
