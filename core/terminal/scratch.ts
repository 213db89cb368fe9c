import { rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { InputError, messageOf } from '../support/errors';
import { abandonedFolders, EVERYTHING, makeOwnedFolder } from '../support/scratch';

export interface Scratch {
  folder: string;
  remove(): Promise<void>;
}

/** A folder that only this user can read. It goes when the process exits, or after a kill, when the next is made. */
export async function makeScratch(): Promise<Scratch> {
  for (const left of await abandonedFolders('terminal').catch(() => []))
    await rm(left, EVERYTHING).catch(() => undefined);
  const folder = await makeOwnedFolder('terminal').catch((error: unknown) => {
    throw new InputError(`The terminal needs a temporary folder that it can write to: ${messageOf(error)}`);
  });
  if (open.size === 0) process.once('exit', removeOpen);
  open.add(folder);
  const remove = async (): Promise<void> => {
    await rm(folder, EVERYTHING).catch(() => undefined);
    open.delete(folder);
    if (open.size === 0) process.off('exit', removeOpen);
  };
  return { folder, remove };
}

const open = new Set<string>();

function removeOpen(): void {
  try {
    for (const folder of open) rmSync(folder, EVERYTHING);
  } catch {
    // The next terminal removes the rest.
  }
}
