import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from '../support/running';

const PATIENCE_MS = 15_000;

/**
 * Runs `work` while no other process does under the same folder.
 * Each contender leaves a claim named by its process and goes ahead only if it then sees no other, so a killed
 * holder's claim can be cleared at once, with no race over who clears it.
 */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const claim = `${process.pid}.${randomUUID()}`;
  const deadline = Date.now() + PATIENCE_MS;
  await mkdir(folder, { recursive: true });
  for (;;) {
    await writeFile(join(folder, claim), '');
    let holder: string | undefined;
    try {
      for (const other of await readdir(folder)) {
        if (other === claim) continue;
        if (isRunning(parseInt(other, 10))) holder = other;
        else await rm(join(folder, other), { force: true });
      }
      if (holder === undefined) return await work();
    } finally {
      await rm(join(folder, claim), { force: true });
    }
    if (Date.now() > deadline) {
      throw new Error(`Process ${parseInt(holder, 10)} holds ${folder}. If that is not Patchjury, delete the folder.`);
    }
    await sleep(10 + Math.random() * 40);
  }
}
