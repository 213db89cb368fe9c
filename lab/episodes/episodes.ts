import pLimit, { type LimitFunction } from 'p-limit';
import type { Locator } from '../../core/locate/locator';
import type { SyntaxReader } from '../../core/repo/syntax';
import { InputError, LimitError } from '../../core/support/errors';
import { chatMessageOf, chatToolOf, upToLastReply, type ChatMessage, type ChatTool } from './chat-form';
import { turnsOf, type EpisodeRequest, type OpenEpisode } from './environment';
import { Generating } from './generating';
import { Locating } from './locating';

export const AGENTS = ['locator', 'generator', 'one-shot', 'prober'] as const;

export interface Opening {
  episode: string;
  messages: ChatMessage[];
  tools: ChatTool[];
}

const MOST_OPEN = 4096;

/** The episodes that a trainer has open. Requests on one take their turns, and those on others run side by side. */
export class Episodes {
  private readonly open = new Map<string, { own: OpenEpisode; turns: LimitFunction }>();
  private readonly locating: Locating;
  private readonly generating: Generating;
  private count = 0;

  constructor(
    locator: Locator,
    syntax: SyntaxReader,
    private readonly openProbing: (request: EpisodeRequest) => Promise<OpenEpisode>,
  ) {
    [this.locating, this.generating] = [new Locating(syntax), new Generating(locator, syntax)];
  }

  async reset(agent: (typeof AGENTS)[number], request: EpisodeRequest): Promise<Opening> {
    this.checkRoom();
    if (agent === 'prober') return this.add(await this.openProbing(request));
    if (agent === 'locator') return this.add(await this.locating.open(request));
    return this.add(await this.generating.open(agent === 'generator' ? 'tools' : agent, request));
  }

  step(episode: string, text: string, isCut?: boolean): Promise<object> {
    return this.inTurn(episode, async ({ rollout }) => {
      const { reply, messages, ending } = await rollout.step(text, isCut);
      return { reply: chatMessageOf(reply), messages: messages.map(chatMessageOf), done: ending !== undefined, ending };
    });
  }

  /** Closes it too. */
  reward(episode: string): Promise<object> {
    return this.ending(episode, async (own) => {
      const run = await own.rollout.finish();
      const { ending, messages } = run.trace;
      return {
        ...(await own.outcome()),
        turns: turnsOf(run),
        ending,
        messages: upToLastReply(messages).map(chatMessageOf),
      };
    });
  }

  async close(episode: string): Promise<void> {
    await this.ending(episode, ({ rollout }) => rollout.finish());
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.open.keys()].map((episode) => this.close(episode)));
  }

  private checkRoom(): void {
    if (this.open.size < MOST_OPEN) return;
    throw new LimitError(`${MOST_OPEN} episodes are open, which is the limit. End each with env.reward or env.close.`);
  }

  private add(own: OpenEpisode): Opening {
    const episode = `episode-${++this.count}`;
    this.open.set(episode, { own, turns: pLimit(1) });
    const { opening, tools } = own.rollout.episode;
    return { episode, messages: opening.map(chatMessageOf), tools: tools.map(({ spec }) => chatToolOf(spec)) };
  }

  private ending<T>(episode: string, work: (own: OpenEpisode) => Promise<T>): Promise<T> {
    const result = this.inTurn(episode, (own) => work(own).finally(() => own.release()));
    this.open.delete(episode);
    return result;
  }

  private inTurn<T>(episode: string, work: (own: OpenEpisode) => Promise<T>): Promise<T> {
    const entry = this.open.get(episode);
    if (!entry) throw new InputError(`There is no open episode "${episode}".`);
    return entry.turns(work, entry.own);
  }
}
