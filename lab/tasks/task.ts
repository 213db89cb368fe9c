import * as z from 'zod/mini';
import { applyPatch } from '../../core/patch/apply';
import { PatchError } from '../../core/patch/model';
import { readPatch } from '../../core/patch/read';
import type { FileChange, Tree } from '../../core/patch/tree';
import { baseOf, type Base } from '../../core/evidence/examine';
import { RepositoriesFolder, type FoundCommit } from '../../core/repo/repositories-folder';
import { Repository } from '../../core/repo/repository';
import { InputError } from '../../core/support/errors';
import { checkIssueSize } from '../../core/support/limits';
import { optional } from '../../core/support/schema';

/** A row of the tasks table. It never supplies a command. */
export const taskSchema = z.object({
  id: z.pipe(z.union([z.string(), z.number()]), z.transform(String)),
  issue: z.string(),
  repo: optional(z.string()),
  base_commit: optional(z.string()),
  gold_patch: optional(z.string()),
  test_patch: optional(z.string()),
  fail_to_pass: optional(z.array(z.string())),
  pass_to_pass: optional(z.array(z.string())),
});
export type Task = z.infer<typeof taskSchema>;

export type TaskPlace = FoundCommit & { base: Base };

export interface TaskFolders {
  /** Holds the repository of each task as `owner/name`. */
  repos?: string;
  /** The repository of all tasks, or with `repos` of those that name none. */
  repo?: string;
}

/** Finds the commit that a task starts from. */
export class TaskPlaces {
  private constructor(
    private readonly folder?: RepositoriesFolder,
    private readonly single?: Repository,
  ) {}

  static async open({ repos, repo }: TaskFolders): Promise<TaskPlaces> {
    const single = repo === undefined ? undefined : await Repository.find(repo);
    if (repo !== undefined && !single) throw new InputError(`${repo} is in no git repository.`);
    return new TaskPlaces(repos === undefined ? undefined : await RepositoriesFolder.open(repos), single);
  }

  get isEmpty(): boolean {
    return !this.folder && !this.single;
  }

  /** Undefined if no repository was given for it, so that only the text of patches can be judged. */
  async find(task: Task): Promise<TaskPlace | undefined> {
    checkIssueSize(task.issue);
    const found = await this.commitOf(task);
    if (typeof found === 'string') throw new InputError(`The task ${task.id} cannot be placed: ${found}.`);
    if (!found) return undefined;
    return { ...found, base: baseOf(found) };
  }

  async require(task: Task): Promise<TaskPlace> {
    const place = await this.find(task);
    if (place) return place;
    throw new InputError(`The task ${task.id} needs its repository. Give ${task.repo ? '--repos' : '--repo'}.`);
  }

  private async commitOf({ repo, base_commit }: Task): Promise<FoundCommit | string | undefined> {
    const { folder, single: repository } = this;
    if (folder && repo) return folder.find(repo, base_commit);
    const commit = await repository?.commitOf(base_commit ?? 'HEAD');
    return (
      repository && (commit ? { repository, commit } : `${repository.root} has no commit ${base_commit ?? 'HEAD'}`)
    );
  }
}

/** What one of a task's own patches does to a tree. `field` names it in the error. */
export async function changesOf(field: string, text: string | undefined, tree: Tree): Promise<FileChange[]> {
  try {
    return text?.trim() ? (await applyPatch(readPatch(text), tree)).changes : [];
  } catch (error) {
    throw error instanceof PatchError ? new InputError(`its ${field} cannot be applied: ${error.message}`) : error;
  }
}
