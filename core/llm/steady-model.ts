import { setTimeout as sleep } from 'node:timers/promises';
import type { LimitFunction } from 'p-limit';
import { inTurn } from '../support/parallel';
import type { DeviceReport } from '../inference/session';
import { InputError, messageOf } from '../support/errors';
import type { Control } from '../support/progress';
import type { Backend, RawReply } from './backend';
import { ModelError, type ChatModel, type ChatReply, type ChatRequest, type Fault } from './chat';
import { cleanReply } from './clean-reply';
import { LONGEST_RETRY_AFTER_SECONDS, TimedFault } from './faults';

/** What the models of one endpoint share. */
export interface Gate {
  turns: LimitFunction;
  /** When the endpoint said that it would take requests again. */
  closedUntil: number;
}

/** How often each kind of fault is tried again. The rest would only fail the same way. */
const RETRIES: Partial<Record<Fault, number>> = {
  'rate-limit': 4,
  server: 3,
  'cut-stream': 2,
  malformed: 2,
  unreachable: 1,
  stalled: 1,
};
/** A local model reads a long prompt slowly, and may have to be loaded first. */
const LEAST_FIRST_PART_SECONDS = 30;

const WAIT_WORTH_TELLING_MS = 4000;

function secondsFrom(variable: string, usual: number): number {
  const seconds = Number(process.env[variable] || usual);
  if (!(seconds > 0 && seconds <= 86_400)) throw new InputError(`${variable} must be a number of seconds, up to a day`);
  return seconds;
}

/** What every provider shares: a bound on concurrency, a stall timeout, retries, and the clean-up of replies. */
export class SteadyModel implements ChatModel {
  private readonly stallSeconds = secondsFrom('PATCHJURY_STALL_SECONDS', 120);
  private readonly firstPartSeconds = Math.max(this.stallSeconds * 5, LEAST_FIRST_PART_SECONDS);
  private readonly retrySeconds = secondsFrom('PATCHJURY_RETRY_SECONDS', 1);
  readonly contextTokens?: number;
  private hasToldOfWait = false;

  constructor(
    readonly id: string,
    private readonly backend: Backend,
    private readonly gate: Gate,
    private readonly redact: (text: string) => string = (text) => text,
  ) {
    this.contextTokens = backend.contextTokens;
  }

  get concurrency(): number {
    return this.gate.turns.concurrency;
  }

  get device(): DeviceReport | undefined {
    return this.backend.device;
  }

  async complete(request: ChatRequest, control: Control): Promise<ChatReply> {
    const raw = await inTurn(this.gate.turns, () => this.retrying(request, control), control.signal);
    // A server may echo the key, and replies are kept in traces.
    const redacted = JSON.stringify(raw, (_, value: unknown) =>
      typeof value === 'string' ? this.redact(value) : value,
    );
    return cleanReply(JSON.parse(redacted) as RawReply, request);
  }

  private async retrying(request: ChatRequest, control: Control): Promise<RawReply> {
    const { signal, onProgress } = control;
    for (let retries = 0; ; retries++) {
      while (this.gate.closedUntil > Date.now()) await sleep(this.gate.closedUntil - Date.now(), null, { signal });
      try {
        return await this.attempt(request, control);
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof ModelError)) throw error;
        const asked = error instanceof TimedFault ? error.retryAfterSeconds : 0;
        if (retries >= (RETRIES[error.fault] ?? 0) || asked > LONGEST_RETRY_AFTER_SECONDS) throw error;
        this.gate.closedUntil = Math.max(this.gate.closedUntil, Date.now() + asked * 1000);
        // The jitter keeps agents that failed together from coming back together.
        const seconds = asked || this.retrySeconds * 2 ** retries * (1 + Math.random() / 2);
        onProgress?.(`Trying again in ${Math.ceil(seconds)} s: ${error.message}`);
        await sleep(seconds * 1000, null, { signal });
      }
    }
  }

  private async attempt(request: ChatRequest, { signal: outer, onProgress }: Control): Promise<RawReply> {
    outer?.throwIfAborted();
    const ended = new AbortController();
    const cancel = (): void => ended.abort(outer?.reason);
    outer?.addEventListener('abort', cancel);
    let timer: NodeJS.Timeout | undefined;
    const onPart = (mayPause = false): void => {
      const seconds = mayPause ? this.firstPartSeconds : this.stallSeconds;
      clearTimeout(timer);
      if (this.backend.neverStalls || ended.signal.aborted) return;
      timer = setTimeout(() => ended.abort(stalled(this.id, seconds)), seconds * 1000);
    };
    onPart(true);
    const telling = setTimeout(() => this.tellOfWait(onProgress), WAIT_WORTH_TELLING_MS);
    const onAnyPart = (mayPause?: boolean): void => {
      clearTimeout(telling);
      onPart(mayPause);
    };
    const { signal } = ended;
    try {
      // A backend that does not heed the signal must not hold up its caller.
      return await new Promise<RawReply>((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason as Error));
        this.backend.send(request, { signal, onProgress, onPart: onAnyPart }).then(resolve, reject);
      });
    } catch (error) {
      if (error instanceof ModelError || signal.aborted) throw error;
      throw new ModelError('refused', `${this.id} failed (${messageOf(error)}). Check the model, or use another.`);
    } finally {
      for (const one of [timer, telling]) clearTimeout(one);
      outer?.removeEventListener('abort', cancel);
      ended.abort();
    }
  }

  private tellOfWait(onProgress: Control['onProgress']): void {
    const { host } = this.backend;
    if (host !== undefined) onProgress?.(`Waiting for ${host} to answer for ${this.id}.`, !this.hasToldOfWait);
    this.hasToldOfWait = true;
  }
}

function stalled(id: string, seconds: number): ModelError {
  const mend = 'See whether the server is overloaded, or allow it longer in PATCHJURY_STALL_SECONDS.';
  return new ModelError('stalled', `${id} stalled: nothing came for ${seconds} s. ${mend}`);
}
