import { spawn, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import type { Readable } from 'node:stream';

/** For a command that is talked to while it runs. It has no time limit. */
export interface Talk {
  input: Readable;
  onOutput: (chunk: Buffer) => void;
  /** With it, standard error is kept out of `onOutput`. */
  onError?: (chunk: Buffer) => void;
  /** Ends it, without that being a cancel. */
  stop: AbortSignal;
}

export interface ShellOptions {
  folder: string;
  env: NodeJS.ProcessEnv;
  /** Marks the command's processes, which are all ended with it. The folder by default. */
  mark?: string;
  wrapper?: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
  talk?: Talk;
}

export interface ShellResult {
  /** Absent if the time limit ended the command. */
  exitCode?: number;
  /** Standard output and error, as they came. */
  output: string;
  truncated: boolean;
  /** Which option would help, if the command failed and the sandbox seems to be why. */
  advice?: string[];
}

/** Every process of a trial inherits this variable, which is how those that leave their group are found. */
export const CHECKOUT_VARIABLE = 'PATCHJURY_CHECKOUT';

const IS_WINDOWS = process.platform === 'win32';
const KEPT_AT_EACH_END = 8 * 1024 * 1024;
const DRAIN_MS = 1000;
const KILLED = 137;
// Ends its own process group, and on Linux those that left it and still have the mark in $1.
const END_ALL = 'kill -9 $(grep -lszxF -- "$1" /proc/[0-9]*/environ | cut -d/ -f3) 0';
// Descriptor 3 closes when we die, however we die. The watcher drops the mark, so that it ends itself last.
const WATCHED = `(read _ <&3; set -- "${CHECKOUT_VARIABLE}=$${CHECKOUT_VARIABLE}"; unset ${CHECKOUT_VARIABLE}; exec /bin/sh -c '${END_ALL}' sh "$1") >/dev/null 2>&1 & exec 3<&- /bin/sh -c "$1"`;

/** Runs a command of the user's. When it returns, or throws for a cancellation, nothing that it started is left. */
export async function runShell(command: string, options: ShellOptions): Promise<ShellResult> {
  const { folder, mark = folder, wrapper, signal, timeoutSeconds, talk } = options;
  signal?.throwIfAborted();
  const line = wrapper ? `${wrapper} ${inOwnShell(command)}` : command;
  const shared = { cwd: folder, env: { ...options.env, [CHECKOUT_VARIABLE]: mark }, windowsHide: true };
  const input = talk ? 'pipe' : 'ignore';
  const child = IS_WINDOWS
    ? spawn(line, { ...shared, shell: true, stdio: [input, 'pipe', 'pipe'] })
    : spawn('/bin/sh', ['-c', talk?.onError ? WATCHED : `exec 2>&1; ${WATCHED}`, 'sh', line], {
        ...shared,
        detached: true,
        stdio: [input, 'pipe', talk?.onError ? 'pipe' : 'ignore', 'pipe'],
      });
  const capture = new Capture([child.stdout, child.stderr]);
  if (talk && child.stdin) {
    // The command may end before it has read everything.
    talk.input.pipe(child.stdin).on('error', () => undefined);
    child.stdout?.on('data', talk.onOutput);
    if (talk.onError) child.stderr?.on('data', talk.onError);
  }
  const closed = new Promise((resolve) => child.once('close', resolve));
  const end = (): void => endTree(child.pid, mark);
  const limit = talk?.stop ?? AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  if (limit.aborted) end();
  for (const reason of [limit, signal]) reason?.addEventListener('abort', end);
  try {
    const status = await new Promise<number | null>((resolve, reject) =>
      child.once('exit', resolve).once('error', reject),
    );
    const exitCode = limit.aborted ? undefined : (status ?? KILLED);
    end();
    // A process that could not be ended may hold the pipe open for good.
    const giveUp = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), DRAIN_MS);
    await closed;
    clearTimeout(giveUp);
    signal?.throwIfAborted();
    return { exitCode, ...capture.result() };
  } finally {
    for (const reason of [limit, signal]) reason?.removeEventListener('abort', end);
  }
}

/** Without a shell of its own, only the first part of `a && b` would run inside the wrapper. */
function inOwnShell(command: string): string {
  return IS_WINDOWS ? `cmd /d /s /c "${command}"` : `sh -c ${quoted(command)}`;
}

/** One word for the shell. */
export function quoted(word: string): string {
  return IS_WINDOWS ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

function endTree(pid: number | undefined, checkout: string): void {
  if (pid === undefined) return;
  if (IS_WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
  else kill(-pid);
  endProcessesUnder(checkout);
}

/** Ends what was started in a checkout at or below `folder`, daemons included. Only Linux can tell which those are. */
export function endProcessesUnder(folder: string): void {
  if (process.platform !== 'linux') return;
  const mark = `${CHECKOUT_VARIABLE}=${folder}`;
  const isMarked = (pid: string): boolean => {
    try {
      const variables = readFileSync(`/proc/${pid}/environ`);
      return variables.includes(`${mark}\0`) || variables.includes(`${mark}/`);
    } catch {
      return false; // It has ended, or is another user's.
    }
  };
  const ended = new Set<string>();
  // One may fork between the listing and its end, so look until there is nothing new.
  for (let before = -1; before !== ended.size;) {
    before = ended.size;
    for (const pid of readdirSync('/proc')) {
      if (!/^\d+$/.test(pid) || ended.has(pid) || !isMarked(pid)) continue;
      ended.add(pid);
      kill(Number(pid));
    }
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

/** Keeps the start and the end of an output, since runners put their summaries last. */
class Capture {
  private readonly head: Buffer[] = [];
  private tail: Buffer[] = [];
  private previousTail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private truncated = false;

  constructor(streams: readonly (Readable | null)[]) {
    for (const stream of streams) stream?.on('data', (chunk: Buffer) => this.add(chunk));
  }

  result(): Pick<ShellResult, 'output' | 'truncated'> {
    const gap = Buffer.from(this.truncated ? '\n' : '');
    const output = Buffer.concat([...this.head, gap, ...this.previousTail, ...this.tail]).toString();
    return { output, truncated: this.truncated };
  }

  private add(chunk: Buffer): void {
    if (this.headBytes < KEPT_AT_EACH_END) {
      this.head.push(chunk);
      this.headBytes += chunk.length;
      return;
    }
    if (this.tailBytes >= KEPT_AT_EACH_END) {
      this.truncated ||= this.previousTail.length > 0;
      [this.previousTail, this.tail, this.tailBytes] = [this.tail, [], 0];
    }
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
  }
}
