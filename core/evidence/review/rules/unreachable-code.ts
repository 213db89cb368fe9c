import { indentOf } from '../../../agreement/scopes';
import { statementsOf, type SyntaxTree } from '../../../repo/syntax-tree';
import { addedLineNumbers, codeAfter, soundTree, type ReviewedFile } from '../reviewed-file';
import { hitAt, sightings, type Hit, type Rule } from '../rule';
import { isBlock } from '../safe-fixes';

const LEAVES = /^\s*(return|raise|throw|break|continue)\b(?![\w.]| *=)/;
// These are hoisted, are jumped to, or make a function a generator.
const STILL_COUNTS =
  /function|class_declaration|label|case|preproc|_item$|empty_statement|type_alias|interface|^rescue|^ensure|^else/;
const MESSAGE = 'This can never run: the line before it always leaves.';

export const unreachableCode: Rule = {
  name: 'unreachable-code',
  criterion: 'precision',
  severity: 'warning',
  summary: 'Code follows a return, throw, break or continue in the same block.',
  check: ({ code }) =>
    code.flatMap((file) => {
      const tree = soundTree(file);
      return tree ? inTree(file, tree) : file.after ? [] : inText(file);
    }),
};

function inTree(file: ReviewedFile, tree: SyntaxTree): Hit[] {
  const added = addedLineNumbers(file);
  return tree.nodes.flatMap((block) => {
    const statements = block.whole && isBlock(block) ? statementsOf(block) : [];
    const exit = statements.findIndex(
      (node) => !/modifier|preproc/.test(node.type) && LEAVES.test(tree.source.text.slice(node.start, node.start + 12)),
    );
    const [leaving, next] = [statements[exit], statements[exit + 1]];
    const isExempt =
      !next ||
      (STILL_COUNTS.test(next.type) && tree.grammar !== 'python') ||
      /^(yield|break)\b/.test(tree.textOf(next)) ||
      statements[exit - 1]?.type === 'attribute_item';
    if (!leaving || isExempt || !(added.has(tree.lineOf(leaving)) || added.has(tree.lineOf(next)))) return [];
    return { file, line: tree.lineOf(next), endLine: tree.endLineOf(statements.at(-1) ?? next), message: MESSAGE };
  });
}

function inText(file: ReviewedFile): Hit[] {
  const endsStatement = file.language === 'python' ? /[\w)\]"']\s*$/ : /;\s*$/;
  return sightings([file], LEAVES).flatMap(({ line }) => {
    const [next] = codeAfter(file, line, 1);
    const isComplete =
      endsStatement.test(line.code) && line.code.split(/[([{]/).length === line.code.split(/[)\]}]/).length;
    const follows =
      next &&
      indentOf(next.text) === indentOf(line.text) &&
      /^\s*(?!case\b|default\b|function\b|yield\b|break\b|else\b)\w/.test(next.code);
    return isComplete && follows && file.language === 'python'
      ? hitAt({ file, line: next }, MESSAGE)
      : isComplete && follows && indentOf(line.text) > 0
        ? hitAt({ file, line: next }, MESSAGE, { severity: 'info' })
        : [];
  });
}
