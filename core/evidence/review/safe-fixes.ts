import { statementsOf, type SyntaxNode } from '../../repo/syntax-tree';
import type { Fix } from './finding';
import { addedLineNumbers, soundTree, type ReviewedFile } from './reviewed-file';

const BLOCK =
  /^(module|program|source_file|translation_unit|block|statement_block|statement_list|compound_statement|body_statement|constructor_body)$/;

export function isBlock(node: SyntaxNode): boolean {
  return BLOCK.test(node.type);
}

/** Dropping the statement on a line is safe if the patch added all of it, it has its lines to itself, and its block survives. */
export function dropStatement(file: ReviewedFile, line: number): Fix | undefined {
  const tree = soundTree(file);
  const statement = tree?.nodes.findLast(
    (node) =>
      node.named && node.parent && isBlock(node.parent) && !isBlock(node) && tree.lineOf(node) === line && node.whole,
  );
  if (!tree || !statement) return undefined;
  const endLine = tree.endLineOf(statement);
  const added = addedLineNumbers(file);
  const { source } = tree;
  const beside =
    source.text.slice(source.startOf(line), statement.start) +
    source.text.slice(statement.end, source.startOf(endLine + 1));
  const isAlone = /^[\s;]*((#|\/\/).*\s*)?$/.test(beside) && !statement.type.endsWith('comment');
  const emptiesBlock = tree.grammar === 'python' && statementsOf(statement.parent).length === 1;
  const isAllNew = Array.from({ length: endLine - line + 1 }, (_, offset) => line + offset).every((number) =>
    added.has(number),
  );
  return isAlone && isAllNew && !emptiesBlock ? { kind: 'drop-lines', line, endLine } : undefined;
}
