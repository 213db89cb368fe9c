import { readdir, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cachePath } from '../support/cache-folder';
import { sha256 } from '../support/hash';

/** Raise this when terms, words or symbols are made differently. The index is then built anew. */
const FORMAT = 1;
const UNUSED_MS = 60 * 24 * 3600_000;

/**
 * Where the index of a git directory or a plain folder is kept. Its records are filed under git's ids of the files'
 * contents, so all worktrees and commits share them. It holds hashes and names, and no copy of the code.
 */
export function indexFolderOf(home: string): string {
  return cachePath('index', `${sha256(home).slice(0, 16)}-${FORMAT}`);
}

/** Marks an index as used. Those of repositories that have gone would otherwise stay for ever. */
export async function removeUnusedBeside(folder: string): Promise<void> {
  await utimes(folder, new Date(), new Date()).catch(() => undefined);
  for (const name of await readdir(dirname(folder))) {
    const other = join(dirname(folder), name);
    if (/^[0-9a-f]{16}-\d+$/.test(name) && Date.now() - (await stat(other)).mtimeMs > UNUSED_MS) {
      await rm(other, { recursive: true, force: true });
    }
  }
}
