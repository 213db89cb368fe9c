import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { PROJECT, type Folder } from './folder';

/** Kills concurrent writers, each shortly after it has claimed the log's lock. Returns the ids that they acknowledged. */
export async function killWriters(scratch: Folder, repo: Folder, id: string, plan: { writers: number; kills: number }) {
  const outfile = scratch.path('writer.cjs');
  const entryPoints = [join(PROJECT, 'test/support/decision-writer.ts')];
  buildSync({
    entryPoints,
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    logLevel: 'error',
  });
  const acknowledged: string[] = [];
  const logSize = () => statSync(repo.path('.git/patchjury/decisions/log.jsonl')).size;
  let left = plan.kills;
  const lane = async () => {
    while (left-- > 0) {
      const child = spawn(process.execPath, [outfile, repo.root, id], { stdio: ['ignore', 'pipe', 'inherit'] });
      const closed = once(child, 'close');
      let output = '';
      child.stdout.on('data', (data) => (output += data));
      const isWriting = () =>
        output !== '' &&
        readdirSync(repo.path('.git/patchjury/locks/decisions')).some((claim) => claim.startsWith(`${child.pid}.`));
      while (child.exitCode === null && !isWriting()) await sleep(1);
      if (child.exitCode !== null) throw new Error('A writer failed.');
      // Half die among their patches, and half as soon as the log grows, which is before the record is acknowledged.
      const size = logSize();
      if (Math.random() < 0.5) await sleep(Math.random() * 8);
      else while (child.exitCode === null && logSize() === size) await sleep(1);
      child.kill('SIGKILL');
      await closed;
      acknowledged.push(...output.split('\n').slice(0, -1));
    }
  };
  await Promise.all(Array.from({ length: plan.writers }, lane));
  return acknowledged;
}
