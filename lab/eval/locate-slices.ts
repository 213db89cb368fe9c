import { sha256 } from '../../core/support/hash';
import type { LocatedTask } from '../data/located-tasks';

const isSweBench = ({ dataset }: LocatedTask): boolean => /^swe-bench-(full|lite|verified)$/.test(dataset);
const isGenerated = ({ dataset }: LocatedTask): boolean => dataset === 'swe-gen';

/** The sets of tasks that figures are given for. Generated issues often name the answer, so they stand apart. */
export const SLICES = {
  lite: {
    title: 'SWE-bench Lite, with gold functions',
    holds: (task: LocatedTask) => task.lite && !!task.gold_functions?.length,
  },
  'swe-bench': { title: 'SWE-bench Python', holds: isSweBench },
  other: { title: 'Other real issues', holds: (task: LocatedTask) => !isSweBench(task) && !isGenerated(task) },
  'swe-gen': { title: 'Generated issues', holds: isGenerated },
};
export type Slice = keyof typeof SLICES;
export const SLICE_NAMES = Object.keys(SLICES) as Slice[];

export interface TaskSelection {
  slices?: readonly Slice[];
  languages?: readonly string[];
  /** As `owner/name`. */
  repositories?: readonly string[];
  /** At most this many, drawn at random, and the same ones every time. */
  sample?: number;
}

export function selectTasks(tasks: readonly LocatedTask[], selection: TaskSelection): LocatedTask[] {
  const { slices = SLICE_NAMES, languages, repositories, sample } = selection;
  return tasks
    .filter((task) => slices.some((slice) => SLICES[slice].holds(task)))
    .filter(({ language, repo }) => (languages?.includes(language) ?? true) && (repositories?.includes(repo) ?? true))
    .map((task) => ({ task, draw: sha256(task.id) }))
    .sort((a, b) => a.draw.localeCompare(b.draw))
    .slice(0, sample)
    .map(({ task }) => task);
}
