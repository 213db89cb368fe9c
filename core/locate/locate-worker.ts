import { parentPort } from 'node:worker_threads';
import { InputError, LimitError, messageOf } from '../support/errors';
import { LocateEngine } from './engine';
import type { RankerLevel } from './features';
import type { Localization, LocateRequest } from './localization';

export type WorkerCall =
  | 'close'
  /** Without a request, the folder is only prepared. */
  | { id: number; folder: string; request?: LocateRequest }
  | { id: number; cancel: true }
  | { id: number; scores: Float32Array };

export type WorkerAnswer = { result?: Localization } | { failure: string; kind: 'limit' | 'input' | 'other' };
/** The models run on the main thread: `process.exit` aborts the process if a worker is inside ONNX Runtime. */
export type WorkerReply = { id: number } & (
  WorkerAnswer | { progress: string } | { level: RankerLevel; features: Float32Array }
);

interface Job {
  cancel: AbortController;
  takeScores?: (scores: Float32Array) => void;
}

const engine = new LocateEngine();
const jobs = new Map<number, Job>();
const reply = (message: WorkerReply): void => parentPort?.postMessage(message);

async function answer(id: number, folder: string, request: LocateRequest | undefined): Promise<void> {
  const job: Job = { cancel: new AbortController() };
  jobs.set(id, job);
  const { signal } = job.cancel;
  const control = { signal, onProgress: (progress: string) => reply({ id, progress }) };
  const score = async (level: RankerLevel, features: Float32Array): Promise<Float32Array> => {
    signal.throwIfAborted();
    const scores = await new Promise<Float32Array>((resolve) => {
      job.takeScores = resolve;
      reply({ id, level, features });
    });
    signal.throwIfAborted();
    return scores;
  };
  try {
    if (request) reply({ id, result: await engine.locate(folder, request, score, control) });
    else await engine.prepare(folder, control).then(() => reply({ id }));
  } catch (error) {
    const kind = error instanceof LimitError ? 'limit' : error instanceof InputError ? 'input' : 'other';
    reply({ id, failure: messageOf(error), kind });
  } finally {
    jobs.delete(id);
  }
}

function cancel(job: Job | undefined): void {
  job?.cancel.abort();
  job?.takeScores?.(new Float32Array());
}

parentPort?.on('message', (call: WorkerCall) => {
  if (call === 'close') {
    jobs.forEach(cancel);
    // The index is saved before the thread ends.
    void engine.close().finally(() => process.exit());
  } else if ('cancel' in call) cancel(jobs.get(call.id));
  else if ('scores' in call) jobs.get(call.id)?.takeScores?.(call.scores);
  else void answer(call.id, call.folder, call.request);
});
