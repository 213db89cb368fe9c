import { workerData } from 'node:worker_threads';
import pLimit from 'p-limit';
import { Patchjury, serve, type JsonLine } from '../../../core';
import { rankRow } from './batch-row';
import type { RowJob } from './row-threads';

const job = workerData as RowJob;
const patchjury = new Patchjury(job);

async function open(): Promise<(row: JsonLine) => Promise<string>> {
  if (job.command === 'rank') {
    const ranker = await patchjury.batchRanker();
    return (row) => rankRow(ranker, row);
  }
  const bridge = await patchjury.bridge(job);
  return async (row) => JSON.stringify(await bridge.answer(row));
}

const opened = open();
const inTurn = pLimit(1);

serve(
  (row: JsonLine) =>
    inTurn(async () => (await opened)(row.error ? row : { ...row, value: JSON.parse(row.text ?? '') })),
  () => inTurn(() => patchjury.close()),
);
