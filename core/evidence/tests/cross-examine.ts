import { hasCountedAll, resultCount } from './compare';
import type { Defendant, Runs } from './runs';
import { PrivateNames } from './private-names';
import type { CrossExaminedTest, CrossResult } from './report';
import type { Suites } from './suites';
import { isOnlyExitStatus, namesWith, WHOLE_COMMAND, type TestRun } from './test-run';

export interface Row extends Pick<CrossExaminedTest, 'test' | 'base' | 'verdict' | 'privateNames'> {
  author: Defendant;
  results: Map<Defendant, CrossResult>;
}

/** How every candidate does on each test that one of them adds or rewrites. */
export function crossExamine(defendants: readonly Defendant[], suites: Suites, flaky: ReadonlySet<string>): Row[] {
  const names = new PrivateNames(suites);
  return defendants.flatMap((author) =>
    testsBy(author, defendants)
      .filter((test) => !flaky.has(test))
      .map((test) => examine(test, author, defendants, names)),
  );
}

function testsBy(author: Defendant, defendants: readonly Defendant[]): string[] {
  const [own] = author.runs.byAuthor.get(author) ?? [];
  if (!own) return [];
  const [onBase] = author.baseRuns.byAuthor.get(author) ?? [];
  const oldRuns = [...author.baseRuns.old, ...author.runs.old];
  const isOld = (name: string, runs = oldRuns): boolean => runs.some(({ tests }) => tests.has(name));
  const failsOn = (run: TestRun | undefined, name: string): boolean => run?.tests.get(name)?.status === 'failed';
  // An old test that now fails where it did not has been rewritten.
  const versions = [author.baseRuns, ...defendants.map(({ runs }) => runs)];
  const isRewritten = (name: string): boolean =>
    versions.some(({ byAuthor, old }) => failsOn(byAuthor.get(author)?.[0], name) && !failsOn(old[0], name));

  const tests = [...own.tests].flatMap(([name, { status }]) =>
    status !== 'skipped' && (name === WHOLE_COMMAND || !isOld(name) || isRewritten(name)) ? name : [],
  );
  if (own.unnamedPasses === 0) return tests;
  // This runner names a test only where it fails.
  const failingOnBase = onBase ? namesWith(onBase, 'failed').filter(isRewritten) : [];
  const failingOnRivals = defendants.flatMap(({ runs }) => {
    const [run] = runs.byAuthor.get(author) ?? [];
    const failing = run ? namesWith(run, 'failed') : [];
    return failing.filter((name) => !run?.tests.get(name)?.isWhole && !isOld(name, [...oldRuns, ...runs.old]));
  });
  return [...new Set([...tests, ...failingOnBase, ...failingOnRivals])];
}

/** Undefined if the test did not load. `old` is a run of the same code with the base's tests. */
function resultIn(run: TestRun, test: string, old: TestRun | undefined, expected: number): CrossResult | undefined {
  if (run.ending !== 'finished') return 'not-run';
  const status = run.tests.get(test)?.status;
  if (status) return status === 'skipped' ? 'not-run' : status;
  const didLoad = run.wholeFailures.every((name) => name !== WHOLE_COMMAND && old?.tests.has(name));
  if (!didLoad) return undefined;
  if (hasCountedAll(run, expected)) return 'passed';
  return run.isPartial || run.unnamedPasses > 0 || isOnlyExitStatus(run) ? 'not-run' : undefined;
}

/** How one version of the code does on a test of this author's. */
export function resultOf({ byAuthor, old }: Runs, author: Defendant, test: string): CrossResult | undefined {
  const [own] = author.runs.byAuthor.get(author) ?? [];
  const expected = own ? resultCount(own) : 0;
  const results = (byAuthor.get(author) ?? []).map((run) => resultIn(run, test, old[0], expected));
  const seen = new Set(results.filter((result) => result === 'passed' || result === 'failed'));
  return seen.size > 1 ? 'flaky' : results.length === 0 ? 'not-run' : ([...seen][0] ?? results[0]);
}

function examine(test: string, author: Defendant, defendants: readonly Defendant[], names: PrivateNames): Row {
  // A test that cannot be loaded on the base does not pass there.
  const base = resultOf(author.baseRuns, author, test) ?? 'failed';
  const privateNames = new Set<string>();
  const results = new Map<Defendant, CrossResult>();
  for (const defendant of defendants) {
    const runs = defendant.runs.byAuthor.get(author) ?? [];
    let result = resultOf(defendant.runs, author, test);
    const [run] = runs;
    // What passes on the base needs nothing of its author's. If it no longer loads, the rival took something away.
    if (base === 'passed') result ??= 'failed';
    else if (run && defendant !== author && (result === 'failed' || result === undefined)) {
      const failure = run.tests.get(test);
      const used = names.usedBy(test, author, defendant, failure?.message ?? run.log);
      for (const name of used) privateNames.add(name);
      // A file that does not load has tested nothing.
      const didNotLoad = !failure || (failure.isWhole && test !== WHOLE_COMMAND);
      result = used.length > 0 ? 'unfit' : didNotLoad ? 'not-run' : result;
    }
    results.set(defendant, result ?? 'not-run');
  }
  return {
    test,
    author,
    base,
    results,
    privateNames: [...privateNames],
    verdict: verdictOn(base, author, results),
  };
}

function verdictOn(base: CrossResult, author: Defendant, all: Row['results']): Row['verdict'] {
  const results = [...all.values()];
  if (results.includes('flaky') || base === 'not-run') return 'inconclusive';
  // One that its own author fails may assert the very fault.
  if (base === 'passed')
    return all.get(author) === 'passed' && results.includes('failed') ? 'regression' : 'passes-on-base';
  if (!results.includes('passed')) return results.includes('failed') ? 'none-pass' : 'inconclusive';
  if (results.includes('failed'))
    return [...all].some(([one, result]) => one !== author && result === 'passed') ? 'splits' : 'author-only';
  return results.includes('unfit') ? 'private' : results.includes('not-run') ? 'inconclusive' : 'all-pass';
}
