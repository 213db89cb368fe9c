import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type BatchJudging, type BatchRanker, type JsonLine, type Patchjury, type PatchjuryOptions } from '../../core';
import { rankRow, rowsOf } from './batch-row';
import { control, warnOfFallback } from './shared';
import { printLines } from './terminal';

// A short batch is over before a thread has started.
const ROWS_BEFORE_THREADS = 100;
const MOST_THREADS = 3;
const ROWS_FOR_A_THREAD = 6;
const MOST_ROWS_UNPRINTED = 64;

/** Another thread that ranks rows. If it dies, the main thread takes its rows over. */
class Helper {
  private readonly worker: Worker;
  private readonly waiting: { row: JsonLine; resolve: (answer: string | Promise<string>) => void }[] = [];
  private isAlive = true;

  constructor(settings: PatchjuryOptions, ranker: BatchRanker) {
    this.worker = new Worker(join(__dirname, 'batch-worker.js'), { workerData: settings });
    this.worker.on('message', (answer: string) => this.waiting.shift()?.resolve(answer));
    this.worker.on('error', () => {
      this.isAlive = false;
      for (const { row, resolve } of this.waiting.splice(0)) resolve(rankRow(ranker, row));
    });
  }

  get hasRoom(): boolean {
    return this.isAlive && this.waiting.length < ROWS_FOR_A_THREAD;
  }

  answer(row: JsonLine): Promise<string> {
    this.worker.postMessage(row);
    return new Promise((resolve) => this.waiting.push({ row, resolve }));
  }

  finish(): void {
    this.worker.postMessage(null);
  }
}

export async function rankBatch(
  patchjury: Patchjury,
  file: string,
  { repos, verifier }: PatchjuryOptions & { repos?: string },
  judging: BatchJudging,
): Promise<void> {
  const ranker = await patchjury.batchRanker(repos);
  const { device } = ranker;
  warnOfFallback(device);
  // With repositories, git and the parser already keep the other cores busy. A judge's model is on this thread.
  const threads =
    repos === undefined && !judging.judge && device.provider === 'cpu'
      ? Math.min(availableParallelism() - 1, MOST_THREADS)
      : 0;
  let helpers: Helper[] = [];
  const printing: Promise<void>[] = [];
  let count = 0;
  try {
    for await (const row of rowsOf(file, control)) {
      if (++count === ROWS_BEFORE_THREADS)
        helpers = Array.from(
          { length: threads },
          () => new Helper({ device: device.requested === 'auto' ? 'auto' : 'cpu', verifier }, ranker),
        );
      const answer =
        helpers.find(({ hasRoom }) => hasRoom)?.answer(row) ??
        Promise.resolve(await rankRow(ranker, row, judging.judge && { ...judging, ...control }));
      control.signal?.throwIfAborted();
      printing.push(Promise.all([answer, printing.at(-1)]).then(([text]) => printLines([text])));
      if (printing.length > MOST_ROWS_UNPRINTED) await printing.shift();
    }
  } finally {
    await printing.at(-1);
    for (const helper of helpers) helper.finish();
  }
  if (!device.fellBack) warnOfFallback(ranker.device);
}
