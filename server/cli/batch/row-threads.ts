import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { BridgeOptions, JsonLine, PatchjuryOptions } from '../../../core';

/** What a thread answers, and with which models. */
export type RowJob = PatchjuryOptions & Pick<BridgeOptions, 'credit'> & { command: 'rank' | 'rewards' };

type Answer = (row: JsonLine) => Promise<string>;

// A short run is over before a thread has started.
const ROWS_BEFORE_THREADS = 100;
const MOST_THREADS = 3;
const ROWS_FOR_A_THREAD = 6;

/** If it dies, the main thread takes its rows over. */
class RowThread {
  private readonly worker: Worker;
  private readonly waiting: { row: JsonLine; resolve: (answer: string | Promise<string>) => void }[] = [];
  private isAlive = true;

  constructor(job: RowJob, answerHere: Answer) {
    this.worker = new Worker(join(__dirname, 'batch-worker.js'), { workerData: job });
    this.worker.on('message', (answer: string) => this.waiting.shift()?.resolve(answer));
    this.worker.on('error', () => {
      this.isAlive = false;
      for (const { row, resolve } of this.waiting.splice(0)) resolve(answerHere(row));
    });
  }

  get hasRoom(): boolean {
    return this.isAlive && this.waiting.length < ROWS_FOR_A_THREAD;
  }

  answer(row: JsonLine): Promise<string> {
    // Text is copied far faster than the value that it stands for.
    this.worker.postMessage({ ...row, value: undefined });
    return new Promise((resolve) => this.waiting.push({ row, resolve }));
  }

  finish(): void {
    this.worker.postMessage(null);
  }
}

/** Spreads rows that need only the CPU over the other cores. */
export class RowThreads {
  private threads: RowThread[] = [];
  private count = 0;

  constructor(
    private readonly job: RowJob,
    private readonly answerHere: Answer,
  ) {}

  /** Resolves once a thread has taken the row, or this one has answered it. Then the next row can be read. */
  async take(row: JsonLine): Promise<{ answer: string | Promise<string> }> {
    if (++this.count === ROWS_BEFORE_THREADS) {
      const length = Math.min(availableParallelism() - 1, MOST_THREADS);
      this.threads = Array.from({ length }, () => new RowThread(this.job, this.answerHere));
    }
    return { answer: this.threads.find(({ hasRoom }) => hasRoom)?.answer(row) ?? (await this.answerHere(row)) };
  }

  finish(): void {
    for (const thread of this.threads) thread.finish();
  }
}
