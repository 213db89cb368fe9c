import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { DeviceChoice } from '../inference/session';
import { assetPath } from '../support/assets';
import { InputError, LimitError, messageOf } from '../support/errors';
import { checkIssueSize } from '../support/limits';
import type { Control } from '../support/progress';
import type { Localization, LocateRequest } from './localization';
import type { WorkerAnswer, WorkerCall, WorkerReply } from './locate-worker';
import { Rankers } from './ranker';
import { SemanticStage } from './semantic';
import { readerFor } from './semantic-sources';

const ERRORS = { limit: LimitError, input: InputError, other: Error };

/** Finds where an issue points. The work is done in a thread of its own, which starts on first use. */
export class Locator {
  private worker?: Worker;
  private readonly waiting = new Map<number, (reply: WorkerReply) => void>();
  private readonly rankers = new Rankers();
  private nextId = 0;
  private readonly semantic: SemanticStage;

  /** `device` is for the encoder. The rankers are too small to gain from a GPU. */
  constructor(device?: DeviceChoice) {
    this.semantic = new SemanticStage(device);
  }

  /** Paths in the answer are from the top of the folder's repository, or from the folder if it is in none. */
  async locate(folder: string, request: LocateRequest, control: Control = {}): Promise<Localization> {
    checkIssueSize(request.issue);
    const found = (await this.ask(folder, request, control)) as Localization;
    if (!request.encoder || request.method === 'bm25') return found;
    return this.semantic.rerank(found, request.issue, request.encoder, readerFor(folder, request), control);
  }

  /** Indexes and parses ahead of the next question. */
  async prepare(folder: string, control: Control = {}): Promise<void> {
    await this.ask(folder, undefined, control);
  }

  async close(): Promise<void> {
    await this.semantic.close();
    const { worker } = this;
    if (!worker) return;
    this.worker = undefined;
    this.send(worker, 'close');
    worker.ref();
    await new Promise((ended) => worker.once('exit', ended));
    await this.rankers.close();
  }

  private async ask(
    folder: string,
    request: LocateRequest | undefined,
    { signal, onProgress }: Control,
  ): Promise<Localization | undefined> {
    signal?.throwIfAborted();
    const worker = (this.worker ??= this.start());
    const id = this.nextId++;
    const cancel = (): void => this.send(worker, { id, cancel: true });
    signal?.addEventListener('abort', cancel);
    worker.ref();
    const reply = await new Promise<WorkerAnswer>((answered) => {
      const fail = (error: unknown): void => {
        cancel();
        answered({ failure: messageOf(error), kind: error instanceof InputError ? 'input' : 'other' });
      };
      this.waiting.set(id, (message) => {
        if ('progress' in message) onProgress?.(message.progress);
        else if ('features' in message) {
          this.rankers
            .get(message.level, request?.model)
            .then((ranker) => ranker.score(message.features))
            .then((scores) => this.send(worker, { id, scores }), fail);
        } else answered(message);
      });
      this.send(worker, { id, folder: resolve(folder), request });
      // The runtime loads while the worker reads the index.
      if (request && request.method !== 'bm25') this.rankers.get('files', request.model).catch(fail);
    });
    signal?.removeEventListener('abort', cancel);
    this.waiting.delete(id);
    if (this.waiting.size === 0 && this.worker === worker) worker.unref();
    signal?.throwIfAborted();
    if ('failure' in reply) throw new ERRORS[reply.kind](reply.failure);
    return reply.result;
  }

  private send(worker: Worker, call: WorkerCall): void {
    worker.postMessage(call);
  }

  private start(): Worker {
    // With this much room, a question's garbage dies young.
    const worker = new Worker(assetPath('dist', 'locate-worker.js'), {
      resourceLimits: { maxYoungGenerationSizeMb: 96 },
    });
    let failure = 'The localizer was stopped.';
    worker.on('message', (reply: WorkerReply) => this.waiting.get(reply.id)?.(reply));
    worker.on('error', (error) => (failure = `The localizer failed: ${messageOf(error)}`));
    worker.on('exit', () => {
      if (this.worker === worker) this.worker = undefined;
      for (const [id, answer] of this.waiting) answer({ id, failure, kind: 'other' });
    });
    return worker;
  }
}
