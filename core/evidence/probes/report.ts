import type { Usage } from '../../llm/chat';
import { textOf, type Outcome } from './script';

// These types are part of the JSON that `patchjury rank` and `patchjury probe` print. Their text is untrusted.

/** What one statement did. Equal outcomes have equal text. */
export interface BehaviourRow {
  code: string;
  base: string;
  /** By id. */
  outcomes: Record<string, string>;
  /** The messages of exceptions, which are shown and not compared. */
  baseMessage?: string;
  messages?: Record<string, string>;
  /** It changes from one run to the next, so the differences may mean nothing. A ranking has no such row. */
  unstable?: boolean;
}

export interface Behaviour {
  /** The inputs that tell candidates apart, the easiest of each split first, and then the examples. */
  rows: (BehaviourRow & { id: string; script: string; source: string; wanted?: string; isTyped?: boolean })[];
  /** The candidates that ran, grouped by their behaviour on all the inputs tried. */
  alike: string[][];
  /** How many inputs ran on every candidate, and how many of those are known to reach changed code. */
  tried: number;
  relevant: number;
  notRun: { id: string; cause: string }[];
  notes: string[];
  /** Absent unless a model was asked for probes. */
  prober?: { model: string; usage: Usage; trace?: string; problem?: string };
}

export function rowOf(code: string, base: Outcome, outcomes: readonly [string, Outcome][]): BehaviourRow {
  const messages = outcomes.flatMap(([id, { raises }]) => (raises?.message ? [[id, raises.message] as const] : []));
  return {
    code,
    base: textOf(base),
    outcomes: Object.fromEntries(outcomes.map(([id, outcome]) => [id, textOf(outcome)])),
    baseMessage: base.raises?.message || undefined,
    messages: messages.length > 0 ? Object.fromEntries(messages) : undefined,
  };
}
