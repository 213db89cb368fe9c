import { rmSync } from 'node:fs';
import { chmod, lstat, mkdtemp, readdir, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../support/errors';
import { endProcessesUnder } from './processes';

const PREFIX = 'patchjury-trial-';
const EVERYTHING = { recursive: true, force: true, maxRetries: 3 };

/** Runs `work` with a folder that is removed however the trial ends. That of a killed trial goes at the next. */
export async function withTrialFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const parent = await realpath(tmpdir());
  await removeAbandoned(parent);
  const folder = await mkdtemp(join(parent, `${PREFIX}${process.pid}-`));
  const atForcedExit = (): void => {
    endProcessesUnder(folder);
    try {
      rmSync(folder, EVERYTHING);
    } catch {
      // The next trial removes the rest.
    }
  };
  process.once('exit', atForcedExit);
  try {
    return await work(folder);
  } finally {
    await removeFolder(folder).finally(() => process.off('exit', atForcedExit));
  }
}

/** Tests leave read-only folders behind, and so does Go's module cache. */
export async function removeFolder(folder: string): Promise<void> {
  try {
    await rm(folder, EVERYTHING);
  } catch {
    await makeWritable(folder);
    await rm(folder, EVERYTHING);
  }
}

async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700).catch(() => undefined);
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}

async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const owner = name.startsWith(PREFIX) ? /^(\d+)-\w{6}$/.exec(name.slice(PREFIX.length))?.[1] : undefined;
    if (!owner || !hasEnded(Number(owner))) continue;
    const folder = join(parent, name);
    const stats = await lstat(folder).catch(() => undefined);
    if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) continue;
    endProcessesUnder(folder);
    // What cannot be removed is no reason to refuse this trial.
    await removeFolder(folder).catch(() => undefined);
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
