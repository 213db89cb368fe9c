import type { Answer } from '../../../core/evidence/distinction';
import { decide, distinctionsIn } from '../../../core/verdict/decide';
import { answerTo } from '../../../core/verdict/questions';
import type { Question, Ranking } from '../../../core/verdict/ranking';
import { NO_WORD } from '../../../core/verdict/testimony';
import { estimate, resamples, Tally, type Estimate, type Outcome } from '../metrics';
import type { Played } from './play';

const MOST_ANSWERS = 3;

export interface GroupResult extends Pick<Played, 'id' | 'resolved' | 'seconds' | 'secondsToFirst'> {
  tried: number;
  alike: string[][];
  asked: (Question & { answer: string })[];
  /** The share of right candidates among those ranked first: by reading alone, and then after 0 to 3 answers. */
  picks: number[];
  notes: string[];
}

export interface ProbesReport {
  /** The share of groups in which any candidates differ, and in which a right one differs from a wrong one. */
  toldApart: number;
  rightFromWrong: number;
  /** By reading alone, and with probes after each number of answers. */
  withoutProbes: Estimate;
  gapClosed: Estimate[];
  /** With no answer, the paired gain over reading alone. */
  gainUnasked: Estimate;
  seconds: { median: number; most: number };
  secondsToFirst: { median: number; most: number };
  groups: GroupResult[];
}

/** Lets the real fix answer each group's first open question, again and again. */
export function scoreProbes(all: readonly Played[]): ProbesReport {
  const scored = all.map(scoreGroup);
  const draws = resamples(all.length);
  const gaps = (step: number): number[] => {
    const tallies = scored.map(({ outcomes }) => Tally.of(outcomes.slice(step, step + 1)));
    return draws.map((draw) => Tally.sum(draw.flatMap((index) => tallies[index] ?? [])).gapClosed);
  };
  const groups = scored.map(({ result }) => result);
  const share = (holds: (group: GroupResult) => boolean): number => groups.filter(holds).length / groups.length;
  const before = gaps(0);
  return {
    toldApart: share(({ alike }) => alike.length > 1),
    rightFromWrong: share(({ alike, resolved }) => {
      const has = (ids: string[], label: boolean): boolean => ids.some((id) => resolved[Number(id)] === label);
      return alike.some((one) => has(one, true) && alike.some((other) => other !== one && has(other, false)));
    }),
    withoutProbes: estimate(before),
    gapClosed: Array.from({ length: MOST_ANSWERS + 1 }, (_, answers) => estimate(gaps(answers + 1))),
    gainUnasked: estimate(gaps(1).map((gap, index) => gap - (before[index] ?? NaN))),
    seconds: spreadOf(groups.map(({ seconds }) => seconds)),
    secondsToFirst: spreadOf(groups.flatMap(({ secondsToFirst }) => secondsToFirst ?? [])),
    groups,
  };
}

function scoreGroup({ id, resolved, testimony, truth, seconds, secondsToFirst }: Played): {
  result: GroupResult;
  outcomes: Outcome[];
} {
  const answers: Answer[] = [];
  const verdict = (from = testimony): Ranking => decide(from, { ...NO_WORD, answers }, { isBare: true });
  const rankings = [
    verdict({ ...testimony, statements: testimony.statements.filter(({ kind }) => kind !== 'probes') }),
    verdict(),
  ];
  const asked: GroupResult['asked'] = [];
  for (let count = 0; count < MOST_ANSWERS; count++) {
    const question = rankings.at(-1)?.questions?.[0];
    const distinction = distinctionsIn(testimony).find((one) => one.id === question?.id);
    if (question && distinction) {
      const answer = question.options.find(({ outcome }) => outcome === truth[distinction.key])?.id ?? 'none';
      answers.push(answerTo(distinction, answer));
      asked.push({ ...question, answer });
    }
    rankings.push(verdict());
  }
  const outcomes = rankings.map(({ candidates }) => ({
    resolved: candidates.map((one) => resolved[Number(one.id)] ?? false),
    scores: candidates.map(({ rank }) => -rank),
  }));
  const { tried = 0, alike = [], notes = [] } = rankings[1]?.behaviour ?? {};
  const picks = outcomes.map((outcome) => Tally.of([outcome]).picked);
  return { outcomes, result: { id, resolved, seconds, secondsToFirst, tried, alike, asked, picks, notes } };
}

function spreadOf(values: readonly number[]): { median: number; most: number } {
  const sorted = values.toSorted((a, b) => a - b);
  return { median: sorted[sorted.length >> 1] ?? NaN, most: sorted.at(-1) ?? NaN };
}
