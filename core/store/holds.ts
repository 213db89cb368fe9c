import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessMissing } from '../support/errors';
import { isRunning } from '../support/running';

// A sweep that was suspended must not stop writers for good. It gives up well before they stop waiting for it.
const SWEEP_MS = { works: 10_000, awaited: 20_000 };
const PIN_MS = 24 * 60 * 60 * 1000;

/**
 * Keeps a sweep from removing what another process is about to refer to. A writer pins a blob and then waits for
 * sweeps; a sweep leaves its claim and then reads the pins. So whichever comes second sees the other.
 * Both are empty files named by process and time, and those of a killed process count for nothing.
 */
export class Holds {
  private readonly pins: string;
  private readonly sweeps: string;

  constructor(folder: string) {
    [this.pins, this.sweeps] = [join(folder, 'pins'), join(folder, 'sweeps')];
  }

  async pin(hash: string): Promise<void> {
    await leave(this.pins, hash);
    await this.waitForSweeps();
  }

  /** Once a record names a blob, this process need not hold it. */
  async unpinNamedIn(record: string): Promise<void> {
    for (const { pid, label, path } of await marksIn(this.pins)) {
      if (pid === process.pid && record.includes(label)) await rm(path, { force: true });
    }
  }

  /** Comes before each change to a record, so that a sweep cannot miss one that moves while it reads. */
  async waitForSweeps(): Promise<void> {
    while ((await standingIn(this.sweeps, SWEEP_MS.awaited)).length > 0) await sleep(20);
  }

  /** `work` may remove something only if it is not pinned, and while `isInTime` holds. It must write no record. */
  async sweep<T>(work: (pinned: ReadonlySet<string>, isInTime: () => boolean) => Promise<T>): Promise<T> {
    const deadline = Date.now() + SWEEP_MS.works;
    const claim = await leave(this.sweeps, randomUUID());
    try {
      return await work(new Set(await standingIn(this.pins, PIN_MS)), () => Date.now() < deadline);
    } finally {
      await rm(claim, { force: true });
    }
  }
}

async function leave(folder: string, label: string): Promise<string> {
  const path = join(folder, `${process.pid}.${Date.now()}.${label}`);
  await mkdir(folder, { recursive: true });
  await writeFile(path, '');
  return path;
}

async function marksIn(folder: string): Promise<{ pid: number; time: number; label: string; path: string }[]> {
  return ((await unlessMissing(readdir(folder))) ?? []).flatMap((name) => {
    const [, pid, time, label] = /^(\d+)\.(\d+)\.([\w-]+)$/.exec(name) ?? [];
    return label ? { pid: Number(pid), time: Number(time), label, path: join(folder, name) } : [];
  });
}

/** The labels of the marks that still count. The others are cleared. */
async function standingIn(folder: string, lifetime: number): Promise<string[]> {
  const labels: string[] = [];
  for (const { pid, time, label, path } of await marksIn(folder)) {
    if (isRunning(pid) && Math.abs(Date.now() - time) < lifetime) labels.push(label);
    else await rm(path, { force: true });
  }
  return labels;
}
