import { spawnSync } from 'node:child_process';

/** Milliseconds, by what was timed. */
export type Timings = Record<string, number[]>;

export async function time(timings: Timings, title: string, work: () => unknown) {
  const start = performance.now();
  await work();
  (timings[title] ??= []).push(performance.now() - start);
}

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Peak memory comes from GNU time. */
export function runNode(args: string[], input?: string, env = {}) {
  const { status, stdout, stderr } = spawnSync('/usr/bin/time', ['-f', '%M', process.execPath, ...args], {
    input,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
  });
  if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return { stdout, megabytes: Math.round(Number(stderr.trim().split('\n').at(-1)) / 1024) };
}
