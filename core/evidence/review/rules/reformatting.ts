import { indentOf } from '../../../agreement/scopes';
import { plural } from '../../../support/text';
import { hasCode, type Line, type Run } from '../lines';
import type { ReviewedFile } from '../reviewed-file';
import type { Hit, Rule } from '../rule';

const WARN_FROM_LINES = 10;

export const reformatting: Rule = {
  name: 'reformatting',
  criterion: 'minimality',
  severity: 'warning',
  summary: `Lines change only in spacing, wrapping or quotes. Below ${WARN_FROM_LINES} lines in a file it is information.`,
  check: ({ code }) =>
    code.flatMap((file) => {
      const runs = file.runs.filter((run) => onlyReformats(run, file));
      const total = runs.reduce((count, { removed }) => count + removed.length, 0);
      return runs.map(({ line, added, removed }, index): Hit => ({
        file,
        line,
        endLine: line + added.length - 1,
        message:
          index === 0 && runs.length > 1
            ? `${plural(total, 'line')} of this file change only in formatting, starting here.`
            : `${plural(removed.length, 'line')} here only ${removed.length === 1 ? 'changes' : 'change'} in formatting.`,
        evidence: added[0]?.text,
        severity: index === 0 && total >= WARN_FROM_LINES ? 'warning' : 'info',
        fix: { kind: 'drop-hunk' },
      }));
    }),
};

/** Spaces inside strings count, and so does whether two words are apart. */
function essence(lines: readonly Line[]): string {
  const tokens = lines.flatMap(({ text }) => text.match(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|\S/g) ?? []);
  // A trailing comma is style, unless it is the only comma, which makes a tuple in Python.
  const hasOtherComma = tokens.indexOf(',') !== tokens.lastIndexOf(',');
  return tokens
    .join(' ')
    .replaceAll("'", '"')
    .replace(hasOtherComma ? / ,(?= [)\]}])/g : / ,(?= [\]}])/g, '');
}

function saysTheSame({ added, removed }: Run): boolean {
  const letters = (lines: Line[]): number =>
    lines.reduce((count, { text }) => count + text.replace(/\W+/g, '').length, 0);
  return (
    added.length > 0 && removed.length > 0 && letters(added) === letters(removed) && essence(added) === essence(removed)
  );
}

function onlyReformats(run: Run, file: ReviewedFile): boolean {
  const { added, removed, line } = run;
  if (!added.some(hasCode) || !removed.some(hasCode) || !saysTheSame(run)) return false;
  const depths = (lines: Line[]): number[] => lines.filter(hasCode).map(({ text }) => indentOf(text));
  const [now, then] = [depths(added), depths(removed)];
  if (file.language === 'python') return now.length === then.length ? now.join() === then.join() : now[0] === then[0];
  // A block that is wrapped in a new `if` has to move in.
  return now[0] === then[0] || !file.runs.some((other) => Math.abs(other.line - line) < 200 && !saysTheSame(other));
}
