import type { Rule } from '../rule';

export const brokenSyntax: Rule = {
  name: 'broken-syntax',
  criterion: 'precision',
  severity: 'error',
  summary: 'A file that parsed no longer does. A new source or JSON file that does not parse is a warning.',
  check: ({ files, source }) =>
    files.flatMap((file) => {
      const isNew = file.kind === 'add';
      if (!file.fault || (isNew && !source.includes(file) && file.role !== 'config')) return [];
      const what = isNew
        ? 'This new file has a syntax error here'
        : 'The file parsed cleanly before, and now has a syntax error here';
      const { line, message } = file.fault;
      return { file, line, message: `${what}: ${message.replace(/\.$/, '')}.`, severity: isNew ? 'warning' : 'error' };
    }),
};
