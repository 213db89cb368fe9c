import { LRUCache } from 'lru-cache';
import { messageOf } from '../support/errors';
import { Thread } from '../support/thread';
import { grammarOf, type Grammar } from './grammars';
import type { OffsetRange } from './syntax-outline';
import { SyntaxTree, type LinedText, type PlainNode } from './syntax-tree';

export interface SyntaxRequest {
  grammar: Grammar;
  path: string;
  text: string;
  focus: OffsetRange[];
}

export interface SyntaxReply {
  root: PlainNode;
  errorOffset?: number;
}

export type ParserRequest = Omit<SyntaxRequest, 'focus'>;

export interface SyntaxFault {
  line: number;
  message: string;
}

/** Neither is set for a file in no known language. */
export interface ParseResult {
  tree?: SyntaxTree;
  failure?: string;
}

export type LineRange = [first: number, last: number];

const LARGEST_FILE_MB = 2;

/** Parses in a worker, which starts on first use. */
export class SyntaxReader {
  private readonly thread = new Thread<SyntaxRequest, SyntaxReply>('syntax-worker.js', {
    idleMs: 60_000,
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
  });
  private readonly parsers = new Thread<ParserRequest, SyntaxFault[]>('parser-worker.js', { idleMs: 10_000 });
  /** Rivals edit the same lines, and call the same functions. */
  private readonly recent = new LRUCache<string, { text: string; result: Promise<ParseResult> }>({
    max: 64,
    maxSize: 2 ** 20,
  });

  async parse(path: string, source: LinedText, lines: readonly LineRange[]): Promise<ParseResult> {
    const grammar = grammarOf(path);
    if (!grammar) return {};
    if (source.text.length > LARGEST_FILE_MB * 2 ** 20) return { failure: `it is over ${LARGEST_FILE_MB} MB` };
    const key = `${path} ${source.text.length} ${lines.join(' ')}`;
    const known = this.recent.get(key);
    if (known?.text === source.text) return known.result;

    const focus = lines.map(([first, last]): OffsetRange => [source.startOf(first), source.startOf(last + 1) - 1]);
    const result = this.thread.run({ grammar, path, text: source.text, focus }).then(
      ({ root, errorOffset }) => ({ tree: new SyntaxTree(grammar, source, root, errorOffset) }),
      (error: unknown) => {
        this.recent.delete(key);
        return { failure: messageOf(error) };
      },
    );
    this.recent.set(key, { text: source.text, result }, { size: source.text.length + 1 });
    return result;
  }

  /** What Ruff's or TypeScript's own parser refuses. Undefined if it gave up. */
  faultsOf(request: ParserRequest): Promise<SyntaxFault[] | undefined> {
    return this.parsers.run(request).catch(() => undefined);
  }

  async close(): Promise<void> {
    await Promise.all([this.thread.terminate(), this.parsers.terminate()]);
  }
}
