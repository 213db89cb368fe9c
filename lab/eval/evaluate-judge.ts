import type { JudgeReport } from '../../core/evidence/judges/judgement';
import { shuffled } from '../../core/support/shuffle';
import { totalUsage, type Usage } from '../../core/llm/chat';
import type { RankedCandidate } from '../../core/verdict/ranking';
import type { LabelledIssue } from '../data/labelled-data';
import type { Estimate, Outcome } from './metrics';

export const JUDGE_RANKERS = ['judge alone', 'joined'] as const;

export interface JudgeTotals extends Pick<JudgeReport, 'kind' | 'model'> {
  /** Groups. In the others, the judge alone picks at random and the joined order is the verifier's. */
  ran: number;
  problems: { problem: string; groups: number }[];
  usage: Usage;
  /** The gap closed by the joined order less that of the verifier, with the interval of the paired difference. */
  overVerifier: Estimate;
}

/** The same `count` groups of the same data on every call, from as many different issues as there can be. */
export function sampleOfGroups(issues: readonly LabelledIssue[], count: number): LabelledIssue[] {
  const all = shuffled(issues, ({ id }) => id, 'sample').flatMap((issue) =>
    shuffled(issue.groups, ({ pool, members }) => `${pool} ${members.join()}`, issue.id).map((group, turn) => ({
      group,
      turn,
    })),
  );
  const taken = new Set(
    all
      .sort((a, b) => a.turn - b.turn)
      .slice(0, count)
      .map(({ group }) => group),
  );
  return issues
    .map((issue) => ({ ...issue, groups: issue.groups.filter((group) => taken.has(group)) }))
    .filter(({ groups }) => groups.length > 0);
}

/** `entries` are in the order of `resolved`. */
export function judgeOutcomes(
  resolved: boolean[],
  entries: readonly RankedCandidate[],
  { kind, ran }: JudgeReport,
): Record<(typeof JUDGE_RANKERS)[number], Outcome> {
  // With no votes there is no opinion, except on a candidate that was set aside before the judge was asked.
  const shares = entries.map(({ judgement, status }) =>
    judgement?.votes ? judgement.votes.correct / judgement.votes.of : ran && status !== 'ranked' ? 0 : 0.5,
  );
  const grades = entries.map(({ judgement }) =>
    judgement?.grade ? 10 * (4 - judgement.grade.tier) + judgement.grade.score : 0,
  );
  return {
    'judge alone':
      kind === 'reason' ? { resolved, scores: shares, probabilities: shares } : { resolved, scores: grades },
    joined: {
      resolved,
      scores: entries.map(({ rank }) => -rank),
      probabilities: entries.map(({ probability }) => probability),
    },
  };
}

export function judgeTotals(reports: readonly JudgeReport[], overVerifier: Estimate): JudgeTotals | undefined {
  const [first] = reports;
  const problems = reports.flatMap(({ problem }) => problem ?? []);
  return (
    first && {
      kind: first.kind,
      model: first.model,
      ran: reports.length - problems.length,
      problems: [...new Set(problems)].map((problem) => ({
        problem,
        groups: problems.filter((one) => one === problem).length,
      })),
      usage: totalUsage(reports.map(({ usage }) => usage)),
      overVerifier,
    }
  );
}
