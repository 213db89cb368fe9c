import { changesNoCode } from '../no-code';
import type { Rule } from '../rule';

export const noSourceChange: Rule = {
  name: 'no-source-change',
  criterion: 'approach',
  severity: 'warning',
  summary: 'Only tests, docs, comments or scratch files change, though there is an issue to fix or rivals change code.',
  readsRivals: true,
  check({ files, edit, issue, rivals }) {
    const [file] = files;
    const isExpected = issue.trim() !== '' || rivals.some(({ touchesSource }) => touchesSource);
    if (!file || !isExpected || !changesNoCode(files, edit)) return [];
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
