import type { DeviceReport } from '../inference/session';
import type { Control } from '../support/progress';
import type { ChatRequest, Echo, Usage } from './chat';

/** A reply as it came, with any thinking and calls still in its text. */
export interface RawReply {
  text: string;
  reasoning?: string;
  echo?: Echo;
  /** `input` may be a string of JSON. */
  calls?: { id?: string; name: string; input: unknown }[];
  isCut?: boolean;
  usage?: Partial<Usage>;
}

export interface Attempt extends Control {
  signal: AbortSignal;
  /** To be called as parts of the reply arrive. Silence after one is a stall much sooner than silence before any. */
  onPart: (mayPause?: boolean) => void;
}

/** One way to reach a model. It makes one attempt; retries, timeouts and clean-up are added around it. */
export interface Backend {
  contextTokens?: number;
  /** The server that is waited for. */
  readonly host?: string;
  /** Where it ran, if that is in this process. */
  readonly device?: DeviceReport;
  /** It cannot fall silent, so it needs no timeout. */
  neverStalls?: boolean;
  /** Throws a `ModelError` for a fault that it can name. */
  send(request: ChatRequest, attempt: Attempt): Promise<RawReply>;
}

/** Code has about three characters to a token, and prose about four. */
export function estimateTokens(value: unknown): number {
  return Math.ceil((typeof value === 'string' ? value : JSON.stringify(value)).length / 3.5);
}
