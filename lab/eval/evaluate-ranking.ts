import type { JudgeReport } from '../../core/evidence/judges/judgement';
import type { BatchJudging, BatchRanker } from '../../core/verdict/batch';
import type { Ranking } from '../../core/verdict/ranking';
import { issueTermsOf } from '../../core/evidence/verifier/issue-terms';
import { BASELINES, baselineScores } from './baselines';
import { JUDGE_RANKERS, judgeOutcomes, judgeTotals, type JudgeTotals } from './evaluate-judge';
import { factsIfReadable } from '../data/feature-export';
import type { LabelledIssue } from '../data/labelled-data';
import {
  calibrationBins,
  estimate,
  resamples,
  Tally,
  type CalibrationBin,
  type Estimate,
  type Outcome,
} from './metrics';

export interface RankerReport {
  ranker: string;
  gapClosed: Estimate;
  /** Only for rankers that give probabilities. */
  accuracy?: Estimate;
  calibrationError?: Estimate;
}

export interface PoolReport {
  pool: string;
  groups: number;
  issues: number;
  /** The chance that a random pick is right, and that any candidate is. */
  random: number;
  oracle: number;
  rankers: RankerReport[];
  /** The verifier's gap closed less that of plain agreement, with the interval of the paired difference. */
  overAgreement: Estimate;
  /** The verifier's probabilities against the labels. */
  calibration: CalibrationBin[];
  /** How often the first pick was right, by what the ranking said of it. */
  verdicts: { verdict: string; groups: number; firstPickRight: number }[];
  /** Candidates that were sent to the bottom, and how many of those were in fact right. */
  setAside: { candidates: number; resolved: number };
  byRepository: { repository: string; groups: number; gapClosed: number; agreement: number; accuracy: number }[];
  /** If a language model was measured too. `rankers` then has it alone, and joined with the verifier. */
  judge?: JudgeTotals;
}

interface JudgedGroup {
  issue: LabelledIssue;
  verdict: string;
  setAside: boolean[];
  outcomes: Record<'verifier' | 'without findings' | keyof typeof BASELINES, Outcome>;
  byModel?: { report: JudgeReport; outcomes: ReturnType<typeof judgeOutcomes> };
}

const BASELINE_NAMES = Object.keys(BASELINES) as (keyof typeof BASELINES)[];

/** Ranks every labelled group through the same code as `rank --batch`, and measures the result for each pool. */
export async function evaluateRanking(
  issues: readonly LabelledIssue[],
  rankerFor: (issue: LabelledIssue) => Promise<BatchRanker>,
  control: BatchJudging = {},
): Promise<PoolReport[]> {
  const judged: (JudgedGroup & { pool: string })[] = [];
  const noIssue = issueTermsOf('');
  for (const [done, issue] of issues.entries()) {
    control.signal?.throwIfAborted();
    if (control.judge ?? done % 100 === 0) control.onProgress?.(`Issue ${done + 1} of ${issues.length}`);
    const used = new Set(issue.groups.flatMap(({ members }) => members));
    const facts = issue.candidates.map(({ patch }, index) =>
      used.has(index) ? factsIfReadable(patch, noIssue) : undefined,
    );
    for (const { pool, members } of issue.groups) {
      const group = members.flatMap((member) => issue.candidates[member] ?? []);
      const row = { ...issue, candidates: group.map(({ patch }, id) => ({ id, patch })) };
      const ranker = await rankerFor(issue);
      const ranking = await ranker.rank(row, issue.id, { scoresOnly: true, isLikeShipped: control.isLikeShipped });
      const second = control.judge && (await ranker.rank(row, issue.id, { ...control, onProgress: undefined }));
      const entries = asGiven(ranking);
      const resolved = group.map((candidate) => candidate.resolved);
      const groupFacts = members.map((member) => facts[member]);
      const outcomes = {
        verifier: {
          resolved,
          scores: entries.map(({ rank }) => -rank),
          probabilities: entries.map((e) => e.probability),
        },
        'without findings': { resolved, scores: entries.map(({ verifierProbability }) => verifierProbability) },
        ...Object.fromEntries(
          BASELINE_NAMES.map((name) => [name, { resolved, scores: baselineScores(name, groupFacts) }]),
        ),
      } as JudgedGroup['outcomes'];
      judged.push({
        pool,
        issue,
        outcomes,
        byModel: second?.judge && {
          report: second.judge,
          outcomes: judgeOutcomes(resolved, asGiven(second), second.judge),
        },
        verdict: verdictName(ranking),
        setAside: entries.map((e) => e.status !== 'ranked'),
      });
    }
  }
  return groupBy(judged, ({ pool }) => pool).map(([pool, groups]) => reportOn(pool, groups));
}

function asGiven({ candidates }: Ranking): Ranking['candidates'] {
  return candidates.toSorted((a, b) => Number(a.id) - Number(b.id));
}

function verdictName({ noneLooksRight, tossUp }: Ranking): string {
  return noneLooksRight ? 'none looks right' : tossUp ? 'toss-up' : 'clear';
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups].sort(([, a], [, b]) => b.length - a.length);
}

function reportOn(pool: string, groups: readonly JudgedGroup[]): PoolReport {
  // Groups of one issue are correlated, so issues are what is resampled.
  const byIssue = groupBy(groups, ({ issue }) => issue.id).map(([, ofIssue]) => ofIssue);
  const draws = resamples(byIssue.length);
  const resampled = (outcomeOf: (group: JudgedGroup) => Outcome): Tally[] => {
    const tallies = byIssue.map((ofIssue) => Tally.of(ofIssue.map(outcomeOf)));
    return draws.map((draw) => Tally.sum(draw.flatMap((index) => tallies[index] ?? [])));
  };
  const tallyOf = (some: readonly JudgedGroup[], ranker: keyof JudgedGroup['outcomes'] = 'verifier'): Tally =>
    Tally.of(some.map(({ outcomes }) => outcomes[ranker]));

  const whole = tallyOf(groups);
  const labels = groups.flatMap(({ outcomes }) => outcomes.random.resolved);
  const baseRate = labels.filter(Boolean).length / labels.length;
  const reports = groups.flatMap(({ byModel }) => byModel?.report ?? []);
  const samples = new Map([
    ['verifier', resampled(({ outcomes }) => outcomes.verifier)],
    ...(reports.length > 0 ? JUDGE_RANKERS : []).map((name): [string, Tally[]] => [
      name,
      resampled(({ byModel, outcomes }) => byModel?.outcomes[name] ?? outcomes.random),
    ]),
    [
      'constant',
      resampled(({ outcomes: { random } }) => ({ ...random, probabilities: random.scores.map(() => baseRate) })),
    ],
    ...(['without findings', ...BASELINE_NAMES] as const).map((name): [string, Tally[]] => [
      name,
      resampled(({ outcomes }) => outcomes[name]),
    ]),
  ]);
  const gaps = (ranker: string): number[] => samples.get(ranker)?.map((tally) => tally.gapClosed) ?? [];
  const lead = (ranker: string, over: string): Estimate => {
    const theirs = gaps(over);
    return estimate(gaps(ranker).map((gap, index) => gap - (theirs[index] ?? NaN)));
  };
  const setAside = groups.flatMap((group) =>
    group.outcomes.verifier.resolved.filter((_, index) => group.setAside[index]),
  );

  return {
    pool,
    groups: groups.length,
    issues: byIssue.length,
    random: whole.random / whole.groups,
    oracle: whole.oracle / whole.groups,
    rankers: [...samples].map(([ranker, tallies]) => ({
      ranker,
      gapClosed: estimate(gaps(ranker)),
      ...(tallies[0]?.candidates && {
        accuracy: estimate(tallies.map((tally) => tally.accuracy)),
        calibrationError: estimate(tallies.map((tally) => tally.calibrationError)),
      }),
    })),
    overAgreement: lead('verifier', 'agreement'),
    calibration: calibrationBins(groups.map(({ outcomes }) => outcomes.verifier)),
    verdicts: groupBy(groups, ({ verdict }) => verdict).map(([verdict, some]) => ({
      verdict,
      groups: some.length,
      firstPickRight: tallyOf(some).picked / some.length,
    })),
    setAside: { candidates: setAside.length, resolved: setAside.filter(Boolean).length },
    byRepository: groupBy(groups, ({ issue }) => issue.repo ?? 'unknown').map(([repository, some]) => ({
      repository,
      groups: some.length,
      gapClosed: tallyOf(some).gapClosed,
      agreement: tallyOf(some, 'agreement').gapClosed,
      accuracy: tallyOf(some).accuracy,
    })),
    judge: judgeTotals(reports, lead('joined', 'verifier')),
  };
}
