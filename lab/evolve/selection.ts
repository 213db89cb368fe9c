import { gdpoAdvantages } from '../rewards/gdpo';
import { sum } from '../rewards/numbers';
import { SOLVER_WEIGHTS } from '../rewards/solver';
import type { Weighed } from './report';
import { passRateOf, type Attempts, type Said } from './solving';

/** A row of the file that the `socratic` recipe reads. */
export interface RecordedRollout extends Said {
  version: 1;
  role: 'solver' | 'validation' | 'generator';
  task: string;
  advantage: number;
}

const NEGLIGIBLE = 1e-6;

/** Stands in for alignment without a gradient: a task teaches most when it is solved half of the time. */
export function learnability(passRate: number): number {
  return 1 - 2 * Math.abs(passRate - 0.5);
}

function recorded(role: RecordedRollout['role'], task: string, said: Said, advantage = 0): RecordedRollout[] {
  const { messages, tools } = said;
  const teaches = Math.abs(advantage) > NEGLIGIBLE && messages.length > 0;
  return teaches ? [{ version: 1, role, task, advantage, messages, tools }] : [];
}

/** With GDPO's advantages. Those that have none are left out. */
export function solverRollouts(role: 'solver' | 'validation', groups: readonly Attempts[]): RecordedRollout[] {
  if (groups.length === 0) return [];
  const parts = groups.map(({ rollouts }) => rollouts.map((rollout) => rollout.parts));
  const advantages = gdpoAdvantages(parts, SOLVER_WEIGHTS);
  return groups.flatMap(({ task: { task }, rollouts }, group) =>
    rollouts.flatMap((said, index) => recorded(role, task.id, said, advantages[group]?.[index])),
  );
}

/** Each group is the generator's tries at one theme. */
export function generatorRollouts(groups: readonly (Said & { id: string; reward: number })[][]): RecordedRollout[] {
  if (groups.length === 0) return [];
  const rewards = groups.map((tries) => tries.map(({ reward }) => [reward]));
  const advantages = gdpoAdvantages(rewards, [1]);
  return groups.flatMap((tries, group) =>
    tries.flatMap((said, index) => recorded('generator', said.id, said, advantages[group]?.[index])),
  );
}

/** Best first, and of equals the earlier in `pool`. The first `size` that score above 0 get weights whose mean is 1. */
export function weigh(
  pool: readonly Attempts[],
  alignments: Record<string, number> | undefined,
  size: number,
): Weighed[] {
  const scored = pool
    .map((attempts) => {
      const [{ task, origin }, rate] = [attempts.task, passRateOf(attempts)];
      const score = alignments ? (alignments[task.id] ?? 0) : learnability(rate);
      return { id: task.id, source: origin.source, pass_rate: rate, score };
    })
    .sort((a, b) => b.score - a.score);
  const chosen = scored.slice(0, size).filter(({ score }) => score > NEGLIGIBLE);
  const mean = sum(chosen.map(({ score }) => score)) / chosen.length;
  return scored.map((one) => ({ ...one, weight: chosen.includes(one) ? one.score / mean : 0 }));
}
