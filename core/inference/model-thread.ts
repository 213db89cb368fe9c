import { Worker } from 'node:worker_threads';
import { assetPath } from '../support/assets';
import { InputError } from '../support/errors';
import type { ModelFiles } from './model-files';
import type { ModelReply, ModelRequest, ModelSetup, Tasks } from './model-worker';
import { firstLineOf } from './runtime';
import type { DeviceChoice, DeviceReport } from './session';

type InputOf<Name extends keyof Tasks> = Tasks[Name]['sample'];
type OutputOf<Name extends keyof Tasks> = Awaited<ReturnType<Awaited<ReturnType<Tasks[Name]['load']>>['run']>>;

interface Job {
  done: Int32Array;
  cancel: () => void;
  settle: (reply: ModelReply) => void;
}

const LONGEST_WAIT_AT_EXIT_MS = 10_000;

const sharedFlag = (): Int32Array => new Int32Array(new SharedArrayBuffer(4));

/** A pretrained model in a worker, which starts on first use. ONNX Runtime blocks the thread that calls it. */
export class ModelThread<Name extends keyof Tasks> {
  /** Known once the model has run. */
  device?: DeviceReport;
  private worker?: Worker;
  private readonly waiting = new Map<number, Job>();
  private nextId = 0;

  constructor(
    private readonly task: Name,
    readonly files: ModelFiles,
    private readonly requested: DeviceChoice,
  ) {}

  async run(input: InputOf<Name>, signal?: AbortSignal): Promise<OutputOf<Name>> {
    signal?.throwIfAborted();
    const id = this.nextId++;
    const [cancelled, done] = [sharedFlag(), sharedFlag()];
    const reply = await new Promise<ModelReply>((resolve) => {
      const cancel = (): void => {
        Atomics.store(cancelled, 0, 1);
        settle({ id, failure: 'it was stopped' });
      };
      const settle = (result: ModelReply): void => {
        signal?.removeEventListener('abort', cancel);
        resolve(result);
      };
      signal?.addEventListener('abort', cancel);
      this.waiting.set(id, { done, cancel, settle });
      this.post({ id, input, cancelled, done });
    });
    signal?.throwIfAborted();
    if ('failure' in reply) throw new InputError(`${this.files.name} could not be run: ${reply.failure}`);
    this.device = reply.device;
    return reply.output as OutputOf<Name>;
  }

  /** The worker is asked to end, not terminated: ending it inside native code aborts the whole process. */
  async close(): Promise<void> {
    const { worker } = this;
    if (!worker) return;
    for (const { cancel } of this.waiting.values()) cancel();
    worker.removeAllListeners('message');
    this.post('close');
    await new Promise((resolve) => worker.once('exit', resolve));
  }

  private post(request: ModelRequest): void {
    this.worker ??= this.start();
    this.worker.ref();
    this.worker.postMessage(request);
  }

  private start(): Worker {
    // A worker's own environment is a copy, which the native library does not read.
    process.env.ORT_DISABLE_TELEMETRY = '1';
    const workerData: ModelSetup = { task: this.task, files: this.files, device: this.requested };
    const worker = new Worker(assetPath('dist', 'model-worker.js'), { workerData });
    let failure = 'it was stopped';
    // `process.exit` terminates workers, so it is held until this one has left native code.
    const finishStep = (): void => {
      for (const { cancel } of this.waiting.values()) cancel();
      for (const { done } of this.waiting.values()) Atomics.wait(done, 0, 0, LONGEST_WAIT_AT_EXIT_MS);
    };
    process.on('exit', finishStep);
    worker.on('message', (reply: ModelReply) => {
      this.waiting.get(reply.id)?.settle(reply);
      this.waiting.delete(reply.id);
      if (this.waiting.size === 0) worker.unref();
    });
    worker.on('error', (error) => (failure = firstLineOf(error)));
    worker.on('exit', () => {
      process.off('exit', finishStep);
      this.worker = undefined;
      for (const [id, { settle }] of this.waiting) settle({ id, failure });
      this.waiting.clear();
    });
    return worker;
  }
}
