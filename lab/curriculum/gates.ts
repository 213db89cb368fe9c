import { excerpt, listOf } from '../../core/support/text';
import { flakyTests } from '../../core/evidence/tests/compare';
import {
  lastLines,
  namesWith,
  passCount,
  succeeded,
  WHOLE_COMMAND,
  type TestRun,
} from '../../core/evidence/tests/test-run';
import { fixedBy } from '../rewards/solver';
import { hasPassed, outcomeOf, type Checks } from './checks';
import { checkFormat } from './format-gate';
import { checkGrounding } from './grounding-gate';
import { place, Refusal, STAGES, type Stage, type State, type ValidTask } from './proposal';

/** What `tasks validate` prints of a task. Add to it freely; never rename or remove a field. */
export interface Verdict {
  id: unknown;
  valid: boolean;
  failed_stage: Stage | null;
  /** The same for all tasks that fall alike. */
  kind?: string;
  reason?: string;
}

export interface Judged {
  verdict: Verdict;
  task?: ValidTask;
}

export interface GateCounts {
  proposed: number;
  valid: number;
  /** For each gate, how many fell there for each kind of reason. */
  fallen: Record<Stage, Record<string, number>>;
}

export function fallen(id: unknown, { stage, kind, message }: Refusal): Judged {
  return { verdict: { id, valid: false, failed_stage: stage, kind, reason: message } };
}

export function countGates(verdicts: readonly Verdict[]): GateCounts {
  const counts = Object.fromEntries(STAGES.map((stage) => [stage, {}])) as GateCounts['fallen'];
  for (const { failed_stage: stage, kind = '' } of verdicts) {
    if (stage) counts[stage][kind] = (counts[stage][kind] ?? 0) + 1;
  }
  return { proposed: verdicts.length, valid: verdicts.filter(({ valid }) => valid).length, fallen: counts };
}

/** Socratic-SWE's four gates, in order. No code runs for a task that falls at the first two. */
export async function validateTask(value: unknown, checks: Checks): Promise<Judged> {
  const id = typeof value === 'object' && value !== null && 'id' in value ? value.id : null;
  try {
    const proposal = checkFormat(value);
    const placed = await place(proposal, checks.repository, checks.head);
    await checkGrounding(proposal, placed, checks.repository, checks.signal);

    const repaired = await steadyRun(checks, placed.repaired, 'repaired');
    if (!hasPassed(repaired) || !succeeded(repaired))
      throw new Refusal('semantics', 'its check fails on the repaired state', whatFails(repaired));
    if (passCount(repaired) === 0) throw new Refusal('semantics', 'its check runs no test on the repaired state');
    const broken = await steadyRun(checks, placed.broken, 'broken');
    if (hasPassed(broken)) throw new Refusal('semantics', 'its check passes on the broken state');

    const fixed = fixedBy(repaired, broken);
    const kept = namesWith(repaired, 'passed').filter((name) => !fixed.includes(name) && name !== WHOLE_COMMAND);
    return {
      verdict: { id, valid: true, failed_stage: null },
      task: { ...proposal, base_commit: placed.commit, fail_to_pass: fixed, pass_to_pass: kept },
    };
  } catch (error) {
    if (error instanceof Refusal) return fallen(id, error);
    throw error;
  }
}

async function steadyRun(checks: Checks, state: State, name: string): Promise<TestRun> {
  const runs = await checks.repeated(state);
  const refuse = (kind: string, detail: string): Refusal =>
    new Refusal('execution', kind, `on the ${name} state, ${detail}`);
  for (const { ending, log } of runs) {
    if (ending === 'timed-out') throw refuse('its check hangs', `it passed the limit of ${checks.timeoutSeconds} s`);
    if (ending === 'setup-failed') throw refuse('its setup fails', excerpt(lastLines(log, 3), 300));
    if (ending === 'not-started') throw refuse('its check cannot be started', excerpt(lastLines(log, 3), 300));
  }
  if (runs.some((run) => outcomeOf(run) !== outcomeOf(runs[0])))
    throw refuse(
      'its check is flaky',
      `${listOf(flakyTests(runs)) || 'the result'} changed within ${runs.length} runs`,
    );
  return runs[0];
}

function whatFails(run: TestRun): string {
  const names = namesWith(run, 'failed').filter((name) => name !== WHOLE_COMMAND);
  return listOf(names) || excerpt(lastLines(run.log, 3), 300);
}
