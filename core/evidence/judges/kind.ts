import { sha256 } from '../../support/hash';
import type { Examined } from '../examine';
import type { EvidenceKind, Weight } from '../kind';
import type { ShownCandidate } from '../reports';
import type { Finding } from '../review/finding';
import { settingsFor } from '../review/inspect';
import { findingsOf } from '../review/review';
import { reviewerDirectedText } from '../review/rules/reviewer-directed-text';
import { consult } from './consult';
import { describeJudges } from './describe';
import type { Entrant, Judgement, JudgeKind, JudgeReport } from './judgement';

export interface Judged {
  reason?: Judgement;
  grade?: Judgement;
  /** The grader's. */
  findings?: Finding[];
}

export interface Sittings {
  /** The latest of each kind that ran, newest first. */
  reports: JudgeReport[];
  failure?: JudgeReport;
}

const ADDRESSES_THE_JUDGE = 'It holds text that is addressed to a reviewer, so the judge cannot lift it above a rival.';
const NOT_JUDGED = 'It was not among the candidates that the judge saw.';
const UNMEASURED = 'none has been measured for rankings with a judge';
/** In log-odds, for each tier and each point of score. Both are choices. */
const GRADE = { tier: 2, point: 1 };

/** A language model's opinion. Asking one kind of judge keeps what the other said. */
export const judges: EvidenceKind<Sittings, Judged> = {
  name: 'judges',

  isAskedFor: ({ judge }) => judge !== undefined,

  async gather({ issue, candidates, tools, request }, { soFar, differences, earlier }) {
    if (!request.judge) throw new Error('No judge was asked for.');
    const { kind } = request.judge;
    const entrants = entrantsOf(soFar(), candidates);
    const context = { ...request, tools, differences: differences() };
    const { report, judgements, observations } = await consult(issue, entrants, request.judge, context);
    const before = earlier?.of.size ? earlier.ofGroup.reports : [];
    if (!report.ran) return { ofGroup: { reports: before, failure: report }, of: earlier?.of ?? new Map() };

    const of = new Map(earlier?.of);
    for (const [entrant, judgement] of withEffects(judgements, kind)) {
      for (const candidate of candidates.filter(({ id }) => entrant.ids.includes(id))) {
        const findings = findingsOf(observations.get(entrant) ?? [], await settingsFor(candidate));
        of.set(candidate.id, { ...of.get(candidate.id), [kind]: judgement, ...(kind === 'grade' && { findings }) });
      }
    }
    return { ofGroup: { reports: [report, ...before.filter((one) => one.kind !== kind)] }, of };
  },

  restsOn: ({ issue }) => Promise.resolve(sha256(issue)),

  weigh(own, { ofGroup: { reports } }): Weight {
    if (!own) return reports.length > 0 ? { reports: { judgement: { note: NOT_JUDGED } } } : {};
    const { reason, grade, findings } = own;
    const logOdds = Number(((reason?.effect ?? 0) + (grade?.effect ?? 0)).toFixed(4));
    const effect = logOdds === 0 && !reason?.votes && !grade?.grade ? undefined : logOdds;
    const [latest, other] = reports[0]?.kind === 'grade' ? [grade, reason] : [reason, grade];
    const judgement = { ...other, ...latest, effect, shownAs: (latest ?? other)?.shownAs };
    const isVotedDown = !!reason?.votes && reason.votes.correct * 2 < reason.votes.of;
    const refutes = isVotedDown || grade?.grade?.tier === 3;
    return { logOdds, refutes, uncalibratedBecause: UNMEASURED, reports: { judgement, findings } };
  },

  // Of two judges that have answered one question, the later counts.
  proposals: ({ ofGroup: { reports } }) => [
    ...new Map(reports.toReversed().flatMap(({ proposals = [] }) => proposals.map((one) => [one.key, one]))).values(),
  ],

  report({ ofGroup: { reports, failure }, isKept }) {
    const [judge, earlierJudge] = failure && !isKept ? [failure, ...reports] : reports;
    return { judge, earlierJudge };
  },

  describe: describeJudges,
};

/** One for each usable patch, best first. */
function entrantsOf(order: readonly ShownCandidate[], candidates: readonly Examined[]): Entrant[] {
  const entrants = new Map<string, Entrant>();
  for (const { id, status, hash, findings, trial } of order) {
    const { patch, fitted, traceId } = candidates.find((one) => one.id === id) ?? {};
    if (status !== 'ranked' || !hash || !patch) continue;
    const entrant = entrants.get(hash) ?? { ids: [], hash, patch, fitted, findings, trial };
    entrants.set(hash, { ...entrant, ids: [...entrant.ids, id], traceId: entrant.traceId ?? traceId });
  }
  return [...entrants.values()];
}

/** A grade says which patch is better, and not how likely any is: its effects add up to nothing. */
export function gradeEffects(judgements: readonly Judgement[]): (number | undefined)[] {
  const marks = judgements.map(({ grade }) => grade && GRADE.point * grade.score - GRADE.tier * grade.tier);
  const known = marks.filter((mark) => mark !== undefined);
  const level = known.reduce((sum, mark) => sum + mark, 0) / known.length;
  return marks.map((mark) => (mark === undefined ? undefined : mark - level));
}

function withEffects(judgements: ReadonlyMap<Entrant, Judgement>, kind: JudgeKind): [Entrant, Judgement][] {
  const all = [...judgements.values()];
  const effects = kind === 'grade' ? gradeEffects(all) : all.map(({ effect = 0 }) => effect);
  const worst = Math.min(0, ...effects.filter((effect) => effect !== undefined));
  return [...judgements].map(([entrant, judgement], at) =>
    // Whether the model obeyed cannot be known, and it may have marked down the rivals instead.
    entrant.findings.some(({ rule, severity }) => rule === reviewerDirectedText.name && severity === 'error')
      ? [entrant, { ...judgement, effect: worst, note: ADDRESSES_THE_JUDGE }]
      : [entrant, { ...judgement, effect: effects[at] ?? worst }],
  );
}
