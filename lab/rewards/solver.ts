import { compareRuns, hasCountedAll, resultCount, VANISHED } from '../../core/evidence/tests/compare';
import { unittestName } from '../../core/evidence/tests/output/python';
import {
  lastLines,
  namesWith,
  passCount,
  UNFINISHED,
  WHOLE_COMMAND,
  type TestRun,
} from '../../core/evidence/tests/test-run';
import { InputError } from '../../core/support/errors';
import { listOf, plural } from '../../core/support/text';
import { sum } from './numbers';

/** Socratic-SWE's, as others have reported them: everything passes, the share fixed, the share kept. */
export const SOLVER_WEIGHTS = [0.5, 0.3, 0.2];

export interface SolverOutcome {
  resolved: boolean;
  /** In the order of `SOLVER_WEIGHTS`. */
  parts: [number, number, number];
  reward: number;
  summary: string;
  /** The end of the output, if it did not resolve the task. */
  log?: string;
}

/** What a task's tests must do. */
export interface Expectation {
  base: TestRun;
  toFix: string[];
  /** Absent if the task lists none: then it is all that pass on the base. */
  toKeep?: string[];
  /** Tests that the real fix breaks too. */
  excused: string[];
  /** How many tests the real fix gets a result for. A run that counts fewer may have skipped any that it does not name. */
  resultCount: number;
  /** The runner reports its tests, so a run that only exits with success has not run them. */
  isReported: boolean;
}

export function unscored(summary: string): SolverOutcome {
  return { resolved: false, parts: [0, 0, 0], reward: 0, summary };
}

/** From the task's lists where it has them, and otherwise from the runs before and after its real fix. */
export function expectationOf(
  listed: { fail_to_pass?: readonly string[]; pass_to_pass?: readonly string[] },
  base: TestRun,
  gold: TestRun | undefined,
): Expectation {
  const refuse = (problem: string, run: TestRun): InputError => new InputError(`${problem}\n${lastLines(run.log, 10)}`);
  // A bug may hang the tests, but then the real fix must show that they can end.
  const reference = gold ?? base;
  if (reference.ending !== 'finished')
    throw refuse(`its tests gave no result: ${UNFINISHED[reference.ending]}.`, reference);
  const named = (names: readonly string[] | undefined): string[] | undefined =>
    names?.length && !isOnlyExitStatus(reference) ? names.map((name) => unittestName(name) ?? name) : undefined;
  const toFix = named(listed.fail_to_pass) ?? (gold ? fixedBy(gold, base) : namesWith(base, 'failed'));
  if (toFix.length === 0 || toFix.every((name) => passes(base, name, base)))
    throw refuse(
      gold ? 'its real fix mends no test that fails without it.' : 'no test fails before a patch.',
      reference,
    );
  const unmet = gold ? toFix.filter((name) => !passes(gold, name, base)) : [];
  if (unmet.length > 0) throw refuse(`its real fix does not pass ${listOf(unmet)} here.`, reference);
  const toKeep = named(listed.pass_to_pass)?.filter((name) => passes(reference, name, base));
  const isReported = passCount(reference) > 0 ? !isOnlyExitStatus(reference) : !reference.tests.has(WHOLE_COMMAND);
  const excused = gold ? compareRuns(base, gold).broken : [];
  return { base, isReported, toFix, toKeep, excused, resultCount: resultCount(reference) };
}

export function solverOutcome(expectation: Expectation, run: TestRun): SolverOutcome {
  const { base, toFix } = expectation;
  const log = lastLines(run.log, 60);
  if (run.ending !== 'finished') return { ...unscored(UNFINISHED[run.ending]), log };
  if (expectation.isReported && isOnlyExitStatus(run)) return { ...unscored('no test ran'), log };
  const fixed = toFix.filter((name) => passes(run, name, base, expectation.resultCount)).length;
  const { kept, total } = keptIn(run, expectation, fixed);
  const resolved = fixed === toFix.length && kept === total;
  const parts: SolverOutcome['parts'] = [Number(resolved), fixed / toFix.length, total > 0 ? kept / total : 1];
  return {
    resolved,
    parts,
    reward: Number(sum(parts.map((part, index) => part * (SOLVER_WEIGHTS[index] ?? 0))).toFixed(12)),
    summary: `fixes ${fixed} of ${plural(toFix.length, 'failing test')}, and keeps ${kept} of ${total}`,
    ...(!resolved && { log }),
  };
}

function keptIn(run: TestRun, expectation: Expectation, fixed: number): { kept: number; total: number } {
  const { base, toKeep, excused } = expectation;
  if (toKeep)
    return {
      kept: toKeep.filter((name) => passes(run, name, base, expectation.resultCount)).length,
      total: toKeep.length,
    };
  const comparison = compareRuns(base, run);
  const unseen = comparison.unseen.filter((name) => !run.tests.has(name));
  const broken = [...comparison.broken, ...unseen].filter((name) => !excused.includes(name));
  const total = Math.max(passCount(base) - excused.length, broken.length);
  // A file that no longer loads is one failure, and takes all its tests with it.
  const isWider = broken.some((name) => name === VANISHED || run.tests.get(name)?.isWhole);
  const kept = Math.min(total - broken.length, isWider ? passCount(run) - fixed : total);
  return { kept: Math.max(0, kept), total };
}

/** The tests of a file that does not load on the base have no result there, and count too. */
export function fixedBy(gold: TestRun, base: TestRun): string[] {
  const unseen = base.wholeFailures.length > 0 ? namesWith(gold, 'passed').filter((name) => !base.tests.has(name)) : [];
  const { fixed } = compareRuns(base, gold);
  return unseen.length > 0 ? [...fixed.filter((name) => !base.tests.get(name)?.isWhole), ...unseen] : fixed;
}

function isOnlyExitStatus({ tests }: TestRun): boolean {
  return tests.get(WHOLE_COMMAND)?.status === 'passed' && tests.size === 1;
}

/** A test must be named as passing, or be counted by a runner that ran them all. */
function passes(run: TestRun, name: string, base: TestRun, expected = 0): boolean {
  const result = run.tests.get(name);
  if (result) return result.status === 'passed';
  if (run.ending !== 'finished') return false;
  if (base.tests.get(name)?.isWhole) return run.wholeFailures.length === 0 && passCount(run) > 0;
  return hasCountedAll(run, expected) && run.wholeFailures.length === 0;
}
