import { messageOf } from '../support/errors';
import type { Control } from '../support/progress';
import { plural } from '../support/text';
import {
  ModelError,
  totalUsage,
  type ChatModel,
  type ChatReply,
  type Message,
  type Sampling,
  type ToolSpec,
  type Usage,
} from './chat';
import { callTool, type Episode, type Step } from './episode';
import { newTraceId, type Ending, type Trace, type TraceSink } from './trace';

export interface AgentLimits {
  turns: number;
  /** Sent and received, over all turns. */
  tokens: number;
  seconds: number;
  callsPerTurn: number;
}

export interface AgentOptions extends Control, Sampling {
  limits?: Partial<AgentLimits>;
  keepTrace?: TraceSink;
}

export interface AgentRun<Result> {
  /** An episode that did not finish may still have one, if it could be salvaged. */
  result?: Result;
  trace: Trace;
}

export const DEFAULT_LIMITS: AgentLimits = { turns: 30, tokens: 600_000, seconds: 900, callsPerTurn: 5 };
/** For a coding agent, a turn is a whole run. */
export const MOST_AGENT_RUNS = 3;
const MOST_REPEATS = 3;
const CUT_OFF = 'Your reply was cut off at the length limit, and was not used. Answer more briefly.';
const LEFT_OUT = '[This output was dropped to make room.]';

type Outcome<Result> = Pick<Trace, 'ending' | 'problem'> & { result?: Result };

/** The one loop of all agents. Every way to end, a fault and a cancel included, is an `Ending` and not an exception. */
export async function runAgent<Result>(
  model: ChatModel,
  episode: Episode<Result>,
  options: AgentOptions = {},
): Promise<AgentRun<Result>> {
  const started = new Date();
  const conversation = new Conversation(model, episode, options);
  const outcome = await conversation.run();
  const result = outcome.ending === 'finished' ? outcome.result : episode.salvage?.();
  const trace: Trace = {
    id: newTraceId(started),
    agent: episode.agent,
    model: model.id,
    started: started.toISOString(),
    milliseconds: Date.now() - started.getTime(),
    sampling: conversation.sampling,
    tools: conversation.tools,
    messages: conversation.messages.map((one) => ('echo' in one ? { ...one, echo: undefined } : one)),
    usage: conversation.usage,
    ...outcome,
    result,
  };
  await options.keepTrace?.(trace).catch((error: unknown) => {
    options.onProgress?.(`The trace could not be stored: ${messageOf(error)}`);
  });
  return { result, trace };
}

class Conversation<Result> {
  readonly messages: Message[];
  readonly sampling: Sampling;
  readonly tools: ToolSpec[];
  usage: Usage = totalUsage([]);
  private readonly limits: AgentLimits;
  private readonly clock = new AbortController();
  private readonly control: Control & { signal: AbortSignal };
  /** The outputs of tools before this message no longer fit the window. The trace keeps them. */
  private droppedBefore = 0;

  constructor(
    private readonly model: ChatModel,
    private readonly episode: Episode<Result>,
    private readonly options: AgentOptions,
  ) {
    const { temperature, seed, maxTokens, signal, onProgress, limits } = options;
    this.messages = [...episode.opening];
    this.sampling = { temperature, seed, maxTokens };
    this.tools = episode.tools.flatMap(({ spec, onlyReads }) => (model.isAgent && onlyReads ? [] : spec));
    const usual = model.isAgent ? { ...DEFAULT_LIMITS, turns: MOST_AGENT_RUNS, tokens: Infinity } : DEFAULT_LIMITS;
    const limit = (name: keyof AgentLimits): number => limits?.[name] ?? usual[name];
    this.limits = {
      turns: limit('turns'),
      tokens: limit('tokens'),
      seconds: limit('seconds'),
      callsPerTurn: limit('callsPerTurn'),
    };
    this.control = { signal: signal ? AbortSignal.any([signal, this.clock.signal]) : this.clock.signal, onProgress };
  }

  async run(): Promise<Outcome<Result>> {
    const timer = setTimeout(() => this.clock.abort(), this.limits.seconds * 1000);
    try {
      return await this.takeTurns();
    } catch (error) {
      if (this.options.signal?.aborted) return { ending: 'cancelled', problem: 'It was cancelled.' };
      if (this.clock.signal.aborted) return atLimit('time-limit', `${this.limits.seconds} seconds`);
      if (error instanceof ModelError) return { ending: 'fault', problem: error.message };
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  private async takeTurns(): Promise<Outcome<Result>> {
    const { limits, episode, messages } = this;
    let [lastReply, repeats, cuts] = ['', 0, 0];
    for (let turn = 1; turn <= limits.turns; turn++) {
      this.control.signal.throwIfAborted();
      if (this.usage.inputTokens + this.usage.outputTokens >= limits.tokens)
        return atLimit('token-limit', `${limits.tokens} tokens`);
      if (turn === limits.turns && turn > 1 && episode.lastTurnReminder)
        messages.push({ role: 'user', text: episode.lastTurnReminder });
      const reply = await this.ask();
      const { text, calls, reasoning, echo, isCut } = reply;
      this.usage = totalUsage([this.usage, reply.usage]);
      // Half a call or half an edit could be taken for a whole one.
      messages.push({ role: 'assistant', text, calls: isCut ? [] : calls, reasoning, ...(echo && !isCut && { echo }) });
      cuts = isCut ? cuts + 1 : 0;
      if (isCut && (cuts > 1 || turn === limits.turns)) {
        const problem = `${this.model.id} stopped at the length limit. Allow it more tokens for a reply, or use another model.`;
        return { ending: 'fault', problem };
      }
      const ended = isCut ? this.say({ output: CUT_OFF }) : await this.act(reply);
      if (ended) return { ending: 'finished', ...ended };

      const said = JSON.stringify([calls.length > 0 ? '' : text, calls.map(({ name, input }) => [name, input])]);
      [lastReply, repeats] = [said, said === lastReply ? repeats + 1 : 1];
      if (repeats >= MOST_REPEATS) {
        return {
          ending: 'stuck',
          problem: `${this.model.id} gave the same reply ${repeats} times. A stronger model may do better.`,
        };
      }
    }
    return atLimit('turn-limit', plural(limits.turns, 'turn'));
  }

  private say(step: Step<Result>): { result: Result } | undefined {
    if ('result' in step) return step;
    this.messages.push({ role: 'user', text: step.output });
    return undefined;
  }

  /** Every call gets an answer, as providers refuse a conversation in which one has none. */
  private async act({ text, calls }: ChatReply): Promise<{ result: Result } | undefined> {
    if (calls.length === 0) return this.say(await this.episode.onText(text, this.control));
    const { callsPerTurn } = this.limits;
    let ended: { result: Result } | undefined;
    for (const [index, call] of calls.entries()) {
      let step: Step<Result> = {
        output: `Not run: ${ended ? 'the task has ended' : `a turn has at most ${callsPerTurn} calls`}.`,
      };
      if (!ended && index < callsPerTurn) step = await callTool(this.episode, call, this.control);
      if ('result' in step) ended = step;
      this.messages.push({
        role: 'tool',
        callId: call.id,
        name: call.name,
        text: 'output' in step ? step.output : 'Done.',
      });
    }
    return ended;
  }

  /** When the window is full, the older half of the tools' output goes, for as long as there is any. */
  private async ask(): Promise<ChatReply> {
    const [{ tools }, { ground }] = [this, this.episode];
    for (;;) {
      const messages = this.messages.map((message, index) =>
        message.role === 'tool' && index < this.droppedBefore ? { ...message, text: LEFT_OUT } : message,
      );
      try {
        return await this.model.complete(
          { ...this.sampling, messages, tools, ...(this.model.isAgent && { ground }) },
          this.control,
        );
      } catch (error) {
        const kept = [...messages.keys()].filter(
          (index) => index >= this.droppedBefore && messages[index]?.role === 'tool',
        );
        if (!(error instanceof ModelError) || error.fault !== 'context' || kept.length === 0) throw error;
        this.droppedBefore = (kept[Math.floor((kept.length - 1) / 2)] ?? 0) + 1;
      }
    }
  }
}

/** Tells the user what a role will take of their plan, before it does. */
export function announceRuns(model: ChatModel, role: string, [least, most]: [number, number], control: Control): void {
  const count = least === most ? plural(most, 'run') : `${least} to ${most} runs`;
  if (model.isAgent) control.onProgress?.(`The ${role} takes ${count} of ${model.id}.`, true);
}

export function atLimit(ending: Ending, limit: string): { ending: Ending; problem: string } {
  return { ending, problem: `It reached the limit of ${limit} without an answer.` };
}
