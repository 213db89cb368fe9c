import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, fstatSync, mkdtempSync, openSync, readFileSync, readSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { PROBE_LIMITS } from '../../script';
import { JOBS, REPORTS, type Job, type Report } from './protocol';

const CHECK_MS = 25;
const MOST_PRINTED = 64 * 2 ** 20;
const CORES = Math.max(1, cpus().length);
const OUT_OF_MEMORY = 'runs out of memory';

/** The process that runs scripts, as the supervisor sees it. */
export class Child {
  private readonly folder = mkdtempSync(join(tmpdir(), 'probe-'));
  /** A file takes what the script's own children print too, and can be read between statements without a race. */
  private readonly output = openSync(join(this.folder, 'printed'), 'a+');
  private readonly reports: Report[] = [];
  private readonly process: ChildProcess;
  private ending?: string;
  private isEnded = false;
  private wake?: () => void;

  private constructor() {
    const flags = [`--max-old-space-size=${PROBE_LIMITS.memoryMb}`, '--no-warnings'];
    this.process = spawn(process.execPath, [...flags, join(__dirname, 'child.cjs'), join(this.folder, 'printed')], {
      stdio: ['ignore', this.output, this.output, 'pipe', 'pipe'],
      detached: process.platform !== 'win32',
    });
    this.process.stdio[JOBS]?.on('error', () => undefined);
    createInterface({ input: this.process.stdio[REPORTS] as Readable }).on('line', (line) => {
      try {
        this.reports.push(JSON.parse(line) as Report);
      } catch {
        return; // A script wrote to the descriptor.
      }
      this.wake?.();
    });
    this.process.on('exit', (code) => {
      if (this.isEnded) return;
      const died = /heap out of memory|invalid (array length|size error)/i.test(this.lastPrinted())
        ? OUT_OF_MEMORY
        : 'crashes';
      // Reports that it wrote just before may not have been read yet.
      setTimeout(() => {
        this.ending = code === null || died === OUT_OF_MEMORY ? died : `exits with ${code}`;
        this.wake?.();
      }, CHECK_MS);
    });
  }

  static async start(): Promise<Child> {
    const child = new Child();
    if (typeof (await child.next(PROBE_LIMITS.setupMs)) !== 'string') return child;
    const log = child.lastPrinted();
    child.end();
    throw new Error(/^\w*Error.*/m.exec(log)?.[0] ?? log);
  }

  send(job: Job): void {
    (this.process.stdio[JOBS] as Writable).write(`${JSON.stringify(job)}\n`);
  }

  /** The next report, or how the step ends without one. */
  async next(limitMs: number): Promise<Report | string> {
    let previous: Usage | undefined;
    for (let charged = 0; this.reports.length === 0 && this.ending === undefined;) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((this.wake = resolve), CHECK_MS)));
      clearTimeout(timer);
      if (this.reports[0]) break;
      const usage = usageOf(this.process.pid);
      charged += previous ? timeCharged(previous, usage) : 0;
      previous = usage;
      if (usage.memoryMb > PROBE_LIMITS.memoryMb) return OUT_OF_MEMORY;
      // Whether the time or the room runs out first depends on the machine, so both have one name.
      if (charged > limitMs || fstatSync(this.output).size > MOST_PRINTED) return 'hangs';
    }
    return this.reports.shift() ?? this.ending ?? 'crashes';
  }

  /** With all that it started. */
  end(): void {
    if (this.isEnded) return;
    this.isEnded = true;
    try {
      process.kill(-(this.process.pid ?? NaN), 'SIGKILL');
    } catch {
      this.process.kill('SIGKILL');
    }
    closeSync(this.output);
    try {
      rmSync(this.folder, { recursive: true, force: true });
    } catch {
      // Windows keeps a file while it is open. It goes with the checkout.
    }
  }

  private lastPrinted(): string {
    const tail = Buffer.alloc(16_384);
    const from = Math.max(0, fstatSync(this.output).size - tail.length);
    return tail.toString('utf8', 0, readSync(this.output, tail, 0, tail.length, from));
  }
}

interface Usage {
  atMs: number;
  runningMs: number;
  queuedMs: number;
  memoryMb: number;
}

/** Only Linux tells more than the time. */
function usageOf(pid: number | undefined): Usage {
  const read = (name: string): string => {
    try {
      return readFileSync(`/proc/${String(pid)}/${name}`, 'latin1');
    } catch {
      return '';
    }
  };
  const [runningMs = 0, queuedMs = 0] = read('schedstat')
    .split(' ')
    .map((nanoseconds) => Number(nanoseconds) / 1e6);
  const memoryMb = Number(/^VmRSS:\s*(\d+)/m.exec(read('status'))?.[1] ?? 0) / 1024;
  return { atMs: performance.now(), runningMs, queuedMs, memoryMb };
}

/** Waiting for a core is free. Other waiting may be for a process that does, so it counts less on a loaded machine. */
function timeCharged(from: Usage, to: Usage): number {
  const running = Math.max(0, to.runningMs - from.runningMs);
  const waiting = to.atMs - from.atMs - running - Math.max(0, to.queuedMs - from.queuedMs);
  return running + waiting / Math.max(1, (loadavg()[0] ?? 0) / CORES);
}
