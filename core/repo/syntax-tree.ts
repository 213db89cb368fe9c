import type { Grammar } from './grammars';

/** A syntax node as plain data, which can cross from the worker. Offsets are into the text. */
export interface PlainNode {
  type: string;
  /** Its role in the parent, such as `name` or `body`. */
  field?: string;
  named: boolean;
  start: number;
  end: number;
  children: PlainNode[];
  /** Set where the children are complete. Elsewhere the tree is only an outline of definitions and imports. */
  whole: boolean;
}

export interface SyntaxNode extends PlainNode {
  children: SyntaxNode[];
  parent?: SyntaxNode;
}

/** Text that knows its lines, counted from 1. */
export class LinedText {
  private knownStarts?: number[];

  /** A function is called when the text is first needed. */
  constructor(private content: string | (() => string)) {}

  get text(): string {
    return typeof this.content === 'string' ? this.content : (this.content = this.content());
  }

  private get starts(): number[] {
    if (this.knownStarts) return this.knownStarts;
    const { text } = this;
    const starts = [0];
    for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
    return (this.knownStarts = starts);
  }

  get lineCount(): number {
    return this.starts.length - Number(this.starts.at(-1) === this.text.length);
  }

  lineAt(offset: number): number {
    const { starts } = this;
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low + 1;
  }

  startOf(line: number): number {
    return this.starts[line - 1] ?? (line < 1 ? 0 : this.text.length);
  }

  line(line: number): string {
    return this.text.slice(this.startOf(line), this.startOf(line + 1)).replace(/\r?\n$/, '');
  }
}

/** A file's tree: whole in the definitions around the lines that were asked for, and an outline elsewhere. */
export class SyntaxTree {
  /** Parents before children. */
  readonly nodes: SyntaxNode[] = [];
  /** Where the grammar first stumbles. It also does on some valid code, so this is no verdict. */
  readonly errorLine: number | undefined;

  constructor(
    readonly grammar: Grammar,
    readonly source: LinedText,
    readonly root: SyntaxNode,
    errorOffset: number | undefined,
  ) {
    for (let pending = [root], node = pending.pop(); node; node = pending.pop()) {
      this.nodes.push(node);
      if (node.children.length === 0) continue;
      for (const child of node.children.toReversed()) {
        child.parent = node;
        pending.push(child);
      }
    }
    const offset = errorOffset ?? (grammar === 'python' ? this.misindented()?.start : undefined);
    this.errorLine = offset === undefined ? undefined : source.lineAt(offset);
  }

  textOf(node: SyntaxNode | undefined): string {
    return node ? this.source.text.slice(node.start, node.end) : '';
  }

  lineOf(node: SyntaxNode): number {
    return this.source.lineAt(node.start);
  }

  endLineOf(node: SyntaxNode): number {
    return this.source.lineAt(Math.max(node.start, node.end - 1));
  }

  /** The Python grammar accepts an empty block and a stray indent, which are what botched edits most often leave. */
  private misindented(): SyntaxNode | undefined {
    const column = (node: SyntaxNode): number => node.start - this.source.startOf(this.lineOf(node));
    for (const block of this.nodes) {
      if (block !== this.root && (block.type !== 'block' || (!block.children.length && !block.whole))) continue;
      const statements = statementsOf(block);
      if (!statements[0] && block !== this.root) return block;
      const expected = block === this.root || !statements[0] ? 0 : column(statements[0]);
      const stray = statements.find((node, index) => {
        const previous = statements[index - 1];
        return column(node) !== expected && !(previous && this.endLineOf(previous) === this.lineOf(node));
      });
      if (stray) return stray;
    }
    return undefined;
  }
}

export function fieldOf(node: SyntaxNode | undefined, name: string): SyntaxNode | undefined {
  return node?.children.find((child) => child.field === name);
}

export function isComment(node: PlainNode): boolean {
  return node.type.endsWith('comment') || node.type === 'line_continuation';
}

/** A node's named children, less comments. */
export function statementsOf(node: SyntaxNode | undefined): SyntaxNode[] {
  return node?.children.filter((child) => child.named && !isComment(child)) ?? [];
}

export function ancestorOf(node: SyntaxNode, matches: (ancestor: SyntaxNode) => boolean): SyntaxNode | undefined {
  let ancestor = node.parent;
  while (ancestor && !matches(ancestor)) ancestor = ancestor.parent;
  return ancestor;
}
