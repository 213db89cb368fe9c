import { PassThrough } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { messageOf } from '../support/errors';
import type { ShellResult, Talk } from './processes';

/** A line that starts with this holds a message as JSON. Whatever else a program writes is only its log. */
export const MESSAGE_MARK = '@@patchjury ';

const LONGEST_LINE = 64 * 2 ** 20;

/** What a program did in place of sending a message. */
export type Silence = { silence: 'timeout' } | { silence: 'ended'; exitCode?: number; log: string };

/** A command that keeps running in a checkout. It reads JSON lines on stdin, and writes marked lines to stdout. */
export class Dialogue {
  private readonly input = new PassThrough();
  private readonly stop = new AbortController();
  private readonly decoder = new StringDecoder();
  private readonly messages: unknown[] = [];
  private readonly finished: Promise<void>;
  private partial = '';
  private ending?: Silence | Error;
  private wake?: () => void;

  constructor(start: (talk: Talk) => Promise<ShellResult>) {
    const talk = { input: this.input, stop: this.stop.signal, onOutput: (chunk: Buffer) => this.hear(chunk) };
    this.finished = start(talk)
      .then(
        ({ exitCode, output }): Silence => ({ silence: 'ended', exitCode, log: logOf(output) }),
        (error: unknown) => (error instanceof Error ? error : new Error(messageOf(error))),
      )
      .then((ending) => {
        this.ending = ending;
        this.wake?.();
      });
  }

  send(message: unknown): void {
    this.input.write(`${JSON.stringify(message)}\n`);
  }

  /** The candidate's code can write messages too, so check their shape. Throws on a cancel, or if the sandbox fails. */
  async next(timeoutMs: number): Promise<{ message: unknown } | Silence> {
    if (this.messages.length === 0 && !this.ending) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((this.wake = resolve), timeoutMs)));
      clearTimeout(timer);
    }
    if (this.messages.length > 0) return { message: this.messages.shift() };
    if (this.ending instanceof Error) throw this.ending;
    return this.ending ?? { silence: 'timeout' };
  }

  /** Ends the command with all that it started. */
  async close(): Promise<void> {
    this.stop.abort();
    await this.finished;
  }

  private hear(chunk: Buffer): void {
    const lines = this.decoder.write(chunk).split('\n');
    lines[0] = this.partial + (lines[0] ?? '');
    const rest = lines.pop() ?? '';
    this.partial = rest.length > LONGEST_LINE ? '' : rest;
    for (const line of lines.filter((one) => one.startsWith(MESSAGE_MARK))) {
      try {
        this.messages.push(JSON.parse(line.slice(MESSAGE_MARK.length)));
      } catch {
        continue; // Another process wrote into the middle of it.
      }
    }
    if (this.messages.length > 0) this.wake?.();
  }
}

function logOf(output: string): string {
  return output
    .slice(-100_000)
    .split('\n')
    .filter((line) => line.trim() && !line.startsWith(MESSAGE_MARK))
    .slice(-20)
    .join('\n');
}
