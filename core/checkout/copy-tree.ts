import { constants, type Dirent, type Stats } from 'node:fs';
import {
  chmod,
  copyFile,
  lstat,
  mkdir,
  readdir,
  readFile,
  readlink,
  rm,
  stat,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { ancestorsOf } from '../patch/safe-path';
import { diskPath } from '../repo/working-tree';
import { codeOf, unlessMissing } from '../support/errors';
import { decodeExactly, encodeExactly } from '../support/text';
import { inParallel } from '../support/parallel';

export interface CopyOptions {
  signal?: AbortSignal;
  leaveOut?: (from: string, kind: Dirent | Stats) => boolean;
  /** The target for the copy of a symbolic link. By default, what the original says. */
  retarget?: (target: string, from: string, to: string) => string;
  /** Puts a file in place. By default, a copy, which costs no space on a file system that clones. */
  place?: (from: string, to: string) => Promise<void>;
}

const AT_ONCE = 16;
const LONGEST_SCRIPT = 64 * 1024;

export function cloneFile(from: string, to: string): Promise<void> {
  return copyFile(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
}

/** Copies a file. If it is a small text, as launchers with absolute paths in them are, it is rewritten on the way. */
export async function copyScript(from: string, to: string, rewrite: (text: string) => string): Promise<void> {
  const { size, mode } = await stat(from);
  const content = size <= LONGEST_SCRIPT ? await readFile(from) : undefined;
  if (!content || content.includes(0)) await cloneFile(from, to);
  else await writeFile(to, encodeExactly(rewrite(decodeExactly(content))), { mode, flag: 'wx' });
}

/** The way from `folder` to a path at or below it. Undefined for a path elsewhere. */
export function pathWithin(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  return isAbsolute(path) && !isAbsolute(way) && way.split(sep)[0] !== '..' ? way : undefined;
}

/** Whether this is a folder and no link. A test may have taken away our permissions on it, which are given back. */
export async function isOwnFolder(path: string | Buffer): Promise<boolean> {
  const stats = await unlessMissing(lstat(path));
  if (stats?.isDirectory() && (stats.mode & 0o700) !== 0o700) await chmod(path, stats.mode | 0o700);
  return stats?.isDirectory() ?? false;
}

/** Whether only real folders lie on the way from `root` to a path below it. */
export async function isReachable(root: string, path: string): Promise<boolean> {
  for (const step of ancestorsOf(path)) if (!(await isOwnFolder(diskPath(root, step)))) return false;
  return true;
}

/** Replaces whatever else is in the way, since a link there could lead out of the checkout. */
export async function makeFolder(path: string | Buffer): Promise<void> {
  if (await isOwnFolder(path)) return;
  await rm(path, { force: true });
  await mkdir(path, { recursive: true });
}

function unlessPresent(error: unknown): undefined {
  if (codeOf(error) !== 'EEXIST') throw error;
  return undefined;
}

/** Copies a file, link or folder, if it exists. Links are never followed, and files that are there already stay. */
export async function copyTree(from: string, to: string, options: CopyOptions = {}): Promise<void> {
  const { signal, leaveOut, retarget, place = cloneFile } = options;
  const kind = await unlessMissing(lstat(from));
  if (!kind) return;
  await mkdir(dirname(to), { recursive: true });

  type Item = { from: string; to: string; kind: Dirent | Stats };
  const copy = async (item: Item): Promise<Item[]> => {
    signal?.throwIfAborted();
    if (leaveOut?.(item.from, item.kind)) return [];
    if (item.kind.isDirectory()) {
      await makeFolder(item.to);
      const entries = await readdir(item.from, { withFileTypes: true });
      return entries.map((entry) => ({
        from: join(item.from, entry.name),
        to: join(item.to, entry.name),
        kind: entry,
      }));
    }
    if (item.kind.isFile()) await place(item.from, item.to);
    else if (item.kind.isSymbolicLink()) {
      const target = await readlink(item.from);
      // On Windows, only junctions can be made without privileges.
      const isJunction = process.platform === 'win32' && (await unlessMissing(stat(item.from)))?.isDirectory();
      await symlink(retarget?.(target, item.from, item.to) ?? target, item.to, isJunction ? 'junction' : undefined);
    }
    return [];
  };
  for (let level: Item[] = [{ from, to, kind }]; level.length > 0;) {
    level = (
      await inParallel(level, AT_ONCE, async (item) => (await unlessMissing(copy(item).catch(unlessPresent))) ?? [])
    ).flat();
  }
}
