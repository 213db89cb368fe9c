import { f1, isAccurateAt, keysOf, LEVELS, type Level } from '../../core/locate/levels';
import type { Localization } from '../../core/locate/localization';
import { estimate, resamples, type Estimate } from './metrics';

const DEPTHS = [1, 3, 5, 10] as const;
export const LOCATE_METRICS = [...DEPTHS.map((k) => `Acc@${k}` as const), 'F1'] as const;
export type LocateMetric = (typeof LOCATE_METRICS)[number];

export type GoldKeys = Record<Level, string[]>;
/** A value for each of `LOCATE_METRICS`, at the levels that have gold. */
export type TaskScores = Partial<Record<Level, number[]>>;

export interface LevelReport {
  level: Level;
  /** Those that have gold at this level. The others are left out of its figures. */
  tasks: number;
  methods: Record<string, Record<LocateMetric, Estimate>>;
  /** The first method less the last, with the interval of the paired difference. */
  difference?: Record<LocateMetric, Estimate>;
}

/** Acc@k is of the ranked lists, and F1 of the confident set. No answer scores 0. */
export function scoreTask(answer: Localization | undefined, gold: GoldKeys): TaskScores {
  const { files = [], classes = [], locations = [], confident = [] } = answer ?? {};
  // A module is a class or a top-level function, so its list is merged from two.
  const modules = [...classes, ...locations].sort((a, b) => b.probability - a.probability);
  const ranked = { file: files, module: [...(answer?.agent?.chosen ?? []), ...modules], function: locations };
  const scores: TaskScores = {};
  for (const level of LEVELS.filter((each) => gold[each].length > 0)) {
    const keys = keysOf(ranked[level], level);
    const accuracies = DEPTHS.map((k) => Number(isAccurateAt(k, keys, gold[level])));
    scores[level] = [...accuracies, f1(keysOf(confident, level), gold[level])];
  }
  return scores;
}

/** Takes, for each task, the scores of each method in order. */
export function reportLevels(methods: readonly string[], tasks: readonly TaskScores[][]): LevelReport[] {
  return LEVELS.flatMap((level) => {
    const rows = tasks.filter(([first]) => first?.[level]);
    if (rows.length === 0) return [];
    const draws = resamples(rows.length);
    const estimates = (valueOf: (row: TaskScores[], metric: number) => number): Record<LocateMetric, Estimate> => {
      const entries = LOCATE_METRICS.map((name, metric) => {
        const values = rows.map((row) => valueOf(row, metric));
        const means = draws.map((draw) => draw.reduce((sum, index) => sum + (values[index] ?? 0), 0) / draw.length);
        return [name, estimate(means)];
      });
      return Object.fromEntries(entries) as Record<LocateMetric, Estimate>;
    };
    const at = (row: TaskScores[], method: number, metric: number): number => row.at(method)?.[level]?.[metric] ?? 0;
    const byMethod = methods.map((name, index) => [name, estimates((row, metric) => at(row, index, metric))] as const);
    const difference =
      methods.length > 1 ? estimates((row, metric) => at(row, 0, metric) - at(row, -1, metric)) : undefined;
    return [{ level, tasks: rows.length, methods: Object.fromEntries(byMethod), difference }];
  });
}
