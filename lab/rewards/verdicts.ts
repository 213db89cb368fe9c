import type { ChatModel } from '../../core/llm/chat';
import type { JudgeRequest } from '../../core/evidence/judges/judgement';
import type { Base, Candidate } from '../../core/evidence/examine';
import { rankCandidates } from '../../core/verdict/gather';
import type { RankTools } from '../../core/evidence/kind';
import type { RankedCandidate, Ranking } from '../../core/verdict/ranking';
import { InputError } from '../../core/support/errors';
import { checkCandidateCount, LIMITS } from '../../core/support/limits';
import type { Control } from '../../core/support/progress';

/** The rollouts of one task. Null is one that wrote no patch. */
export interface PatchGroup {
  issue: string;
  patches: readonly (string | null)[];
  base?: Base;
}

export type Judging = Omit<JudgeRequest, 'kind' | 'model'> & { model?: ChatModel };

function candidatesOf({ patches, base }: PatchGroup): Candidate[] {
  if (patches.length === 0) throw new InputError('"patches" is empty');
  checkCandidateCount(patches.length);
  return patches.flatMap((patch, index) =>
    patch === null || patch.length > LIMITS.patchBytes ? [] : { id: String(index), patch, bases: base ? [base] : [] },
  );
}

/** The embedded verifier's own probability. 0 for a patch that cannot be used. */
export async function embeddedRewards(group: PatchGroup, tools: RankTools, control: Control): Promise<number[]> {
  const { entries } = await rankedGroup(group, tools, undefined, control);
  return entries.map((entry) => entry?.verifierProbability ?? 0);
}

/** The share of the reasoning verifier's votes that hold each patch correct. With no verdict it is 0. */
export async function reasonedRewards(
  group: PatchGroup,
  tools: RankTools,
  judging: Judging,
  control: Control,
): Promise<number[]> {
  const { entries, report } = await rankedGroup(group, tools, judgeFor('reason', judging), control);
  // Zeros would teach that every patch is wrong.
  if (report?.isOutage) throw new InputError(`The reasoning verifier cannot be reached. ${report.problem ?? ''}`);
  return entries.map((entry) => {
    const { correct = 0, of = 1 } = entry?.judgement?.votes ?? {};
    return correct / of;
  });
}

export function judgeFor(kind: JudgeRequest['kind'], { model, ...rest }: Judging): JudgeRequest {
  if (!model) throw new InputError('This needs a language model. Start the bridge with --model.');
  return { ...rest, kind, model };
}

/** The whole ranking, in the order of the patches. One that cannot be used has no entry. */
export async function rankedGroup(
  group: PatchGroup,
  tools: RankTools,
  request: JudgeRequest | undefined,
  control: Control,
): Promise<{ entries: (RankedCandidate | undefined)[]; report?: Ranking['judge'] }> {
  const candidates = candidatesOf(group);
  const ranking =
    candidates.length > 0
      ? await rankCandidates(group.issue, candidates, tools, { ...control, judge: request, scoresOnly: true })
      : undefined;
  const usable = ranking?.candidates.filter(({ status }) => status === 'ranked');
  const entries = group.patches.map((_, index) => usable?.find(({ id }) => id === String(index)));
  return { entries, report: ranking?.judge };
}
