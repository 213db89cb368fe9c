import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shuffled } from '../../../core/support/shuffle';
import { predictionsIn } from '../../../core/patch/predictions';
import { writeJsonLines } from '../../../core/store/json-lines';
import { InputError } from '../../../core/support/errors';
import { readJsonRecords } from '../../../core/support/json-file';
import { plural } from '../../../core/support/text';
import type { Task } from '../../tasks/task';
import { readVerdicts } from './swe-bench-reports';
import { readSweBenchTasks } from './swe-bench-tasks';

export interface SweBenchImport {
  tasks: readonly string[];
  /** One agent's predictions, and the harness's report on them. */
  runs: readonly { predictions: string; report: string }[];
  out: string;
  folds: number;
  groupSize: number;
  /** Replace tables that are there. */
  force?: boolean;
}

export interface ImportReport {
  tasks: number;
  candidates: number;
  resolved: number;
  groups: number;
  /** What was left out, and why. */
  notes: string[];
}

interface CandidateRow {
  id: string;
  task: string;
  system: string;
  patch: string;
  resolved: boolean;
  traceback?: string;
}

const TABLES = ['tasks', 'candidates', 'groups'] as const;

/** Writes the tables of labelled data. Nothing is written unless every file could be read. */
export async function importSweBench(request: SweBenchImport): Promise<ImportReport> {
  const { out, runs, groupSize } = request;
  const taken = TABLES.map((name) => join(out, `${name}.jsonl`)).find(existsSync);
  if (taken && !request.force) throw new InputError(`${taken} exists. Choose another folder, or give --force.`);
  const tasks = new Map<string, Task>();
  // SWE-bench's sets overlap.
  for (const file of request.tasks) for (const task of await readSweBenchTasks(file)) tasks.set(task.id, task);

  const notes: string[] = [];
  const byTask = new Map([...tasks.keys()].map((id) => [id, new Array<CandidateRow>()]));
  for (const run of runs) await addRun(run, byTask, notes);
  const candidates = [...byTask.values()].flat();
  const groups = [...byTask].flatMap(([task, rows]) => {
    const ids = shuffled(rows, ({ id }) => id, task).map(({ id }) => id);
    const count = Math.ceil(ids.length / groupSize);
    const members = Array.from({ length: count }, (_, at) => ids.slice(at * groupSize, (at + 1) * groupSize));
    return members.filter(({ length }) => length > 1).map((group) => ({ task, pool: 'all', candidates: group }));
  });
  const tables = { tasks: withFolds([...tasks.values()], request.folds), candidates, groups };
  for (const name of TABLES) await writeJsonLines(join(out, `${name}.jsonl`), tables[name]);
  const resolved = candidates.filter((row) => row.resolved).length;
  return { tasks: tasks.size, candidates: candidates.length, resolved, groups: groups.length, notes };
}

async function addRun(
  run: SweBenchImport['runs'][number],
  byTask: ReadonlyMap<string, CandidateRow[]>,
  notes: string[],
): Promise<void> {
  const predictions = (await readJsonRecords(run.predictions)).flatMap(({ value }) => predictionsIn(value));
  if (predictions.length === 0) throw new InputError(`${run.predictions} holds no prediction with a "model_patch".`);
  const verdictOn = await readVerdicts(run.report);
  // The harness, too, tests only the last prediction for an instance.
  const latest = new Map(predictions.map((prediction) => [prediction.instanceId ?? '', prediction]));
  const leftOut = new Map([['that a later one replaces', predictions.length - latest.size]]);
  for (const [task, { model: system = basename(run.predictions), patch }] of latest) {
    const [rows, verdict] = [byTask.get(task), verdictOn(task)];
    if (rows && verdict && patch.trim())
      rows.push({ id: `${task}/${rows.length + 1}`, task, system, patch, ...verdict });
    else {
      const why = rows ? (patch.trim() ? `with no verdict in ${run.report}` : 'with no patch') : 'for no known task';
      leftOut.set(why, (leftOut.get(why) ?? 0) + 1);
    }
  }
  for (const [why, count] of leftOut)
    if (count > 0) notes.push(`${run.predictions}: left out ${plural(count, 'prediction')} ${why}.`);
}

/** A repository stays in one fold. The largest goes first, each to the fold that is smallest so far. */
function withFolds(tasks: readonly Task[], count: number): (Task & { fold?: number })[] {
  const sizes = new Map<string | undefined, number>();
  for (const { repo } of tasks) sizes.set(repo, (sizes.get(repo) ?? 0) + 1);
  const totals = new Array<number>(count).fill(0);
  const folds = new Map<string | undefined, number>();
  for (const [repo, size] of [...sizes].sort((a, b) => b[1] - a[1])) {
    const fold = totals.indexOf(Math.min(...totals));
    folds.set(repo, fold);
    totals[fold] = (totals[fold] ?? 0) + size;
  }
  return tasks.map((task) => ({ ...task, fold: folds.get(task.repo) }));
}
