import { parentPort, workerData } from 'node:worker_threads';
import { Patchjury, type JsonLine } from '../../../core';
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

let queue = open();

// Rows are answered in the order in which they came. Null means that there are no more.
parentPort?.on('message', (row: JsonLine | null) => {
  queue = queue.then(async (answer) => {
    if (!row) await patchjury.close().then(() => parentPort?.close());
    else parentPort?.postMessage(await answer(row.error ? row : { ...row, value: JSON.parse(row.text ?? '') }));
    return answer;
  });
});
