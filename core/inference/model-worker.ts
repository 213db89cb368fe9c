// The only bundle that holds Transformers.js. Nothing loads it until a pretrained model is used.
import { workerData } from 'node:worker_threads';
import pLimit from 'p-limit';
import { serve } from '../support/thread';
import { chatTask } from './chat-task';
import { embeddingTask } from './embedding-task';
import type { ModelFiles } from './model-files';
import { PretrainedModel } from './pretrained';
import type { DeviceChoice, DeviceReport } from './session';

const TASKS = { embed: embeddingTask, chat: chatTask };
export type Tasks = typeof TASKS;

export interface ModelSetup {
  task: keyof Tasks;
  files: ModelFiles;
  device: DeviceChoice;
}

/** The flags are shared memory: a busy worker reads no messages, and neither does a process that is exiting. */
export interface ModelRequest {
  input: unknown;
  cancelled: Int32Array;
  done: Int32Array;
}

export interface ModelReply {
  output: unknown;
  device: DeviceReport;
}

const { task, files, device } = workerData as ModelSetup;
const model = new PretrainedModel<unknown, unknown>(TASKS[task], files, device);
const inTurn = pLimit(1);

async function answer({ input, cancelled, done }: ModelRequest): Promise<ModelReply> {
  try {
    return { output: await model.run(input, () => Atomics.load(cancelled, 0) !== 0), device: model.device };
  } finally {
    Atomics.store(done, 0, 1);
    Atomics.notify(done, 0);
  }
}

serve(
  (request: ModelRequest) => inTurn(answer, request),
  () => inTurn(() => model.close()),
);
