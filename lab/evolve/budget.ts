import type { Usage } from '../../core/llm/chat';
import type { EvolveResult } from './report';

/** Time stops the work at once. Tokens stop it between two steps, so that each call finishes at least one. */
export class Budget {
  readonly signal: AbortSignal;
  ended?: EvolveResult['stopped'];
  private readonly stop = new AbortController();
  private readonly timer?: NodeJS.Timeout;
  private tokens = 0;

  constructor(
    private readonly limits: { minutes?: number; tokens?: number },
    cancel: AbortSignal | undefined,
  ) {
    this.signal = cancel ? AbortSignal.any([cancel, this.stop.signal]) : this.stop.signal;
    if (limits.minutes !== undefined) this.timer = setTimeout(() => this.end('minutes'), limits.minutes * 60_000);
  }

  async spending<T extends { usage: Usage }>(work: () => Promise<T>): Promise<T> {
    if (this.tokens >= (this.limits.tokens ?? Infinity)) this.end('tokens');
    this.signal.throwIfAborted();
    const result = await work();
    this.tokens += result.usage.inputTokens + result.usage.outputTokens;
    return result;
  }

  close(): void {
    clearTimeout(this.timer);
  }

  private end(which: EvolveResult['stopped']): void {
    this.ended ??= which;
    this.stop.abort();
  }
}
