import { mkdir, writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { sameState, type FileState } from '../patch/tree';
import { asCheckedOut, contentsOf, convertedPaths } from '../repo/checkout-form';
import type { Repository } from '../repo/repository';
import { diskPath } from '../repo/working-tree';

// Files under Git LFS can be large, and each batch is held in memory.
const AT_ONCE = 32;

/**
 * Gives a checkout its files as the user's own git would write them: through their filters, encodings and line
 * endings. The attributes are the base's, so that a candidate cannot pick a filter.
 */
export class ConvertedFiles {
  private all?: Promise<string[]>;

  constructor(
    private readonly repository: Repository,
    private readonly commit: string,
    /** False for another clone, whose configuration must not run anything. */
    private readonly isUsers: boolean,
  ) {}

  /** Writes over the files of a fresh checkout of the commit. */
  async writeInto(folder: string): Promise<void> {
    const paths = await this.paths();
    for (let start = 0; start < paths.length; start += AT_ONCE) {
      const stored = contentsOf(await this.repository.treeAt(this.commit).read(paths.slice(start, start + AT_ONCE)));
      for (const [path, content] of await asCheckedOut(this.repository, this.commit, stored, this.isUsers)) {
        await mkdir(diskPath(folder, posix.dirname(path)), { recursive: true });
        await writeFile(diskPath(folder, path), content);
      }
    }
  }

  /** `asOnDisk` gives the files that need no conversion, as they were read from a working tree. */
  async convert(
    files: ReadonlyMap<string, FileState | undefined>,
    asOnDisk?: (path: string) => Promise<FileState | undefined>,
  ): Promise<Map<string, FileState | undefined>> {
    const result = new Map(files);
    if ((await this.paths()).length === 0) return result;
    const stored = contentsOf(files);
    for (const path of asOnDisk ? stored.keys() : []) {
      if (sameState(files.get(path), await asOnDisk?.(path))) stored.delete(path);
    }
    for (const [path, content] of await asCheckedOut(this.repository, this.commit, stored, this.isUsers)) {
      const state = files.get(path);
      if (state) result.set(path, { ...state, content });
    }
    return result;
  }

  private paths(): Promise<string[]> {
    return (this.all ??= convertedPaths(this.repository, this.commit));
  }
}
