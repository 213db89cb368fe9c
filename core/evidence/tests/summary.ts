import { excerpt, listOf, plural } from '../../support/text';
import { fullestRuns } from './against-base';
import { VANISHED } from './compare';
import type { Defendant, Runs } from './runs';
import type { BaseTrial, CandidateTrial, CheckOutcome } from './report';
import type { TestRecord } from './standing';
import {
  isOnlyExitStatus,
  lastLines,
  namesWith,
  passCount,
  succeeded,
  UNFINISHED,
  WHOLE_COMMAND,
  type TestRun,
} from './test-run';
import { failingAsOnBase } from './weights';

type Verdict = Pick<CandidateTrial, 'outcome' | 'summary'>;

/** `isOwnCommand`: the test command names a file that only this candidate has, so the base's tests say nothing. */
export function candidateTrial(
  defendant: Defendant,
  record: TestRecord,
  checks: CheckOutcome[],
  isOwnCommand: boolean,
): CandidateTrial {
  const [old] = fullestRuns(defendant.runs);
  const [own] = defendant.runs.byAuthor.get(defendant) ?? [];
  const { unseen, ...shown } = record;
  if (isOwnCommand && shown.missed.length === 0) {
    const failing = own ? namesWith(own, 'failed') : [];
    // That the command fails without its file is no failure of the base's.
    const isOld = (name: string): boolean => name !== WHOLE_COMMAND && old?.tests.get(name)?.status === 'failed';
    shown.stillFailing = failing.filter(isOld);
    if (shown.failsOwn.length === 0) shown.failsOwn = failing.filter((name) => !isOld(name));
  }
  // The base's run of the same tests.
  const [base] = defendant.baseRuns[old === defendant.runs.old[0] ? 'old' : 'uncommitted'];
  const run = isOwnCommand ? (own ?? old) : old;
  const { outcome, summary } = run
    ? verdictOn({ ...shown, unseen: isOwnCommand ? [] : unseen }, run, own, base)
    : verdictOfChecks(checks);
  // Where nothing got to run, nothing was seen to fail.
  if (outcome === 'not-run' && run?.ending !== 'finished') shown.stillFailing = shown.missed;
  const logged = runToShow(defendant, shown) ?? run;
  return {
    outcome,
    summary: [summary, ...checksSummary(checks)].join('; '),
    ...shown,
    checks,
    ...(!run && { checksOnly: true }),
    ...(outcome !== 'passed' && logged && { log: lastLines(logged.log) }),
  };
}

/** The run in which it failed a test that is held against it. */
function runToShow({ runs }: Defendant, record: Omit<TestRecord, 'unseen'>): TestRun | undefined {
  const { broken, missed, failsOwn, failsRivals } = record;
  const all = [runs.uncommitted, runs.old, ...runs.byAuthor.values()].flatMap((repeats) => repeats.slice(0, 1));
  return [...broken, ...missed, ...failsOwn, ...failsRivals]
    .map((test) => all.find(({ tests }) => tests.get(test)?.status === 'failed'))
    .find((run) => run !== undefined);
}

function verdictOfChecks(checks: readonly CheckOutcome[]): Verdict {
  const worst = (['failed', 'not-run'] as const).find((outcome) => checks.some((check) => check.outcome === outcome));
  return { outcome: worst ?? 'passed', summary: 'no tests were run' };
}

function verdictOn(record: TestRecord, run: TestRun, own: TestRun | undefined, base: TestRun | undefined): Verdict {
  if (run.ending !== 'finished') {
    const summary = UNFINISHED[run.ending];
    return base?.ending === 'finished'
      ? { outcome: 'failed', summary }
      : { outcome: 'not-run', summary: `${summary}, as on the base` };
  }
  const { fixed, broken, stillFailing, behaviourChanges, missed, failsOwn, failsRivals, flaky, unseen } = record;
  const { regressions } = record;
  const asOnBase = failingAsOnBase(record).filter((test) => !unseen.includes(test));
  const ownProblem = own && own.ending !== 'finished' ? UNFINISHED[own.ending] : undefined;
  const hasFailed =
    broken.length + missed.length + failsOwn.length + failsRivals.length > 0 || ownProblem !== undefined;
  const passes = Math.max(passCount(run), own ? passCount(own) : 0);
  if (!hasFailed && passes + behaviourChanges.length + flaky.length + stillFailing.length === 0)
    return { outcome: 'not-run', summary: 'no test ran' };

  const isBare = isOnlyExitStatus(run);
  const whole = run.tests.get(WHOLE_COMMAND)?.status;
  const isQuiet = fixed.length + broken.length + missed.length + behaviourChanges.length + flaky.length === 0;
  // A failure that no test accounts for, or a run that was cut short, may hide others.
  const hasSeenAll = whole === undefined && unseen.length === 0 && !run.isPartial;
  const isStatusAll = isBare && broken.every((name) => name === WHOLE_COMMAND) && behaviourChanges.length === 0;
  const parts = [
    ...(isStatusAll
      ? [!flaky.includes(WHOLE_COMMAND) && exitStatusOf(run, base)]
      : [
          isQuiet && (passes > 0 || asOnBase.length === 0) && `passes ${plural(passes, 'test')}`,
          fixed.length > 0 && `fixes ${counted(fixed)}`,
          broken.length > 0 ? `breaks ${counted(broken)}` : !isQuiet && hasSeenAll && 'breaks nothing',
          missed.length > 0 && `leaves ${counted(missed)} failing that a rival fixes`,
        ]),
    behaviourChanges.length > 0 && `changes the behaviour of ${counted(behaviourChanges)} as its rivals do`,
    failsOwn.length > 0 && `fails ${plural(failsOwn.length, 'test')} of its own`,
    failsRivals.length > 0 &&
      `fails ${plural(failsRivals.length, 'test')} by rivals${regressions.length > 0 ? `, of which the base passes ${regressions.length}` : ''}`,
  ].filter((part) => part !== false);
  const remarks = [
    ...(parts.length > 0 ? [listOf(parts, parts.length)] : []),
    ...(asOnBase.length > 0 && (!isStatusAll || succeeded(run)) ? [`${counted(asOnBase)} failed on the base too`] : []),
    ...(unseen.length > 0 && !isBare ? [`${counted(unseen)} could not be compared with the base`] : []),
    ...(flaky.length > 0 ? [`${counted(flaky)} ${flaky.length === 1 ? 'is' : 'are'} flaky`] : []),
    ...(ownProblem ? [`with its own tests ${ownProblem}`] : []),
  ];
  const passesNone = passes + behaviourChanges.length + flaky.length === 0;
  const isOpen = passesNone || unseen.length > 0 || whole === 'failed' || (isBare && flaky.includes(WHOLE_COMMAND));
  return { outcome: hasFailed ? 'failed' : isOpen ? 'not-run' : 'passed', summary: remarks.join('; ') };
}

function exitStatusOf(run: TestRun, base: TestRun | undefined): string {
  const failsOnBase = !!base && !succeeded(base);
  if (!succeeded(run)) return failsOnBase ? `${WHOLE_COMMAND} fails, as on the base` : `breaks ${WHOLE_COMMAND}`;
  if (base && !isOnlyExitStatus(base)) return `${WHOLE_COMMAND} passes but names no test`;
  return failsOnBase ? `fixes ${WHOLE_COMMAND}` : `${WHOLE_COMMAND} passes`;
}

function counted(names: readonly string[]): string {
  const tests = names.filter((name) => name !== WHOLE_COMMAND && name !== VANISHED);
  return tests.length > 0 ? plural(tests.length, 'test') : listOf(names);
}

function checksSummary(checks: readonly CheckOutcome[]): string[] {
  const errors = checks.reduce((sum, { newErrors }) => sum + newErrors, 0);
  const notRun = checks.filter(({ outcome }) => outcome === 'not-run').length;
  const passed = checks.filter(({ outcome }) => outcome === 'passed').map(({ command }) => `"${excerpt(command, 40)}"`);
  return [
    ...(passed.length > 0 ? [`passes the ${passed.length === 1 ? 'check' : 'checks'} ${listOf(passed)}`] : []),
    ...(errors > 0 ? [`checks find ${plural(errors, 'new error')}`] : []),
    ...(notRun > 0 ? [`${plural(notRun, 'check')} gave no result`] : []),
  ];
}

export function baseTrial(commit: string | undefined, runs: Runs): BaseTrial[] {
  const [run] = fullestRuns(runs);
  if (!run) return [];
  const latest = runs.uncommitted[0] ?? run;
  const failing = namesWith(run, 'failed');
  const counts = `${passCount(run)} passed, ${failing.length} failed, ${namesWith(run, 'skipped').length} skipped`;
  const whole = run.tests.get(WHOLE_COMMAND);
  const summary =
    run.ending === 'finished' ? (whole ? `${WHOLE_COMMAND} ${whole.status}` : counts) : UNFINISHED[run.ending];
  return [
    {
      commit,
      summary:
        latest === run ? summary : `${summary}; with your uncommitted tests, ${listOf(latest.wholeFailures)} failed`,
      failing: [...new Set([...failing, ...namesWith(latest, 'failed')])],
      ...(latest.wholeFailures.length > 0 && { log: lastLines(latest.log) }),
    },
  ];
}
