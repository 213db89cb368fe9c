import { existsSync } from 'node:fs';
import { lstat, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { SUBMODULE, SYMLINK } from '../patch/model';
import { ancestorsOf } from '../patch/safe-path';
import type { Tree, TreeEntry } from '../patch/tree';
import { describeFileError, InputError, unlessMissing } from '../support/errors';
import { encodeExactly } from '../support/text';
import { askGit } from './git';

/** A path on disk as bytes, since names need not be UTF-8. */
export function diskPath(root: string, path: string): Buffer {
  return encodeExactly(join(root, path));
}

/** The files on disk, as they are at the time of each read. */
export class WorkingTree implements Tree {
  constructor(private readonly root: string) {}

  async read(paths: readonly string[]): Promise<ReadonlyMap<string, TreeEntry>> {
    const seen = new Map<string, TreeEntry | undefined>();
    const entries = new Map<string, TreeEntry>();
    for (const path of paths) {
      for (const step of [...ancestorsOf(path), path]) {
        if (!seen.has(step)) seen.set(step, await this.entryAt(step));
        const entry = seen.get(step);
        if (entry && step === path) entries.set(path, entry);
        // Whatever lies behind a link or inside another repository is not ours to read.
        if (entry?.mode !== 'directory') break;
      }
    }
    return entries;
  }

  /** A checked-out submodule reads as a folder, as it does for `git apply`. Any other repository stays closed. */
  private async isOwnSubmodule(path: string): Promise<boolean> {
    const outer = ancestorsOf(path).findLast((folder) => existsSync(join(this.root, folder, '.git')));
    const name = outer === undefined ? path : path.slice(outer.length + 1);
    const row = await askGit(join(this.root, outer ?? ''), ['ls-files', '-z', '--stage', '--', name]);
    return !!row?.startsWith(SUBMODULE) && row.endsWith(`\t${name}\0`) && existsSync(join(this.root, '.gitmodules'));
  }

  private async entryAt(path: string): Promise<TreeEntry | undefined> {
    const location = diskPath(this.root, path);
    try {
      const stats = await unlessMissing(lstat(location));
      if (!stats) return undefined;
      if (stats.isSymbolicLink()) return { mode: SYMLINK, content: await readlink(location, 'buffer') };
      if (stats.isDirectory()) {
        const isRepository = await unlessMissing(lstat(diskPath(this.root, `${path}/.git`)));
        return { mode: isRepository && !(await this.isOwnSubmodule(path)) ? 'submodule' : 'directory' };
      }
      if (!stats.isFile()) throw new InputError(`${path} is not a regular file`);
      const permissions = stats.mode & 0o777;
      return { mode: permissions & 0o100 ? '100755' : '100644', content: await readFile(location), permissions };
    } catch (error) {
      throw describeFileError(error, path);
    }
  }
}
