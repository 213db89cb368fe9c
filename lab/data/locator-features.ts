import { mkdir, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LocateEngine } from '../../core/locate/engine';
import { examineFiles } from '../../core/locate/evidence/files';
import { examineFunctions } from '../../core/locate/evidence/functions';
import {
  columnsOf,
  FILE_LAYOUT,
  FUNCTION_LAYOUT,
  HISTORY_SIGNALS,
  LOCATOR_FEATURE_VERSION,
} from '../../core/locate/features';
import { goldLocations } from '../../core/locate/gold';
import type { Location } from '../../core/locate/localization';
import { fileFeatures, functionFeatures } from '../../core/locate/ranking';
import { RepositoriesFolder } from '../../core/repo/repositories-folder';
import { InputError } from '../../core/support/errors';
import type { Control } from '../../core/support/progress';
import type { LocatedTask } from './located-tasks';
import { placeTasks, type PlacedTask, type SkippedTask } from './placed-tasks';

const MOST_GOLD_FILES_PARSED = 4;

/** Rivals for one question, and which of them the fix changed. */
interface List {
  level: 'files' | 'functions';
  labels: boolean[];
  /** Counts the right answers that are not among the rivals, too. */
  goldCount: number;
  features: Float32Array;
}

/**
 * Writes what the localizer's training reads: `features.f32` with each list's rows back to back, and `manifest.json`.
 */
export async function exportLocatorFeatures(
  tasks: readonly LocatedTask[],
  repositories: string,
  folder: string,
  control: Control,
): Promise<SkippedTask[]> {
  const { placed, skipped } = await placeTasks(tasks, await RepositoriesFolder.open(repositories), control);
  await mkdir(folder, { recursive: true });
  const rows = await open(join(folder, 'features.f32'), 'w');
  const engine = new LocateEngine();
  const lists: unknown[] = [];
  try {
    for (const [done, entry] of placed.entries()) {
      const { task } = entry;
      control.onProgress?.(`Features of issue ${done + 1} of ${placed.length}`);
      try {
        for (const { features, ...list } of await listsOf(entry, engine, control)) {
          await rows.appendFile(new Uint8Array(features.buffer));
          lists.push({ id: task.id, repo: task.repo, fold: task.fold ?? null, ...list });
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        skipped.push({ id: task.id, reason: error.message });
      }
    }
  } finally {
    await rows.close();
    await engine.close();
  }
  const columns = { files: columnsOf(FILE_LAYOUT), functions: columnsOf(FUNCTION_LAYOUT) };
  const manifest = { featureVersion: LOCATOR_FEATURE_VERSION, columns, fromHistory: HISTORY_SIGNALS, lists };
  await writeFile(join(folder, 'manifest.json'), JSON.stringify(manifest));
  return skipped;
}

async function listsOf(
  { task, repository, commit }: PlacedTask,
  engine: LocateEngine,
  { signal }: Control,
): Promise<List[]> {
  const { survey, index } = await engine.survey(repository.root, { issue: task.issue, base: commit }, { signal });
  const { evidence, context } = await examineFiles(survey);
  const gold = await goldLocations(task.gold_patch ?? '', repository.treeAt(commit), engine.syntax).catch(
    (error: unknown): Location[] => {
      if (error instanceof InputError) return [];
      throw error;
    },
  );
  const goldFiles = new Set(task.gold_files ?? gold.map(({ file }) => file));
  const code = evidence.filter(({ isCode }) => isCode);
  const labels = code.map(({ file }) => goldFiles.has(file.facts.path));
  const lists: List[] = [{ level: 'files', labels, goldCount: goldFiles.size, features: fileFeatures(code) }];

  for (const file of code.filter((_, at) => labels[at]).slice(0, MOST_GOLD_FILES_PARSED)) {
    const inside = gold.filter((location) => location.file === file.file.facts.path);
    const units = examineFunctions(file, (await index.symbols(file.file, file.reading.bytes)) ?? [], context);
    if (units.length === 0 || inside.length === 0) continue;
    lists.push({
      level: 'functions',
      labels: units.map(({ symbol }) =>
        inside.some((one) => one.class_name === symbol.class_name && one.function_name === symbol.function_name),
      ),
      goldCount: inside.filter((one) => one.class_name ?? one.function_name).length,
      features: functionFeatures(units),
    });
  }
  await index.save();
  return lists;
}
