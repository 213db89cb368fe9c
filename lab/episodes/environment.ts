import type { AgentRun } from '../../core/llm/agent';
import type { Task, TaskPlace } from '../tasks/task';
import type { Rollout } from './rollout';

export interface EpisodeRequest {
  task: Task;
  place: TaskPlace;
  turns?: number;
  contextTokens?: number;
  /** For the locator: ending in exactly this many turns earns 1 more. */
  bonusTurns?: number;
  /** For the prober: the patches to tell apart. It is never shown their labels. */
  candidates?: readonly { patch: string; resolved: boolean }[];
}

export interface OpenEpisode {
  rollout: Rollout<unknown>;
  /** Ends the rollout. `masked` keeps it out of the loss. */
  outcome(): Promise<{ masked: boolean }>;
  release(): Promise<void>;
}

export function turnsOf({ trace }: AgentRun<unknown>): number {
  return trace.messages.filter(({ role }) => role === 'assistant').length;
}
