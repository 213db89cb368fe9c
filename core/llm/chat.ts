import type { Control } from '../support/progress';

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it: parsed if it was JSON, and not yet checked. */
  input: unknown;
}

export type Message =
  | { role: 'system' | 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ToolCall[]; reasoning?: string }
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

export interface ChatRequest extends Sampling {
  messages: readonly Message[];
  tools: readonly ToolSpec[];
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

export interface ChatReply {
  /** Without the model's thinking, and without calls that it wrote as text. */
  text: string;
  reasoning?: string;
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

export function totalUsage(parts: readonly Usage[]): Usage {
  return {
    inputTokens: parts.reduce((sum, { inputTokens }) => sum + inputTokens, 0),
    outputTokens: parts.reduce((sum, { outputTokens }) => sum + outputTokens, 0),
  };
}
