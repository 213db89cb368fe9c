import type { SourceEdit } from '../../agreement/source-edit';
import { hasCode, uncommented, type Line } from './lines';
import type { ReviewedFile } from './reviewed-file';
import type { Side } from './syntax/verdict';

const READ_BY_PROGRAMS = /\.(lock|json)$|requirements|constraints|CMakeLists|(^|\/)(templates?|locales?|prompts?)\//;
const PLAIN_COMMENT = /^\s*($|#(?!!|.*coding[:=])|\/\/(?!go:|\/ <| ?\+build)|\/?\*(?!\w))/;

/** Only tests, docs, comments or scratch files change. In doubt it is false, as such a patch is no contender. */
export function changesNoCode(files: readonly ReviewedFile[], edit: SourceEdit): boolean {
  return !edit.touchesSource && !files.some(mayChangeCode);
}

function mayChangeCode(file: ReviewedFile): boolean {
  const { role, kind, path, runs, added, removed, before, after } = file;
  if (role === 'scratch') return false;
  // A mode, a rename or a binary file.
  if (runs.length === 0 || READ_BY_PROGRAMS.test(path)) return true;
  if (role !== 'source' && role !== 'config') return false;
  if (kind !== 'modify') return kind !== 'add' || added.some(hasCode);
  // The patch text alone can take code for a docstring. A syntax tree knows better.
  if (!after?.tree) return !isSame(added, removed, ({ text }) => (PLAIN_COMMENT.test(text) ? '' : text));
  return (
    !isSame(added, removed, (line) => (hasCode(line) ? uncommented(line) : '')) ||
    added.some((line) => !hasCode(line) && isInValue(after, line.number)) ||
    removed.some((line) => !hasCode(line) && isInValue(before, line.oldNumber))
  );
}

function isSame(added: readonly Line[], removed: readonly Line[], codeOf: (line: Line) => string): boolean {
  const joined = (lines: readonly Line[]): string => lines.map(codeOf).join('').replace(/\s/g, '');
  return joined(added) === joined(removed);
}

/** Whether the line lies in a string that the program uses, and not in a docstring. */
function isInValue(side: Side | undefined, line: number): boolean {
  const tree = side?.tree;
  return !!tree?.nodes.some(
    (node) =>
      node.type === 'string' &&
      node.parent?.type !== 'expression_statement' &&
      tree.lineOf(node) <= line &&
      line <= tree.endLineOf(node),
  );
}
