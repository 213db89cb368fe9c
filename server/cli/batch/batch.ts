import type { BatchJudging, JsonLine, Patchjury, PatchjuryOptions } from '../../../core';
import { batchRowsOf, rankRow } from './batch-row';
import { RowThreads } from './row-threads';
import { control, warnOfFallback } from '../shared';
import { printInOrder } from '../terminal';

const MOST_ROWS_UNPRINTED = 64;

export async function rankBatch(
  patchjury: Patchjury,
  file: string,
  { repos, verifier }: PatchjuryOptions & { repos?: string },
  judging: BatchJudging,
): Promise<void> {
  const ranker = await patchjury.batchRanker(repos);
  const { device } = ranker;
  warnOfFallback(device);
  const answerHere = (row: JsonLine): Promise<string> =>
    rankRow(ranker, row, judging.judge && { ...judging, ...control });
  // With repositories, git and the parser already keep the other cores busy. A judge's model is on this thread.
  const isShared = repos === undefined && !judging.judge && device.provider === 'cpu';
  const threads = new RowThreads(
    { command: 'rank', device: device.requested === 'auto' ? 'auto' : 'cpu', verifier },
    answerHere,
  );
  await printInOrder(batchRowsOf(file, control), MOST_ROWS_UNPRINTED, async (row) => {
    const taken = isShared ? await threads.take(row) : { answer: await answerHere(row) };
    control.signal?.throwIfAborted();
    return taken;
  }).finally(() => threads.finish());
  if (!device.fellBack) warnOfFallback(ranker.device);
}
