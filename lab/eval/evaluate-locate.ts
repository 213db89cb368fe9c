import { goldLocations } from '../../core/locate/gold';
import { keysOf, locationOfKey } from '../../core/locate/levels';
import type { Localization } from '../../core/locate/localization';
import { RepositoriesFolder, type FoundCommit } from '../../core/repo/repositories-folder';
import type { SyntaxReader } from '../../core/repo/syntax';
import { InputError, messageOf } from '../../core/support/errors';
import type { Control } from '../../core/support/progress';
import { reportLevels, scoreTask, type GoldKeys, type LevelReport, type TaskScores } from './locate-scores';
import { SLICE_NAMES, SLICES, type Slice } from './locate-slices';
import type { LocatedTask } from '../data/located-tasks';
import { placeTasks, type SkippedTask } from '../data/placed-tasks';

/** What a localizer may see of a task. `folder` is its repository. */
export type TaskToLocate = Pick<LocatedTask, 'id' | 'repo' | 'fold' | 'base_commit' | 'issue'> & { folder: string };
export type Localizer = (task: TaskToLocate) => Promise<Localization>;

export interface LocateEvaluation {
  /** By name, with the baseline last. */
  methods: Record<string, Localizer>;
  /** Holds each task's repository as `owner/name`. */
  repositories: string;
  slices?: readonly Slice[];
}

export interface GroupReport {
  name: string;
  tasks: number;
  levels: LevelReport[];
}

export interface SliceReport extends GroupReport {
  title: string;
  byLanguage: GroupReport[];
  byRepository: GroupReport[];
}

export interface LocateReport {
  slices: SliceReport[];
  /** Tasks that are in no figure. */
  skipped: SkippedTask[];
  /** Each counts as a miss. */
  failures: { id: string; method: string; reason: string }[];
}

type ScoredTask = LocatedTask & { scores: TaskScores[] };

/** Measures any localizers side by side, on the same tasks. */
export async function evaluateLocalizers(
  tasks: readonly LocatedTask[],
  { methods, repositories, slices = SLICE_NAMES }: LocateEvaluation,
  syntax: SyntaxReader,
  control: Control = {},
): Promise<LocateReport> {
  const { placed, skipped } = await placeTasks(tasks, await RepositoriesFolder.open(repositories), control);
  const failures: LocateReport['failures'] = [];
  const scored: ScoredTask[] = [];
  for (const [index, { task, repository, commit }] of placed.entries()) {
    const { id, repo, fold, issue } = task;
    control.signal?.throwIfAborted();
    control.onProgress?.(`Task ${index + 1} of ${placed.length}: ${id}`);
    const gold = await goldOf(task, { repository, commit }, syntax);
    if (typeof gold === 'string') {
      skipped.push({ id, reason: gold });
      continue;
    }
    const scores: TaskScores[] = [];
    for (const [method, locate] of Object.entries(methods)) {
      const answer = await locate({ id, repo, fold, issue, base_commit: commit, folder: repository.root }).catch(
        (error: unknown) => {
          control.signal?.throwIfAborted();
          failures.push({ id, method, reason: messageOf(error) });
          return undefined;
        },
      );
      scores.push(scoreTask(answer, gold));
    }
    scored.push({ ...task, scores });
  }
  const [first] = skipped;
  if (first && scored.length === 0) throw new InputError(`No task could be measured. ${first.id}: ${first.reason}`);
  const names = Object.keys(methods);
  return { slices: slices.flatMap((slice) => reportSlice(slice, scored, names)), skipped, failures };
}

/** The gold that the task lists, and that of its patch for the rest. Or why it has none. */
async function goldOf(
  task: LocatedTask,
  { repository, commit }: FoundCommit,
  syntax: SyntaxReader,
): Promise<GoldKeys | string> {
  let reason = 'its patch changes no existing source code';
  const inPatch = await goldLocations(task.gold_patch ?? '', repository.treeAt(commit), syntax).catch(
    (error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      reason = `its patch cannot be used: ${error.message}`;
      return [];
    },
  );
  const files = task.gold_files ?? keysOf(inPatch, 'file');
  if (files.length === 0) return reason;
  const extracted = inPatch.filter(({ file }) => files.includes(file));
  const functions = task.gold_functions?.map(locationOfKey) ?? extracted;
  const classes = extracted.filter(({ function_name }) => function_name === undefined);
  return { file: files, module: keysOf([...functions, ...classes], 'module'), function: keysOf(functions, 'function') };
}

function reportSlice(slice: Slice, scored: readonly ScoredTask[], methods: readonly string[]): SliceReport[] {
  const tasks = scored.filter(SLICES[slice].holds);
  if (tasks.length === 0) return [];
  const report = (name: string, members: readonly ScoredTask[]): GroupReport => ({
    name,
    tasks: members.length,
    levels: reportLevels(
      methods,
      members.map(({ scores }) => scores),
    ),
  });
  const by = (field: 'language' | 'repo'): GroupReport[] =>
    [...new Set(tasks.map((task) => task[field]))]
      .map((name) =>
        report(
          name,
          tasks.filter((task) => task[field] === name),
        ),
      )
      .sort((a, b) => b.tasks - a.tasks);
  return [
    { ...report(slice, tasks), title: SLICES[slice].title, byLanguage: by('language'), byRepository: by('repo') },
  ];
}
