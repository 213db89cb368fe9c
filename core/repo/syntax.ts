import { Worker } from 'node:worker_threads';
import { SYMLINK } from '../patch/model';
import type { FileState } from '../patch/tree';
import { assetPath } from '../support/assets';
import { messageOf } from '../support/errors';
import { decodeProse } from '../support/text';
import { grammarOf, type Grammar } from './grammars';

export interface SyntaxRequest {
  id: number;
  grammar: Grammar;
  before: string;
  after: string;
}

export interface SyntaxOutcome {
  /** The line of the first error, if the file parsed cleanly before and no longer does. */
  brokenAt?: number;
  /** Why the file could not be checked. */
  failure?: string;
}

export type SyntaxReply = SyntaxOutcome & { id: number };

const LARGEST_FILE_MB = 2;

/** Parses in a worker, which starts on first use. */
export class SyntaxChecker {
  private worker?: Worker;
  private readonly waiting = new Map<number, (outcome: SyntaxOutcome) => void>();
  private nextId = 0;

  async check(path: string, before: FileState, after: FileState): Promise<SyntaxOutcome> {
    const grammar = grammarOf(path);
    if (!grammar || before.mode === SYMLINK || after.mode === SYMLINK) return {};
    if (after.content.length > LARGEST_FILE_MB * 2 ** 20) return { failure: `it is over ${LARGEST_FILE_MB} MB` };
    const request = {
      id: this.nextId++,
      grammar,
      before: decodeProse(before.content),
      after: decodeProse(after.content),
    };
    return new Promise((resolve) => {
      this.waiting.set(request.id, resolve);
      this.worker ??= this.start();
      this.worker.ref();
      this.worker.postMessage(request satisfies SyntaxRequest);
    });
  }

  async close(): Promise<void> {
    await this.worker?.terminate();
  }

  private start(): Worker {
    const worker = new Worker(assetPath('dist', 'syntax-worker.js'));
    let failure = 'the parser was stopped';
    worker.on('message', ({ id, ...outcome }: SyntaxReply) => {
      this.waiting.get(id)?.(outcome);
      this.waiting.delete(id);
      if (this.waiting.size === 0) worker.unref();
    });
    worker.on('error', (error) => (failure = messageOf(error)));
    worker.on('exit', () => {
      this.worker = undefined;
      for (const resolve of this.waiting.values()) resolve({ failure });
      this.waiting.clear();
    });
    return worker;
  }
}
