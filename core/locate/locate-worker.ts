import { parentPort } from 'node:worker_threads';
import { InputError, LimitError, messageOf } from '../support/errors';
import { LocateEngine } from './engine';
import type { Localization, LocateRequest } from './localization';

/** Without a request, the folder is only prepared. */
export type WorkerCall =
  { id: number; folder: string; request?: LocateRequest } | { id: number; cancel: true } | 'close';
export type WorkerReply = { id: number } & (
  { progress: string } | { result?: Localization } | { failure: string; kind: 'limit' | 'input' | 'other' }
);

const engine = new LocateEngine();
const running = new Map<number, { cancel: AbortController; done: Promise<void> }>();
const reply = (message: WorkerReply): void => parentPort?.postMessage(message);

async function answer(
  id: number,
  folder: string,
  request: LocateRequest | undefined,
  signal: AbortSignal,
): Promise<void> {
  const control = { signal, onProgress: (progress: string) => reply({ id, progress }) };
  try {
    if (request) reply({ id, result: await engine.locate(folder, request, control) });
    else await engine.prepare(folder, control).then(() => reply({ id }));
  } catch (error) {
    const kind = error instanceof LimitError ? 'limit' : error instanceof InputError ? 'input' : 'other';
    reply({ id, failure: messageOf(error), kind });
  } finally {
    running.delete(id);
  }
}

/** Ending a thread from outside can crash ONNX Runtime, so this one ends itself. */
async function close(): Promise<void> {
  for (const { cancel } of running.values()) cancel.abort();
  await Promise.all([...running.values()].map(({ done }) => done));
  await engine.close();
  parentPort?.close();
}

parentPort?.on('message', (call: WorkerCall) => {
  if (call === 'close') void close();
  else if ('cancel' in call) running.get(call.id)?.cancel.abort();
  else {
    const cancel = new AbortController();
    running.set(call.id, { cancel, done: answer(call.id, call.folder, call.request, cancel.signal) });
  }
});
