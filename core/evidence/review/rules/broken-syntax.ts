import { newErrorLine } from '../reviewed-file';
import type { Rule } from '../rule';

export const brokenSyntax: Rule = {
  name: 'broken-syntax',
  criterion: 'precision',
  severity: 'error',
  summary: 'A file that parsed no longer does. A new source file that does not parse is a warning.',
  check: ({ files, source }) =>
    files.flatMap((file) => {
      const line = newErrorLine(file);
      const isNew = file.kind === 'add';
      if (line === undefined || (isNew && !source.includes(file))) return [];
      const message = isNew
        ? 'This new file has a syntax error here.'
        : 'The file parsed cleanly before, and now has a syntax error here.';
      return { file, line, message, severity: isNew ? 'warning' : 'error' };
    }),
};
