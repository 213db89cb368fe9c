import { lstat, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { SYMLINK } from '../patch/model';
import { ancestorsOf } from '../patch/safe-path';
import type { Tree, TreeEntry } from '../patch/tree';
import { describeFileError, InputError, unlessMissing } from '../support/errors';
import { encodeExactly } from '../support/text';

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

  private async entryAt(path: string): Promise<TreeEntry | undefined> {
    const location = diskPath(this.root, path);
    try {
      const stats = await unlessMissing(lstat(location));
      if (!stats) return undefined;
      if (stats.isSymbolicLink()) return { mode: SYMLINK, content: await readlink(location, 'buffer') };
      if (stats.isDirectory()) {
        const isRepository = await unlessMissing(lstat(diskPath(this.root, `${path}/.git`)));
        return { mode: isRepository ? 'submodule' : 'directory' };
      }
      if (!stats.isFile()) throw new InputError(`${path} is not a regular file`);
      const permissions = stats.mode & 0o777;
      return { mode: permissions & 0o100 ? '100755' : '100644', content: await readFile(location), permissions };
    } catch (error) {
      throw describeFileError(error, path);
    }
  }
}
