import { hasCode, uncommented, type Line } from '../lines';
import type { ReviewedFile } from '../reviewed-file';
import type { Rule } from '../rule';

export const noSourceChange: Rule = {
  name: 'no-source-change',
  criterion: 'approach',
  severity: 'warning',
  summary: 'Only tests, docs, comments or scratch files change, though there is an issue to fix or rivals change code.',
  check({ files, edit, issue, rivals, source }) {
    const [file] = files;
    const addsModule = files.some(
      ({ role, kind, added }) =>
        (role === 'source' || role === 'config') && kind !== 'modify' && (kind !== 'add' || added.some(hasCode)),
    );
    const changesOtherThings = files.some(
      ({ role, runs, path }) =>
        (runs.length === 0 && role !== 'scratch') || /\.(lock|json)$|requirements|CMakeLists/.test(path),
    );
    const isExpected = issue.trim() !== '' || rivals.some(({ touchesSource }) => touchesSource);
    if (!file || edit.touchesSource || source.some(changesCode) || addsModule || changesOtherThings || !isExpected)
      return [];
    const isAboutDocs = /\b(doc(s|umentation|strings?)?|typo|readme|comments?)\b/i.test(
      issue.slice(0, issue.indexOf('\n') + 1 || 200),
    );
    const message =
      'No source code changes, only tests, docs, comments or scripts. The program does what it did before.';
    return [
      {
        file,
        line: file.runs[0]?.line ?? 1,
        message,
        evidence: files.map(({ path }) => path).join(', '),
        severity: isAboutDocs ? 'info' : 'warning',
      },
    ];
  },
};

/** The patch text alone can take code for a docstring. A syntax tree knows better. */
function changesCode({ after, added, removed }: ReviewedFile): boolean {
  const codeOf = (lines: Line[]): string => lines.filter(hasCode).map(uncommented).join('').replace(/\s/g, '');
  return after?.tree !== undefined && codeOf(added) !== codeOf(removed);
}
