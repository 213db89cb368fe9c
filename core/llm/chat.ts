import type { Control } from '../support/progress';

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it: parsed if it was JSON, and not yet checked. */
  input: unknown;
}

/** What a provider sent with a reply and wants back with it, such as signed thinking. Only its backend reads it. */
export type Echo = Record<string, unknown>;

export type Message =
  | { role: 'system' | 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ToolCall[]; reasoning?: string; echo?: Echo }
  | { role: 'tool'; callId: string; name: string; text: string };

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface Sampling {
  temperature?: number;
  seed?: number;
  /** For one reply. */
  maxTokens?: number;
}

/** The files that a task is about: a commit, or without one the working tree. */
export interface Ground {
  root: string;
  commit?: string;
  isOtherClone?: boolean;
}

export interface ChatRequest extends Sampling {
  /** Where a coding agent starts. */
  ground?: Ground;
  messages: readonly Message[];
  tools: readonly ToolSpec[];
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** In US dollars, where an agent reports it. */
  cost?: number;
}

export interface ChatReply {
  /** Without the model's thinking, and without calls that it wrote as text. */
  text: string;
  reasoning?: string;
  echo?: Echo;
  calls: ToolCall[];
  /** It stopped at the limit of tokens. */
  isCut: boolean;
  usage: Usage;
}

/** A language model. `complete` has made the retries that could help by the time it throws a `ModelError`. */
export interface ChatModel {
  /** `provider:name` */
  readonly id: string;
  /** The size of its window, where that is known. */
  readonly contextTokens?: number;
  /** How many requests its server takes at a time, where that is bounded. */
  readonly concurrency?: number;
  /** A coding agent, which reads the repository by itself. Each request is a whole run of it, on the user's plan. */
  readonly isAgent?: boolean;
  complete(request: ChatRequest, control: Control): Promise<ChatReply>;
}

export type Fault =
  | 'unreachable'
  | 'unauthorized'
  | 'rate-limit'
  | 'server'
  | 'stalled'
  | 'cut-stream'
  | 'context'
  | 'malformed'
  | 'refused';

/** The message names the cause and the mend, and holds no key. */
export class ModelError extends Error {
  override name = 'ModelError';

  constructor(
    readonly fault: Fault,
    message: string,
  ) {
    super(message);
  }
}

/** Its tokens and its cost, each only if it is known. */
export function usageWords({ inputTokens, outputTokens, cost }: Usage): string[] {
  const [sent = '', received = ''] = [inputTokens, outputTokens].map((count) => count.toLocaleString('en-US'));
  return [
    ...(inputTokens + outputTokens > 0 ? [`${sent} tokens sent, ${received} received`] : []),
    ...(cost ? [`$${cost.toFixed(cost < 0.01 ? 4 : 2)}`] : []),
  ];
}

export function totalUsage(parts: readonly Usage[]): Usage {
  const costs = parts.flatMap(({ cost }) => cost ?? []);
  return {
    ...(costs.length > 0 && { cost: costs.reduce((sum, cost) => sum + cost) }),
    inputTokens: parts.reduce((sum, { inputTokens }) => sum + inputTokens, 0),
    outputTokens: parts.reduce((sum, { outputTokens }) => sum + outputTokens, 0),
  };
}
