import { workerData } from 'node:worker_threads';
import pLimit from 'p-limit';
import { Lab, serve, type JsonLine } from '../../../lab';
import { answerRow } from './batch-row';
import type { RowJob } from './row-threads';

const job = workerData as RowJob;
const lab = new Lab(job);

async function open(): Promise<(row: JsonLine) => Promise<string>> {
  if (job.command === 'rank') {
    const { rank } = await lab.rowRanker();
    return (row) => answerRow(row, rank);
  }
  const bridge = await lab.rewards(job);
  return async (row) => JSON.stringify(await bridge.answer(row));
}

const opened = open();
const inTurn = pLimit(1);

serve(
  (row: JsonLine) =>
    inTurn(async () => (await opened)(row.error ? row : { ...row, value: JSON.parse(row.text ?? '') })),
  () => inTurn(() => lab.close()),
);
