import { rmSync } from 'node:fs';
import { lstat, mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRunning } from '../../store/lock';
import { InputError, messageOf } from '../../support/errors';

const PREFIX = 'patchjury-terminal-';
const EVERYTHING = { recursive: true, force: true, maxRetries: 3 };

export interface Scratch {
  folder: string;
  remove(): Promise<void>;
}

/** A folder that only this user can read. It goes when the process exits, or after a kill, when the next is made. */
export async function makeScratch(): Promise<Scratch> {
  await removeAbandoned().catch(() => undefined);
  const folder = await mkdtemp(join(tmpdir(), `${PREFIX}${process.pid}-`)).catch((error: unknown) => {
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

async function removeAbandoned(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const owner = name.startsWith(PREFIX) ? parseInt(name.slice(PREFIX.length)) : NaN;
    if (!(owner > 0) || isRunning(owner)) continue;
    const stats = await lstat(join(tmpdir(), name)).catch(() => undefined);
    const isOurs = stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
    if (isOurs) await rm(join(tmpdir(), name), EVERYTHING).catch(() => undefined);
  }
}
