import { isCallable } from '../../repo/definitions';
import { ancestorOf } from '../../repo/syntax-tree';
import type { ReviewedFile } from '../review/reviewed-file';
import { differsFromBase, type Input } from './input';

/** Which changed lines of the first candidate the inputs executed, and how often that made a difference. */
export class Tracks {
  private readonly lines = new Map<string, { same: number; different: number }>();

  add(input: Input): void {
    for (const line of input.reached ?? []) {
      const count = this.lines.get(line) ?? { same: 0, different: 0 };
      count[differsFromBase(input) ? 'different' : 'same']++;
      this.lines.set(line, count);
    }
  }

  /** As `path:line`: of those that it executed, the one that most goes with a difference. The last of equals. */
  culpritOf({ reached = [] }: Input): string | undefined {
    const suspicion = (line: string): number => {
      const { same = 0, different = 0 } = this.lines.get(line) ?? {};
      return different / Math.sqrt(same + different || 1);
    };
    const inOrder = reached.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
    return inOrder.findLast((line) => reached.every((other) => suspicion(other) <= suspicion(line)));
  }

  /** The added lines on which a statement of a function starts, and that nothing executed. Go does not tell. */
  unreachedIn({ path, added, after, language }: ReviewedFile): number[] {
    const tree = after?.tree;
    if (!tree || !/^(python|\w+script)$/.test(language ?? '')) return [];
    const statements = tree.nodes.filter(
      (node) =>
        /_(statement|declaration)$/.test(node.type) && !/^["']/.test(tree.textOf(node)) && ancestorOf(node, isCallable),
    );
    const starts = new Set(statements.map((node) => tree.lineOf(node)));
    return added.map(({ number }) => number).filter((line) => starts.has(line) && !this.lines.has(`${path}:${line}`));
  }
}
