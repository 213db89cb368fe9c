import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, unlessMissing } from '../support/errors';
import { Repository } from './repository';

export interface FoundCommit {
  repository: Repository;
  commit: string;
}

/** Repositories that lie under one folder as `owner/name`, bare or not. They are only read. */
export class RepositoriesFolder {
  private readonly repositories = new Map<string, Promise<Repository | undefined>>();

  private constructor(private readonly root: string) {}

  static async open(root: string): Promise<RepositoriesFolder> {
    if (!(await unlessMissing(stat(root)))?.isDirectory()) throw new InputError(`${root} is not a folder.`);
    return new RepositoriesFolder(root);
  }

  /** The commit, or why there is none. */
  async find(name: string, revision: string | null | undefined): Promise<FoundCommit | string> {
    if (!/^[\w.-]+\/[\w.-]+$/.test(name) || /(^|\/)\.\.?(\/|$)/.test(name)) {
      throw new InputError(`"repo" must be owner/name, not "${name}"`);
    }
    const folder = join(this.root, name);
    const opening = this.repositories.get(name) ?? Repository.at(folder);
    this.repositories.set(name, opening);
    const repository = await opening;
    if (!repository) return `there is no repository at ${folder}`;
    if (!revision) return 'the row has no base_commit';
    const commit = await repository.commitOf(revision);
    return commit ? { repository, commit } : `${name} has no commit ${revision}`;
  }
}
