import { access, constants, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, InputError, messageOf } from '../support/errors';
import { encodeExactly } from '../support/text';

/** Fails now, before any tokens are spent, if nothing could be written later. */
export async function makePatchFolder(path: string): Promise<void> {
  try {
    await mkdir(path, { recursive: true });
    await access(path, constants.W_OK);
  } catch (error) {
    const cause = codeOf(error) === 'EEXIST' ? 'it is a file' : messageOf(error);
    throw new InputError(`--out "${path}" is not a folder that can be written to: ${cause}`);
  }
}

/** Resolves to the new file. Nothing that is in the folder is ever replaced. */
export async function addPatch(folder: string, id: string, patch: string): Promise<string> {
  for (let copy = 1; ; copy++) {
    const file = join(folder, `${id}${copy > 1 ? `-${copy}` : ''}.patch`);
    try {
      await writeFile(file, encodeExactly(patch), { flag: 'wx' });
      return file;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}
