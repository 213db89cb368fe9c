import { askGit } from '../../core/repo/git';
import type { FoundCommit, RepositoriesFolder } from '../../core/repo/repositories-folder';
import type { Control } from '../../core/support/progress';
import type { LocatedTask } from './located-tasks';

export type PlacedTask = FoundCommit & { task: LocatedTask; time: number };

export interface SkippedTask {
  id: string;
  reason: string;
}

/** By repository and then by date, so that each commit's index is a small change to the one before. */
export async function placeTasks(
  tasks: readonly LocatedTask[],
  repositories: RepositoriesFolder,
  control: Control,
): Promise<{ placed: PlacedTask[]; skipped: SkippedTask[] }> {
  const placed: PlacedTask[] = [];
  const skipped: SkippedTask[] = [];
  for (const task of tasks) {
    control.signal?.throwIfAborted();
    control.onProgress?.(`Finding the commit of ${task.id}`);
    const found = await repositories.find(task.repo, task.base_commit);
    if (typeof found === 'string') {
      skipped.push({ id: task.id, reason: found });
      continue;
    }
    const time = await askGit(found.repository.root, ['rev-list', '--timestamp', '--max-count=1', found.commit]);
    placed.push({ ...found, task, time: parseInt(time ?? '0') });
  }
  return { placed: placed.sort((a, b) => a.task.repo.localeCompare(b.task.repo) || a.time - b.time), skipped };
}
