import { runAgent, type AgentLimits, type AgentRun } from '../../core/llm/agent';
import type { ChatModel, ChatReply, ChatRequest, Message } from '../../core/llm/chat';
import { cleanReply } from '../../core/llm/clean-reply';
import type { Episode } from '../../core/llm/episode';
import type { Ending } from '../../core/llm/trace';
import { InputError } from '../../core/support/errors';

export interface Turn {
  reply: Message;
  /** What the model is told next. Empty once the episode is done. */
  messages: Message[];
  ending?: Ending;
}

// A trainer may take its optimizer step in the middle of an episode.
const NO_CLOCK = { seconds: 1_000_000, tokens: Infinity };

/** Turns the agent loop inside out: it runs as in the editor, and the caller gives each of the model's replies. */
export class Rollout<Result> {
  private readonly stopper = new AbortController();
  private readonly run: Promise<AgentRun<Result>>;
  private waiting?: { request: ChatRequest; answer: (reply: ChatReply) => void };
  private onRequest?: () => void;
  private turn: Promise<AgentRun<Result> | undefined>;

  constructor(
    readonly episode: Episode<Result>,
    limits: Partial<AgentLimits>,
    name = 'policy',
  ) {
    const { signal } = this.stopper;
    const model: ChatModel = {
      id: name,
      complete: (request) =>
        new Promise((answer, reject) => {
          this.waiting = { request, answer };
          signal.onabort = (): void => reject(signal.reason as Error);
          this.onRequest?.();
        }),
    };
    const asked = this.nextRequest();
    this.run = runAgent(model, episode, { signal, limits: { ...limits, ...NO_CLOCK } });
    this.turn = Promise.race([asked, this.run]);
  }

  /** Takes a reply as the model wrote it, thinking and calls included. One step must end before the next begins. */
  async step(text: string, isCut = false): Promise<Turn> {
    if ((await this.turn) || !this.waiting) throw new InputError('This episode is done. Ask for its reward.');
    const { request, answer } = this.waiting;
    this.turn = Promise.race([this.nextRequest(), this.run]);
    answer(cleanReply({ text, isCut }, request));
    const ended = await this.turn;
    const [reply, ...messages] = (ended?.trace ?? this.waiting.request).messages.slice(request.messages.length);
    if (!reply) throw new InputError('This episode was closed.');
    return { reply, messages: ended ? [] : messages, ending: ended?.trace.ending };
  }

  /** Settles when it ends, by itself or by `finish`. */
  get ended(): Promise<unknown> {
    return this.run;
  }

  /** Ends it, if it has not ended by itself. */
  finish(): Promise<AgentRun<Result>> {
    this.stopper.abort();
    return this.run;
  }

  private nextRequest(): Promise<undefined> {
    return new Promise((resolve) => (this.onRequest = (): void => resolve(undefined)));
  }
}
