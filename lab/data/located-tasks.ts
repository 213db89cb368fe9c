import { statSync } from 'node:fs';
import * as z from 'zod/mini';
import { InputError } from '../../core/support/errors';
import { readRecords } from '../../core/support/json-lines';
import { tableIn } from './labelled-data';

const taskRow = z.object({
  id: z.string(),
  dataset: z.nullish(z.string()),
  repo: z.nullish(z.string()),
  language: z.nullish(z.string()),
  fold: z.nullish(z.int()),
  base_commit: z.nullish(z.string()),
  issue: z.nullish(z.string()),
  gold_patch: z.nullish(z.string()),
  gold_files: z.nullish(z.array(z.string())),
  gold_functions: z.nullish(z.array(z.string())),
  lite: z.nullish(z.boolean()),
});

/** An issue, the commit that it was filed against, and where it was fixed. */
export interface LocatedTask {
  id: string;
  dataset: string;
  repo: string;
  language: string;
  fold?: number;
  base_commit: string;
  issue: string;
  gold_patch?: string;
  gold_files?: string[];
  /** As `path:Class.method` or `path:function`. */
  gold_functions?: string[];
  lite: boolean;
}

/**
 * Reads the tasks that have gold, from a JSON Lines file or a folder with the table `tasks`.
 * Where any task lists `gold_files`, those that do are the ones meant for localization. Otherwise a `gold_patch` will do.
 */
export async function readLocatedTasks(path: string): Promise<LocatedTask[]> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const rows = await readRecords(isFolder ? tableIn(path, 'tasks') : path, taskRow);
  const listsFiles = rows.some((row) => row.gold_files?.length);
  const tasks = rows
    .filter((row) => (listsFiles ? row.gold_files?.length : row.gold_patch))
    .map((row): LocatedTask => {
      const required = (field: 'repo' | 'base_commit' | 'issue'): string => {
        const value = row[field];
        if (typeof value !== 'string') throw new InputError(`${path}: the task "${row.id}" has no "${field}"`);
        return value;
      };
      return {
        id: row.id,
        dataset: row.dataset ?? 'unknown',
        repo: required('repo'),
        language: row.language ?? 'unknown',
        fold: row.fold ?? undefined,
        base_commit: required('base_commit'),
        issue: required('issue'),
        gold_patch: row.gold_patch ?? undefined,
        gold_files: listsFiles ? (row.gold_files ?? undefined) : undefined,
        gold_functions: row.gold_functions ?? undefined,
        lite: row.lite ?? false,
      };
    });
  if (tasks.length === 0) throw new InputError(`${path} holds no task with "gold_files" or "gold_patch"`);
  return tasks;
}
