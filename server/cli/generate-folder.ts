import { access, constants, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, encodeExactly, InputError, messageOf } from '../../core';

/** The folder of `--out`. Nothing that is in it is ever replaced. */
export class PatchFolder {
  private constructor(private readonly path: string) {}

  /** Fails now, before any tokens are spent, if nothing could be written later. */
  static async open(path: string): Promise<PatchFolder> {
    try {
      await mkdir(path, { recursive: true });
      await access(path, constants.W_OK);
    } catch (error) {
      const cause = codeOf(error) === 'EEXIST' ? 'it is a file' : messageOf(error);
      throw new InputError(`--out "${path}" is not a folder that can be written to: ${cause}`);
    }
    return new PatchFolder(path);
  }

  async add(id: string, patch: string): Promise<string> {
    for (let copy = 1; ; copy++) {
      const file = join(this.path, `${id}${copy > 1 ? `-${copy}` : ''}.patch`);
      try {
        await writeFile(file, encodeExactly(patch), { flag: 'wx' });
        return file;
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw error;
      }
    }
  }
}
