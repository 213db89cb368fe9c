import type { Usage } from '../../llm/chat';
import type { Episode } from '../../llm/episode';

export interface ProberRun {
  model: string;
  usage: Usage;
  trace?: string;
  problem?: string;
}

/** Plays the prober's episode: a language model here, and a trainer in the lab. */
export interface Prober {
  contextTokens?: number;
  play(episode: Episode<true>): Promise<ProberRun | undefined>;
}
