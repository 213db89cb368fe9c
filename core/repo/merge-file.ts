import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withScratchFolder } from '../support/scratch';
import { git, GitError } from './git';

/** Git's three-way merge of file contents. Undefined where the two sides conflict or are binary. */
export function mergeContents(ours: Buffer, base: Buffer, theirs: Buffer): Promise<Buffer | undefined> {
  return withScratchFolder(async (scratch) => {
    const sides = Object.entries({ ours, base, theirs });
    await Promise.all(sides.map(([name, content]) => writeFile(join(scratch, name), content)));
    try {
      return await git(scratch, ['merge-file', '--stdout', '--quiet', ...sides.map(([name]) => name)]);
    } catch (error) {
      if (error instanceof GitError) return undefined;
      throw error;
    }
  });
}
