import { InputError } from '../support/errors';
import { Thread } from '../support/thread';
import type { ModelFiles } from './model-files';
import type { ModelReply, ModelRequest, ModelSetup, Tasks } from './model-worker';
import { firstLineOf } from './runtime';
import { withoutSourceLocation, type DeviceChoice, type DeviceReport } from './session';

type InputOf<Name extends keyof Tasks> = Tasks[Name]['sample'];
type OutputOf<Name extends keyof Tasks> = Awaited<ReturnType<Awaited<ReturnType<Tasks[Name]['load']>>['run']>>;

const LONGEST_WAIT_AT_EXIT_MS = 10_000;

const sharedFlag = (): Int32Array => new Int32Array(new SharedArrayBuffer(4));

/** A pretrained model in a worker, which starts on first use. ONNX Runtime blocks the thread that calls it. */
export class ModelThread<Name extends keyof Tasks> {
  /** Known once the model has run. */
  device?: DeviceReport;
  private readonly thread: Thread<ModelRequest, ModelReply>;
  /** The requests that the worker has not answered, each with the way to stop it. */
  private readonly unanswered = new Map<ModelRequest, () => void>();

  constructor(
    task: Name,
    readonly files: ModelFiles,
    device: DeviceChoice,
  ) {
    // A worker's own environment is a copy, which the native library does not read.
    process.env.ORT_DISABLE_TELEMETRY = '1';
    this.thread = new Thread('model-worker.js', { workerData: { task, files, device } satisfies ModelSetup });
  }

  async run(input: InputOf<Name>, signal?: AbortSignal): Promise<OutputOf<Name>> {
    signal?.throwIfAborted();
    const request = { input, cancelled: sharedFlag(), done: sharedFlag() };
    const reply = await new Promise<ModelReply>((resolve, reject) => {
      const cancel = (): void => {
        Atomics.store(request.cancelled, 0, 1);
        reject(new Error('it was stopped'));
      };
      signal?.addEventListener('abort', cancel);
      if (this.unanswered.set(request, cancel).size === 1) process.on('exit', this.finishStep);
      void this.thread
        .run(request)
        .then(resolve, reject)
        .finally(() => {
          signal?.removeEventListener('abort', cancel);
          this.unanswered.delete(request);
          if (this.unanswered.size === 0) process.off('exit', this.finishStep);
        });
    }).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw new InputError(`${this.files.name} could not be run: ${withoutSourceLocation(firstLineOf(error))}`);
    });
    this.device = reply.device;
    return reply.output as OutputOf<Name>;
  }

  close(): Promise<void> {
    for (const cancel of this.unanswered.values()) cancel();
    return this.thread.close();
  }

  /** `process.exit` terminates workers, so it is held until this one has left native code. */
  private readonly finishStep = (): void => {
    for (const cancel of this.unanswered.values()) cancel();
    for (const { done } of this.unanswered.keys()) Atomics.wait(done, 0, 0, LONGEST_WAIT_AT_EXIT_MS);
  };
}
