import * as z from 'zod/mini';
import { RepositoriesFolder } from '../repo/repositories-folder';
import { InputError } from '../support/errors';
import { parseWith } from '../support/schema';
import type { LocateRequest } from './localization';

const batchRow = z.object({
  issue: z.string(),
  repo: z.nullish(z.string()),
  base_commit: z.nullish(z.string()),
});

/** Throws an `InputError` for a bad row. */
export type LocateRowReader = (value: unknown, where: string) => Promise<{ folder: string; request: LocateRequest }>;

/** Reads issues that come as data. Without a folder of repositories, rows that name none are looked up in `folder`. */
export async function locateRowReader(
  repositoriesFolder: string | undefined,
  folder: string,
): Promise<LocateRowReader> {
  const repositories = repositoriesFolder === undefined ? undefined : await RepositoriesFolder.open(repositoriesFolder);
  return async (value, where) => {
    const { issue, repo, base_commit } = parseWith(batchRow, value, where);
    if (!repositories && !repo) return { folder, request: { issue, base: base_commit ?? undefined } };
    if (!repositories) throw new InputError(`${where}: the row names a repository, which needs --repos`);
    const found = repo ? await repositories.find(repo, base_commit) : 'the row has no repo';
    if (typeof found === 'string') throw new InputError(`${where}: ${found}`);
    return { folder: found.repository.root, request: { issue, base: found.commit } };
  };
}
