import { randomUUID } from 'node:crypto';
import { mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from './errors';
import { isRunning } from './running';

const HELD_OPEN = ['EPERM', 'EBUSY', 'EACCES'];
const PAUSES_MS = [10, 20, 50, 100, 200, 400, 800, 1600, 3200];

/** On Windows a rename fails while a virus scanner, an indexer or an editor has the file open, which soon passes. */
export async function renamePatiently(from: Buffer | string, to: Buffer | string): Promise<void> {
  for (const pause of process.platform === 'win32' ? PAUSES_MS : []) {
    try {
      await rename(from, to);
      return;
    } catch (error) {
      if (!HELD_OPEN.includes(codeOf(error) ?? '')) throw error;
      await sleep(pause);
    }
  }
  await rename(from, to);
}

/** After a crash at any moment, the file holds either all of its old content or all of the new. */
export async function writeAtomically(path: string, content: Buffer | string): Promise<void> {
  const temporary = `${path}.${process.pid}.${randomUUID()}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeDurably(temporary, content, 0o600);
    await renamePatiently(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

/** Whether a file is a write of `writeAtomically` that a killed process left unfinished. */
export function isAbandonedDraft(name: string): boolean {
  const owner = /\.(\d+)\.[\da-f-]{36}\.tmp$/.exec(name)?.[1];
  return owner !== undefined && !isRunning(Number(owner));
}

/** Creates a file that must not exist yet, and returns once it is on the disk. */
export async function writeDurably(path: Buffer | string, content: Buffer | string, mode: number): Promise<void> {
  const file = await open(path, 'wx', mode);
  try {
    await file.writeFile(content);
    await file.sync();
  } finally {
    await file.close();
  }
}
