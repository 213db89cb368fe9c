import { chmod, lstat, mkdtemp, readdir, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRunning } from './running';

export const EVERYTHING = { recursive: true, force: true, maxRetries: 3 };
const OWNED = /^patchjury-(trial|terminal|scratch)-(\d+)-\w{6}$/;

type Kind = 'trial' | 'terminal' | 'scratch';

/** A temporary folder that only this user can read. It is named for this process, so that a kill leaves it findable. */
export async function makeOwnedFolder(kind: Kind, parent = tmpdir()): Promise<string> {
  return mkdtemp(join(await realpath(parent), `patchjury-${kind}-${process.pid}-`));
}

/** This user's temporary folders whose process has ended. */
export async function abandonedFolders(kind?: Kind, within = tmpdir()): Promise<string[]> {
  const parent = await realpath(within);
  const folders: string[] = [];
  for (const name of await readdir(parent)) {
    const [, ownKind, owner] = OWNED.exec(name) ?? [];
    if (!owner || (kind && kind !== ownKind) || isRunning(Number(owner))) continue;
    const stats = await lstat(join(parent, name)).catch(() => undefined);
    if (stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid)) folders.push(join(parent, name));
  }
  return folders;
}

/** Runs `work` with an empty folder that is removed afterwards, however the work ends. */
export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await makeOwnedFolder('scratch');
  try {
    return await work(folder);
  } finally {
    await removeFolder(folder);
  }
}

/** Tests leave read-only folders behind, and so does Go's module cache. */
export async function removeFolder(folder: string | Buffer): Promise<void> {
  try {
    await rm(folder, EVERYTHING);
  } catch {
    // A link could lead to the user's own folders.
    if ((await lstat(folder)).isDirectory()) await makeWritable(folder.toString());
    await rm(folder, EVERYTHING);
  }
}

async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700).catch(() => undefined);
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}
