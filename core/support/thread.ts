import { parentPort, Worker, type WorkerOptions } from 'node:worker_threads';
import { assetPath } from './assets';
import { InputError, LimitError, messageOf } from './errors';

const ERRORS = { limit: LimitError, input: InputError, other: Error };

type Outcome = { value: unknown } | { failure: string; kind: keyof typeof ERRORS };
/** Either side makes requests. The worker's are `about` the job that it is doing. */
type Message = { id: number } & ({ input: unknown; about?: number } | Outcome | { cancel: true });

/** What a job can use while it runs. `ask` is answered on the main thread. */
export interface JobControl<Question, Answer> {
  signal: AbortSignal;
  ask: (question: Question) => Promise<Answer>;
}

/** One side's requests and replies. An error keeps its class on the way. */
class Exchange {
  readonly waiting = new Map<number, (outcome: Outcome) => void>();
  private nextId = 0;

  constructor(private readonly post: (message: Message) => void) {}

  request(input: unknown, about?: number): { id: number; reply: Promise<unknown> } {
    const id = this.nextId++;
    this.post({ id, input, about });
    const reply = new Promise<Outcome>((resolve) => this.waiting.set(id, resolve)).then((outcome) => {
      this.waiting.delete(id);
      if ('failure' in outcome) throw new ERRORS[outcome.kind](outcome.failure);
      return outcome.value;
    });
    return { id, reply };
  }

  async answer(id: number, work: () => unknown): Promise<void> {
    try {
      this.post({ id, value: await work() });
    } catch (error) {
      const kind = error instanceof LimitError ? 'limit' : error instanceof InputError ? 'input' : 'other';
      this.post({ id, failure: messageOf(error), kind });
    }
  }
}

/** A worker that calls `serve`. It starts on first use, and again after it has ended. Idle, it keeps no process alive. */
export class Thread<Input, Output, Question = never, Answer = never> {
  private worker?: Worker;
  private idleTimer?: NodeJS.Timeout;
  private readonly exchange = new Exchange((message) => this.worker?.postMessage(message));
  private readonly jobs = new Map<number | undefined, JobControl<Question, Answer>['ask'] | undefined>();

  constructor(
    private readonly bundle: string,
    /** A worker that keeps nothing of worth may have `idleMs`, after which it ends and frees its memory. */
    private readonly options?: WorkerOptions & { idleMs?: number },
  ) {}

  async run(input: Input, { signal, ask }: Partial<JobControl<Question, Answer>> = {}): Promise<Output> {
    signal?.throwIfAborted();
    clearTimeout(this.idleTimer);
    const worker = (this.worker ??= this.start());
    const { id, reply } = this.exchange.request(input);
    const cancel = (): void => worker.postMessage({ id, cancel: true });
    signal?.addEventListener('abort', cancel);
    this.jobs.set(id, ask);
    worker.ref();
    return (await reply.finally(() => {
      signal?.removeEventListener('abort', cancel);
      this.jobs.delete(id);
      if (this.jobs.size === 0) this.rest(worker);
      signal?.throwIfAborted();
    })) as Output;
  }

  /** Asks the worker to end, and waits. */
  async close(): Promise<void> {
    const { worker } = this;
    if (!worker) return;
    // Counts as a job, or the process could end first.
    this.jobs.set(-1, undefined);
    worker.ref();
    worker.postMessage('close');
    await new Promise((ended) => worker.once('exit', ended));
    this.jobs.delete(-1);
  }

  /** Not for a worker that may be in native code, where this aborts the whole process. */
  async terminate(): Promise<void> {
    await this.worker?.terminate();
  }

  private rest(worker: Worker): void {
    worker.unref();
    if (this.options?.idleMs === undefined) return;
    this.idleTimer = setTimeout(() => {
      if (this.worker === worker) this.worker = undefined;
      void worker.terminate();
    }, this.options.idleMs).unref();
  }

  private start(): Worker {
    const worker = new Worker(assetPath('dist', this.bundle), this.options);
    let failure = 'its thread was stopped';
    worker.on('message', (message: Exclude<Message, { cancel: true }>) => {
      if (!('input' in message)) this.exchange.waiting.get(message.id)?.(message);
      else void this.exchange.answer(message.id, () => this.jobs.get(message.about)?.(message.input as Question));
    });
    worker.on('error', (error) => (failure = messageOf(error)));
    worker.on('exit', () => {
      if (this.worker !== worker) return;
      this.worker = undefined;
      for (const settle of this.exchange.waiting.values()) settle({ failure, kind: 'other' });
    });
    return worker;
  }
}

/** The worker's side of a `Thread`. Closing cancels the jobs. */
export function serve<Question = never, Answer = never>(
  work: (input: never, control: JobControl<Question, Answer>) => Promise<unknown>,
  close?: () => Promise<unknown>,
): void {
  const exchange = new Exchange((message) => parentPort?.postMessage(message));
  const jobs = new Map<number, AbortController>();
  parentPort?.on('message', (message: Message | 'close') => {
    if (message === 'close') {
      for (const job of jobs.values()) job.abort();
      void Promise.resolve(close?.()).finally(() => parentPort?.close());
    } else if ('cancel' in message) jobs.get(message.id)?.abort();
    else if ('input' in message) {
      const { id, input } = message;
      const job = new AbortController();
      const ask = (question: Question): Promise<Answer> => exchange.request(question, id).reply as Promise<Answer>;
      jobs.set(id, job);
      void exchange.answer(id, () => work(input as never, { signal: job.signal, ask }).finally(() => jobs.delete(id)));
    } else exchange.waiting.get(message.id)?.(message);
  });
}
