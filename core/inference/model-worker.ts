// The only bundle that holds Transformers.js. Nothing loads it until a pretrained model is used.
import { parentPort, workerData } from 'node:worker_threads';
import { chatTask } from './chat-task';
import { embeddingTask } from './embedding-task';
import type { ModelFiles } from './model-files';
import { PretrainedModel } from './pretrained';
import { firstLineOf } from './runtime';
import { withoutSourceLocation, type DeviceChoice, type DeviceReport } from './session';

const TASKS = { embed: embeddingTask, chat: chatTask };
export type Tasks = typeof TASKS;

export interface ModelSetup {
  task: keyof Tasks;
  files: ModelFiles;
  device: DeviceChoice;
}

/** The flags are shared memory: a busy worker reads no messages, and neither does a process that is exiting. */
export type ModelRequest = { id: number; input: unknown; cancelled: Int32Array; done: Int32Array } | 'close';
export type ModelReply = { id: number } & ({ output: unknown; device: DeviceReport } | { failure: string });

const { task, files, device } = workerData as ModelSetup;
const model = new PretrainedModel<unknown, unknown>(TASKS[task], files, device);

async function answer(request: ModelRequest): Promise<void> {
  if (request === 'close') return model.close().finally(() => parentPort?.close());
  const { id, input, cancelled, done } = request;
  const reply = await model
    .run(input, () => Atomics.load(cancelled, 0) !== 0)
    .then(
      (output): ModelReply => ({ id, output, device: model.device }),
      (error: unknown): ModelReply => ({ id, failure: withoutSourceLocation(firstLineOf(error)) }),
    );
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
  parentPort?.postMessage(reply);
}

let queue = Promise.resolve();
parentPort?.on('message', (request: ModelRequest) => {
  queue = queue.then(() => answer(request));
});
