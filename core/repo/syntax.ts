import { Worker } from 'node:worker_threads';
import { assetPath } from '../support/assets';
import { messageOf } from '../support/errors';
import { grammarOf, type Grammar } from './grammars';
import type { OffsetRange } from './syntax-outline';
import { SyntaxTree, type LinedText, type PlainNode } from './syntax-tree';

export interface SyntaxRequest {
  id: number;
  grammar: Grammar;
  path: string;
  text: string;
  focus: OffsetRange[];
}

export type SyntaxReply = { id: number } & ({ root: PlainNode; errorOffset?: number } | { failure: string });

/** Neither is set for a file in no known language. */
export interface ParseResult {
  tree?: SyntaxTree;
  failure?: string;
}

export type LineRange = [first: number, last: number];

const LARGEST_FILE_MB = 2;

/** Parses in a worker, which starts on first use. */
export class SyntaxReader {
  private worker?: Worker;
  private readonly waiting = new Map<number, (reply: SyntaxReply) => void>();
  private nextId = 0;

  async parse(path: string, source: LinedText, lines: readonly LineRange[]): Promise<ParseResult> {
    const grammar = grammarOf(path);
    if (!grammar) return {};
    if (source.text.length > LARGEST_FILE_MB * 2 ** 20) return { failure: `it is over ${LARGEST_FILE_MB} MB` };
    const focus = lines.map(([first, last]): OffsetRange => [source.startOf(first), source.startOf(last + 1) - 1]);
    const request: SyntaxRequest = { id: this.nextId++, grammar, path, text: source.text, focus };
    const reply = await new Promise<SyntaxReply>((resolve) => {
      this.waiting.set(request.id, resolve);
      this.worker ??= this.start();
      this.worker.ref();
      this.worker.postMessage(request);
    });
    return 'root' in reply ? { tree: new SyntaxTree(grammar, source, reply.root, reply.errorOffset) } : reply;
  }

  async close(): Promise<void> {
    await this.worker?.terminate();
  }

  private start(): Worker {
    const worker = new Worker(assetPath('dist', 'syntax-worker.js'));
    let failure = 'the parser was stopped';
    worker.on('message', (reply: SyntaxReply) => {
      this.waiting.get(reply.id)?.(reply);
      this.waiting.delete(reply.id);
      if (this.waiting.size === 0) worker.unref();
    });
    worker.on('error', (error) => (failure = messageOf(error)));
    worker.on('exit', () => {
      this.worker = undefined;
      for (const [id, resolve] of this.waiting) resolve({ id, failure });
      this.waiting.clear();
    });
    return worker;
  }
}
