import { InputError } from '../../support/errors';
import type { Control } from '../../support/progress';
import { listOf } from '../../support/text';
import { withCheckouts } from '../../checkout/checkouts';
import { judgeCheck } from './checks';
import { crossExamine } from './cross-examine';
import { foldCases, type FoldedRow } from './parametrized';
import { noRuns, type Defendant } from './runs';
import { hearBase } from './hearing';
import type { CrossExaminedTest, TrialCandidate, TrialReport, TrialResult } from './report';
import type { TrialOptions } from '../../checkout/options';
import { confinementOf } from '../../checkout/sandbox/confinement';
import { sandboxFor } from '../../checkout/sandbox/find-sandbox';
import { flakyAnywhere, weigh } from './standing';
import { Suites } from './suites';
import { UNFINISHED } from './test-run';
import { baseTrial, candidateTrial } from './summary';
import { testsOfUser } from './uncommitted';

type Group = [Defendant, ...Defendant[]];

// The number of runs grows with authors times candidates.
const MOST_EXAMINERS = 8;
const LONGEST_TIMEOUT_SECONDS = 7 * 24 * 60 * 60;
const COMPILED_SOURCE = /\.(c|cc|cpp|h|hpp|pyx|pxd|rs|f90)$/;
const LOCK_FILE =
  /(^|\/)(package-lock\.json|pnpm-lock\.yaml|(yarn|bun|uv|poetry|Pipfile)\.lock|requirements[\w-]*\.txt)$/;

/** Runs the user's commands on each base and candidate in throwaway checkouts, and says what they showed. */
export async function runTrial(
  candidates: readonly TrialCandidate[],
  options: TrialOptions,
  control: Control,
): Promise<TrialResult> {
  checkTrialOptions(options);
  const suites = new Suites(options.test ?? '');
  const groups = groupByBase(candidates, options.test === undefined ? undefined : suites);
  const defendants = groups.flat();
  const authors = defendants.filter(({ testChanges }) => testChanges.length > 0);
  const examiners = authors.slice(0, MOST_EXAMINERS);
  const uncommitted = options.test === undefined ? [] : await testsOfUser(candidates, suites);
  const notes: string[] = [];

  const confinement = confinementOf(options);
  const sandbox = (await sandboxFor(confinement))?.name;
  for (const group of groups) {
    control.onProgress?.('Copying the project');
    await withCheckouts(group[0].candidate.base, confinement, control.signal, async (checkouts) => {
      // A base that is the working tree has the user's tests already.
      const lacking = group[0].candidate.base.commit === undefined ? [] : uncommitted;
      notes.push(...(await hearBase({ examiners, uncommitted: lacking, suites, options, control, checkouts }, group)));
      const native = group.filter(({ candidate }) => candidate.changes.some(({ path }) => COMPILED_SOURCE.test(path)));
      if (checkouts.snapshot.dependencies.hasCompiledModules && options.setup === undefined && native.length > 0) {
        notes.push(
          `Compiled modules were not built again for ${idsOf(native)}. Give a setup command that builds them.`,
        );
      }
    });
  }
  if (authors.length > examiners.length) {
    notes.push(
      `The tests of ${idsOf(authors.slice(MOST_EXAMINERS))} did not run against the rivals: ${MOST_EXAMINERS} authors is the limit.`,
    );
  }
  const paths = uncommitted.map(({ path }) => path);
  return conclude(groups, suites, {
    options,
    sandbox,
    notes: [...new Set([...notes, ...notesOn(groups, options)])],
    ...(paths.length > 0 && { uncommittedTests: paths }),
  });
}

export function checkTrialOptions({ test, checks = [], setup, wrapper, timeoutSeconds }: TrialOptions): void {
  if (test === undefined && checks.length === 0) throw new InputError('Give a test command or a check to run.');
  if ([test, setup, wrapper, ...checks].some((command) => command?.trim() === '' || command?.includes('\0'))) {
    throw new InputError('A test or check command is empty, or holds a NUL character.');
  }
  if (timeoutSeconds !== undefined && !(timeoutSeconds > 0 && timeoutSeconds <= LONGEST_TIMEOUT_SECONDS)) {
    throw new InputError(`The time limit must be above 0 and at most ${LONGEST_TIMEOUT_SECONDS} seconds.`);
  }
}

function groupByBase(candidates: readonly TrialCandidate[], suites: Suites | undefined): Group[] {
  const groups = new Map<string, Group>();
  // A fixed order makes the result independent of the order given.
  for (const candidate of candidates.toSorted((a, b) => a.id.localeCompare(b.id, 'en'))) {
    const key = JSON.stringify([candidate.base.root, candidate.base.commit]);
    const group = groups.get(key);
    const twin = group?.find((one) => one.candidate.hash === candidate.hash);
    if (twin) {
      twin.ids.push(candidate.id);
      continue;
    }
    const testChanges = suites?.testChangesOf(candidate.changes) ?? [];
    const defendant = {
      candidate,
      ids: [candidate.id],
      testChanges,
      runs: noRuns(),
      baseRuns: group?.[0].baseRuns ?? noRuns(),
    };
    groups.set(key, group ? [...group, defendant] : [defendant]);
  }
  return [...groups.values()];
}

function conclude(groups: readonly Group[], suites: Suites, report: TrialReport): TrialResult {
  const defendants = groups.flat();
  const flaky = flakyAnywhere(defendants);
  const rows = foldCases(crossExamine(defendants, suites, flaky));
  const records = weigh(defendants, rows, flaky);
  const candidates: TrialResult['candidates'] = new Map();
  for (const [defendant, record] of records) {
    const { runs, baseRuns, candidate, testChanges } = defendant;
    const checks = runs.checks.map((run, index) => judgeCheck(baseRuns.checks[index], run, candidate.changes));
    const isOwnCommand = testChanges.some(({ path, before }) => !before && suites.isNamed(path));
    const trial = candidateTrial(
      defendant,
      record,
      checks.map(({ outcome }) => outcome),
      isOwnCommand,
    );
    const observations = checks.flatMap((check) => check.observations);
    for (const id of defendant.ids) candidates.set(id, { trial, observations });
  }
  const bases = groups.flatMap(([{ candidate, baseRuns }]) => baseTrial(candidate.base.commit, baseRuns));
  const behaviourChanges = [...new Set([...records.values()].flatMap((record) => record.behaviourChanges))];
  return { report: { ...report, bases, behaviourChanges, crossExamination: rows.map(toReportRow) }, candidates };
}

function toReportRow({ author, results, ...row }: FoldedRow): CrossExaminedTest {
  const byId = [...results].flatMap(([{ ids }, result]) => ids.map((id) => ({ id, result })));
  return { ...row, author: author.candidate.id, results: byId };
}

function notesOn(groups: readonly Group[], options: TrialOptions): string[] {
  const defendants = groups.flat();
  const notes = defendants.flatMap(({ runs, baseRuns, candidate }) => [
    ...baseRuns.checks.flatMap(({ command, ending }) =>
      ending === 'finished' ? [] : `The check "${command}" gave no result on the base: ${UNFINISHED[ending]}.`,
    ),
    ...(runs.old.some(({ truncated }) => truncated)
      ? [`The output of ${candidate.id} was too long to read in full. A JUnit XML report would be.`]
      : []),
  ]);
  const dependent = defendants.filter(({ candidate }) => candidate.changes.some(({ path }) => LOCK_FILE.test(path)));
  if (options.setup === undefined && dependent.length > 0) {
    notes.push(
      `The dependencies that are installed now were used for ${idsOf(dependent)} too, despite a changed lock file. Give a setup command that installs them.`,
    );
  }
  const firstRuns = defendants.flatMap(({ runs, baseRuns }) => [runs.old[0], baseRuns.old[0]]);
  if (
    options.setup === undefined &&
    firstRuns.length > 0 &&
    firstRuns.every((run) => run?.ending === 'finished' && run.wholeFailures.length > 0)
  ) {
    notes.push('Files that git ignores are not in a checkout. If the tests need a build, give a setup command.');
  }
  if (groups.length > 1) notes.push('The candidates start from different bases. Each is compared with its own.');
  if (options.sandbox === false && options.wrapper === undefined) notes.push('The commands ran without a sandbox.');
  return notes;
}

function idsOf(defendants: readonly Defendant[]): string {
  return listOf(defendants.flatMap(({ ids }) => ids));
}
