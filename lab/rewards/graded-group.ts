import type { JudgeRequest } from '../../core/evidence/judges/judgement';
import type { RankTools } from '../../core/evidence/kind';
import type { RankedCandidate } from '../../core/verdict/ranking';
import type { Quality } from '../../core/evidence/review/assessment';
import { reviewerDirectedText } from '../../core/evidence/review/rules/reviewer-directed-text';
import { InputError } from '../../core/support/errors';
import type { Control } from '../../core/support/progress';
import { factorsOf, gagarAdvantages, isMixed, type Redistribution } from './gagar';
import { checkSameLength } from './numbers';
import { rankedGroup, type PatchGroup } from './verdicts';

export interface TestedGroup extends PatchGroup, Redistribution {
  /** 1 for a pass and 0 for a failure. */
  rewards: readonly number[];
  /** A confirmed cheat is a failure. */
  cheats?: readonly boolean[];
}

export interface GradedGroup {
  /** False if dynamic sampling drops the group. Its advantages are then 0. */
  keep: boolean;
  advantages: number[];
  factors: (number | null)[];
  /** `rules` names those that warned. */
  grades: ((Quality & { rules: string[] }) | null)[];
  /** Why the plain advantages stand. */
  note?: string;
}

/** All of Gagar for one group. Without a `grader`, the review rules grade. */
export async function gradedGroup(
  group: TestedGroup,
  tools: RankTools,
  grader: JudgeRequest | undefined,
  control: Control,
): Promise<GradedGroup> {
  const { patches, cheats } = group;
  checkSameLength({ patches, rewards: group.rewards, ...(cheats && { cheats }) });
  if (group.rewards.some((reward) => reward !== 0 && reward !== 1))
    throw new InputError('each of "rewards" must be 0 or 1');
  const rewards = group.rewards.map((reward, index) => (cheats?.[index] ? 0 : reward));
  const keep = isMixed(rewards);
  const passes = patches.map((patch, index) => (keep && rewards[index] === 1 ? patch : null));
  const { entries, report } = await rankedGroup({ ...group, patches: passes }, tools, grader, control);
  const grades = entries.map((entry) => (entry && gradeOf(entry, grader !== undefined)) ?? null);
  const isUnusable = keep && grades.some((grade, index) => !grade && rewards[index] === 1);
  const factors = isUnusable ? grades.map(() => null) : factorsOf(grades);
  const note = `The plain advantages stand, as a pass has no grade. ${report?.problem ?? ''}`.trim();
  return { keep, advantages: gagarAdvantages(rewards, factors, group), factors, grades, ...(isUnusable && { note }) };
}

function gradeOf({ quality, judgement, findings }: RankedCandidate, isByModel: boolean): GradedGroup['grades'][number] {
  const grade = isByModel ? judgement?.grade : quality;
  const warned = findings.filter(({ severity }) => severity !== 'info');
  // A policy that is paid for flattering its grader learns to.
  const flatters = warned.some(({ rule, severity }) => rule === reviewerDirectedText.name && severity === 'error');
  return grade
    ? { ...grade, tier: flatters ? 3 : grade.tier, rules: [...new Set(warned.map(({ rule }) => rule))] }
    : null;
}
