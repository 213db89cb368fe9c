import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { decisionStore, logPath, withLogLock } from '../feedback/log';
import type { Repository } from '../repo/repository';
import { skillsFolderOf } from '../authors/skills/registry';
import type { Collection, Store } from '../store/store';
import { sweep, sweepBlobs } from '../store/sweep';
import { unlessMissing } from '../support/errors';

const DAY_MS = 24 * 60 * 60 * 1000;
/** Traces and generated candidates cost tokens, and are named by hand, trained on and distilled from. */
const KEPT_MS = 30 * DAY_MS;
/** A sweep reads the whole log of decisions, so beyond this size there is one a day. */
const LARGE_LOG = 4 * 2 ** 20;

// Only the times of these files matter.
const MARKS: Collection<null> = { name: 'pruning', format: 1, schema: z.null() };

/** Removes what nothing refers to. It never fails, as all that a failure costs is room. */
export async function prune(store: Store, repository: Repository | undefined): Promise<void> {
  const timeOf = async (mark: string): Promise<number | undefined> =>
    (await unlessMissing(stat(store.pathOf(MARKS, mark))))?.mtimeMs;
  try {
    if (repository?.isBare || !(await unlessMissing(stat(store.folder)))) return;
    const isLarge = ((await unlessMissing(stat(logPath(store))))?.size ?? 0) > LARGE_LOG;
    const isDue = Date.now() - ((await timeOf('daily')) ?? 0) > DAY_MS;
    if (isLarge && !isDue) return;
    // What was stored before there was any pruning gets its full time too.
    const began = await timeOf('began');
    if (began === undefined) await store.write(MARKS, 'began', null);
    const isOld = (time = Date.now()): boolean => Date.now() - time > KEPT_MS;
    const newest = await newestGenerated(store);
    await sweep(store, {
      // The newest keeps its id from being given to another candidate.
      mayGo: (id, modified) => id !== newest && isOld(began) && isOld(modified),
      outside: isOld(began) ? await skillFiles(repository) : [],
    });
    if (!isDue) return;
    await store.write(MARKS, 'daily', null);
    // Only a kill leaves these.
    await store.removeAbandonedDrafts();
    await withLogLock(store, () => sweepBlobs(decisionStore(store)));
  } catch {
    return;
  }
}

async function newestGenerated(store: Store): Promise<string> {
  const names = (await unlessMissing(readdir(join(store.folder, 'generated')))) ?? [];
  return `gen-${names.reduce((most, name) => Math.max(most, Number(/^gen-(\d+)\.json$/.exec(name)?.[1] ?? 0)), 0)}`;
}

/** Skills cite the traces that they were drawn from. */
export async function skillFiles(repository: Repository | undefined): Promise<string[]> {
  const paths: string[] = [];
  for (const { path } of (await repository?.worktrees()) ?? []) {
    const folder = skillsFolderOf(path);
    for (const entry of (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? [])
      if (entry.isFile()) paths.push(join(folder, entry.name));
  }
  return paths;
}
