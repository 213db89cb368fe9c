import { delegateGit, type PatchjuryOptions } from '../../../core';
import type { BatchChoice, JsonLine, Lab } from '../../../lab';
import { answerRow, batchRowsOf } from './batch-row';
import { RowThreads } from './row-threads';
import { control, warnOfFallback } from '../shared';
import { printInOrder } from '../terminal';

const MOST_ROWS_UNPRINTED = 64;

export async function rankBatch(lab: Lab, file: string, choice: PatchjuryOptions & BatchChoice): Promise<void> {
  const { repos, judge, verifier } = choice;
  if (repos !== undefined) delegateGit();
  const ranker = await lab.rowRanker(choice, control);
  const device = ranker.device();
  warnOfFallback(device);
  const answerHere = (row: JsonLine): Promise<string> => answerRow(row, ranker.rank);
  // With repositories, git and the parser already keep the other cores busy. A judge's model is on this thread.
  const isShared = repos === undefined && !judge && device.provider === 'cpu';
  const threads = new RowThreads(
    { command: 'rank', device: device.requested === 'auto' ? 'auto' : 'cpu', verifier },
    answerHere,
  );
  await printInOrder(batchRowsOf(file, control), MOST_ROWS_UNPRINTED, async (row) => {
    const taken = isShared ? await threads.take(row) : { answer: await answerHere(row) };
    control.signal?.throwIfAborted();
    return taken;
  }).finally(() => threads.finish());
  if (!device.fellBack) warnOfFallback(ranker.device());
}
