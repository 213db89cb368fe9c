import { availableParallelism } from 'node:os';
import type { PatchjuryOptions } from '../../../core';
import { Thread, type JsonLine } from '../../../lab';

/** What a thread answers, and with which models. */
export type RowJob = PatchjuryOptions & { credit?: string; command: 'rank' | 'rewards' };

type Answer = (row: JsonLine) => Promise<string>;

// A short run is over before a thread has started.
const ROWS_BEFORE_THREADS = 100;
const MOST_THREADS = 3;
const ROWS_FOR_A_THREAD = 12;
/** Groups of one issue share candidates, which a thread reads once. So they stay together, up to this many. */
const ROWS_OF_AN_ISSUE = 24;

/** Spreads rows that need only the CPU over the other cores. */
export class RowThreads {
  private threads: { thread: Thread<JsonLine, string>; rows: number }[] = [];
  private count = 0;
  private last?: { issue: unknown; count: number; free?: RowThreads['threads'][number] };

  constructor(
    private readonly job: RowJob,
    private readonly answerHere: Answer,
  ) {}

  /** Resolves once a thread has taken the row, or this one has answered it. Then the next row can be read. */
  async take(row: JsonLine): Promise<{ answer: string | Promise<string> }> {
    if (++this.count === ROWS_BEFORE_THREADS) {
      const length = Math.min(availableParallelism() - 1, MOST_THREADS);
      this.threads = Array.from({ length }, () => ({
        thread: new Thread('batch-worker.js', { workerData: this.job }),
        rows: 0,
      }));
    }
    const issue = (row.value as { issue?: unknown } | null | undefined)?.issue;
    const { last } = this;
    const stays = issue && last?.issue === issue && last.count < ROWS_OF_AN_ISSUE && last.free?.rows !== Infinity;
    const free = stays ? last.free : this.threads.find(({ rows }) => rows < ROWS_FOR_A_THREAD);
    this.last = { issue, free, count: stays ? last.count + 1 : 1 };
    if (!free) return { answer: await this.answerHere(row) };
    free.rows++;
    // Text is copied far faster than the value that it stands for.
    const answer = free.thread.run({ ...row, value: undefined }).then(
      (text) => {
        free.rows--;
        return text;
      },
      () => {
        // A thread that fails gets no more rows, and this one takes its rows over.
        free.rows = Infinity;
        return this.answerHere(row);
      },
    );
    return { answer };
  }

  finish(): void {
    for (const { thread } of this.threads) void thread.close();
  }
}
