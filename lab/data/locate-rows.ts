import * as z from 'zod/mini';
import { RepositoriesFolder } from '../../core/repo/repositories-folder';
import { InputError } from '../../core/support/errors';
import { parseWith } from '../../core/support/schema';
import type { Control } from '../../core/support/progress';
import type { Locate } from '../../core/engine';
import type { Localization, LocateRequest } from '../../core/locate/localization';

const batchRow = z.object({
  issue: z.string(),
  repo: z.nullish(z.string()),
  base_commit: z.nullish(z.string()),
});

/** Without `repos`, rows that name no repository are looked up in `folder`. */
export type LocateRows = Omit<LocateRequest, 'issue'> & { repos?: string; folder: string };
/** Throws an `InputError` for a bad row. */
export type RowLocator = (value: unknown, where: string) => Promise<Localization>;

export async function rowLocator(locate: Locate, rows: LocateRows, control: Control): Promise<RowLocator> {
  const { repos, folder, ...shared } = rows;
  const repositories = repos === undefined ? undefined : await RepositoriesFolder.open(repos);
  return async (value, where) => {
    const { issue, repo, base_commit } = parseWith(batchRow, value, where);
    if (!repositories && !repo) return locate(folder, { ...shared, issue, base: base_commit ?? undefined }, control);
    if (!repositories) throw new InputError(`${where}: the row names a repository, which needs --repos`);
    const found = repo ? await repositories.find(repo, base_commit) : 'the row has no repo';
    if (typeof found === 'string') throw new InputError(`${where}: ${found}`);
    return locate(found.repository.root, { ...shared, issue, base: found.commit }, control);
  };
}
