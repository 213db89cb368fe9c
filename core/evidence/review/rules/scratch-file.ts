import type { ReviewedFile } from '../reviewed-file';
import type { Rule } from '../rule';

const REPORT =
  /^([\w-]*[_-])?(summary|report|analysis|solution|implementation|findings|investigation|plan|pr_description|fix(es)?|changes_made|output|results?)([_-][\w-]*)?\.(md|txt)$/i;
const LEFTOVER =
  /\.(orig|rej|bak|backup|pyc|swp|tmp)$|(^|\/)(__pycache__|node_modules|\.?venv)\/|(^|\/)\.DS_Store$|^[^/]+\.(log|db|sqlite3?|patch|diff)$/;

function whatItIs({ path, role }: ReviewedFile): string | undefined {
  if (role === 'scratch') return 'a script for trying things out';
  if (REPORT.test(path)) return 'a report on the work';
  return LEFTOVER.test(path) && !/(^|\/)(tests?|fixtures|testdata)\//.test(path)
    ? 'a leftover from editing or running'
    : undefined;
}

export const scratchFile: Rule = {
  name: 'scratch-file',
  criterion: 'minimality',
  severity: 'warning',
  summary: 'A reproduction script, a report or a leftover file is added.',
  check: ({ files, source }) =>
    files.flatMap((file) => {
      const what = file.kind === 'add' ? whatItIs(file) : undefined;
      if (!what) return [];
      const stem = file.path.replace(/^.*\/|\.\w+$/g, '');
      const isImported = source.some(({ added }) =>
        added.some(({ text }) => /\b(import|require|mod|from)\b/.test(text) && text.includes(stem)),
      );
      return isImported
        ? []
        : {
            file,
            line: 1,
            message: `This looks like ${what}, not part of the change.`,
            evidence: file.path,
            fix: { kind: 'drop-file' },
          };
    }),
};
