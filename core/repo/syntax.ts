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
  private readonly thread = new Thread<SyntaxRequest, SyntaxReply>('syntax-worker.js');
  private readonly parsers = new Thread<ParserRequest, SyntaxFault[]>('parser-worker.js');

  async parse(path: string, source: LinedText, lines: readonly LineRange[]): Promise<ParseResult> {
    const grammar = grammarOf(path);
    if (!grammar) return {};
    if (source.text.length > LARGEST_FILE_MB * 2 ** 20) return { failure: `it is over ${LARGEST_FILE_MB} MB` };
    const focus = lines.map(([first, last]): OffsetRange => [source.startOf(first), source.startOf(last + 1) - 1]);
    return this.thread.run({ grammar, path, text: source.text, focus }).then(
      ({ root, errorOffset }) => ({ tree: new SyntaxTree(grammar, source, root, errorOffset) }),
      (error: unknown) => ({ failure: messageOf(error) }),
    );
  }

  /** What Ruff's or TypeScript's own parser refuses. Undefined if it gave up. */
  faultsOf(request: ParserRequest): Promise<SyntaxFault[] | undefined> {
    return this.parsers.run(request).catch(() => undefined);
  }

  async close(): Promise<void> {
    await Promise.all([this.thread.terminate(), this.parsers.terminate()]);
  }
}
