import type { Node } from '@vscode/tree-sitter-wasm';
import type { Grammar } from './grammars';

/** The line of the first syntax error in a tree, counted from 1. */
export function firstErrorLine(root: Node, grammar: Grammar): number | undefined {
  const node = root.hasError ? firstError(root) : grammar === 'python' ? firstIndentationError(root) : undefined;
  return node && node.startPosition.row + 1;
}

function firstError(root: Node): Node {
  let node = root;
  for (;;) {
    const child = node.children.find((candidate) => candidate?.hasError);
    if (!child) return node;
    node = child;
  }
}

/** The Python grammar accepts an empty block and a stray indent, which are what botched edits most often leave. */
function firstIndentationError(root: Node): Node | undefined {
  for (const block of [root, ...root.descendantsOfType('block')]) {
    if (!block) continue;
    const statements = block.namedChildren.filter((node): node is Node => node !== null && !node.isExtra);
    const column = block === root ? 0 : statements[0]?.startPosition.column;
    if (column === undefined) return block;
    const stray = statements.find(
      ({ startPosition }, index) =>
        startPosition.column !== column && startPosition.row !== statements[index - 1]?.endPosition.row,
    );
    if (stray) return stray;
  }
  return undefined;
}
