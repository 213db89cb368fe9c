import { listOf, plural } from '../../support/text';
import { VANISHED } from './compare';
import type { Defendant } from './runs';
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

type Verdict = Pick<CandidateTrial, 'outcome' | 'summary'>;

/** `isOwnCommand`: the test command names a file that only this candidate has, so the base's tests say nothing. */
export function candidateTrial(
  defendant: Defendant,
  record: TestRecord,
  checks: CheckOutcome[],
  isOwnCommand: boolean,
): CandidateTrial {
  const [old] = defendant.runs.old;
  const [own] = defendant.runs.byAuthor.get(defendant) ?? [];
  const { missed, unseen, ...shown } = record;
  if (isOwnCommand && missed.length === 0) {
    shown.stillFailing = own ? namesWith(own, 'failed').filter((name) => !record.failsOwn.includes(name)) : [];
  }
  const run = isOwnCommand ? (own ?? old) : old;
  const { outcome, summary } = run
    ? verdictOn({ ...shown, missed, unseen: isOwnCommand ? [] : unseen }, run, own, defendant.baseRuns.old[0])
    : verdictOfChecks(checks);
  if (outcome === 'not-run' && shown.fixed.length === 0) shown.stillFailing = [];
  const logged = record.failsOwn.length > 0 && record.broken.length === 0 ? own : run;
  return {
    outcome,
    summary: [summary, ...checksSummary(checks)].join('; '),
    ...shown,
    checks,
    ...(!run && { checksOnly: true }),
    ...(outcome !== 'passed' && logged && { log: lastLines(logged.log) }),
  };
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
  const ownProblem = own && own.ending !== 'finished' ? UNFINISHED[own.ending] : undefined;
  const isUnfixed = missed.length > 0 || (stillFailing.length > 0 && fixed.length === 0);
  const hasFailed = broken.length + failsOwn.length + failsRivals.length > 0 || isUnfixed || ownProblem !== undefined;
  const passes = Math.max(passCount(run), own ? passCount(own) : 0);
  if (!hasFailed && passes + behaviourChanges.length + flaky.length === 0)
    return { outcome: 'not-run', summary: 'no test ran' };

  const isBare = isOnlyExitStatus(run);
  const whole = run.tests.get(WHOLE_COMMAND)?.status;
  const isQuiet = fixed.length + broken.length + stillFailing.length + behaviourChanges.length + flaky.length === 0;
  // A failure that no test accounts for, or a run that was cut short, may hide others.
  const hasSeenAll = whole === undefined && unseen.length === 0 && !run.isPartial;
  const isStatusAll = isBare && broken.every((name) => name === WHOLE_COMMAND) && behaviourChanges.length === 0;
  const parts = [
    ...(isStatusAll
      ? [!flaky.includes(WHOLE_COMMAND) && exitStatusOf(run, base)]
      : [
          isQuiet && `passes ${plural(passes, 'test')}`,
          fixed.length > 0 && `fixes ${counted(fixed)}`,
          broken.length > 0 ? `breaks ${counted(broken)}` : !isQuiet && hasSeenAll && 'breaks nothing',
          stillFailing.length > 0 && `leaves ${counted(stillFailing)} failing`,
        ]),
    behaviourChanges.length > 0 && `changes the behaviour of ${counted(behaviourChanges)} as its rivals do`,
    failsOwn.length > 0 && `fails ${plural(failsOwn.length, 'test')} of its own`,
    failsRivals.length > 0 && `fails ${plural(failsRivals.length, 'test')} by rivals`,
  ].filter((part) => part !== false);
  const remarks = [
    ...(parts.length > 0 ? [listOf(parts, parts.length)] : []),
    ...(unseen.length > 0 && !isBare ? [`${counted(unseen)} could not be compared with the base`] : []),
    ...(flaky.length > 0 ? [`${counted(flaky)} ${flaky.length === 1 ? 'is' : 'are'} flaky`] : []),
    ...(ownProblem ? [`with its own tests ${ownProblem}`] : []),
  ];
  const isOpen = unseen.length > 0 || whole === 'failed' || (isBare && flaky.includes(WHOLE_COMMAND));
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
  if (checks.length === 0) return [];
  const errors = checks.reduce((sum, { newErrors }) => sum + newErrors, 0);
  const notRun = checks.filter(({ outcome }) => outcome === 'not-run').length;
  return [
    ...(errors > 0 ? [`checks find ${plural(errors, 'new error')}`] : notRun === 0 ? ['checks find no new error'] : []),
    ...(notRun > 0 ? [`${plural(notRun, 'check')} gave no result`] : []),
  ];
}

export function baseTrial(commit: string | undefined, run: TestRun): BaseTrial {
  const failing = namesWith(run, 'failed');
  const counts = `${passCount(run)} passed, ${failing.length} failed, ${namesWith(run, 'skipped').length} skipped`;
  const whole = run.tests.get(WHOLE_COMMAND);
  const summary =
    run.ending === 'finished' ? (whole ? `${WHOLE_COMMAND} ${whole.status}` : counts) : UNFINISHED[run.ending];
  return { commit, summary, failing, ...(run.wholeFailures.length > 0 && { log: lastLines(run.log) }) };
}
