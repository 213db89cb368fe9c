import { parentPort, workerData } from 'node:worker_threads';
import { Patchjury, type JsonLine, type PatchjuryOptions } from '../../core';
import { rankRow } from './batch-row';

const patchjury = new Patchjury(workerData as PatchjuryOptions);
let queue = patchjury.batchRanker();

// Rows are answered in the order in which they came. Null means that there are no more.
parentPort?.on('message', (row: JsonLine | null) => {
  queue = queue.then(async (ranker) => {
    if (row) parentPort?.postMessage(await rankRow(ranker, row));
    else await patchjury.close().then(() => parentPort?.close());
    return ranker;
  });
});
