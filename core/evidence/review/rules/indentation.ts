import { indentOf } from '../../../agreement/scopes';
import { hasCode } from '../lines';
import { codeAfter, oldTextOf, type ReviewedFile } from '../reviewed-file';
import { hitAt, type Hit, type Rule } from '../rule';

const OPENS_BLOCK = /^\s*(if|for|while|def|func|fn|function|try|else)\b.*[:{]\s*$/;

export const indentation: Rule = {
  name: 'indentation',
  criterion: 'consistency',
  severity: 'warning',
  summary: 'New lines use tabs in a file of spaces or the reverse. Another width of indent is information.',
  check: ({ code }) =>
    code.flatMap((file) => (file.kind === 'add' ? [] : (wrongCharacter(file) ?? wrongWidth(file) ?? []))),
};

function wrongCharacter(file: ReviewedFile): Hit | undefined {
  const seen = file.hunks.flat().filter(({ kind }) => kind !== '+');
  for (const [wrong, right] of [
    ['\t', '  '],
    ['  ', '\t'],
  ] as const) {
    const line = file.added.find(
      (added) => added.text.startsWith(wrong) && indentOf(added.code) === indentOf(added.text) && hasCode(added),
    );
    if (!line || seen.some(({ text }) => text.startsWith(wrong))) continue;
    const text = oldTextOf(file);
    const [wrongLines, rightLines] = [wrong, right].map((indent) => text.split(`\n${indent}`).length - 1);
    if ((rightLines ?? 0) > 20 * (wrongLines ?? 0)) {
      return hitAt(
        { file, line },
        wrong === '\t'
          ? 'This is indented with tabs, and the file with spaces.'
          : 'This is indented with spaces, and the file with tabs.',
      );
    }
  }
  return undefined;
}

function wrongWidth(file: ReviewedFile): Hit | undefined {
  const openers = file.before ? file.added.filter(({ code }) => OPENS_BLOCK.test(code)).slice(0, 20) : [];
  if (openers.length === 0) return undefined;
  const steps = [
    ...oldTextOf(file).matchAll(/^( *)(?:if|for|while|def|func|fn|function|try|else)\b.*[:{]\r?\n( *)\w/gm),
  ].map(([, outer = '', inner = '']) => inner.length - outer.length);
  const [usual] = steps;
  if (!usual || steps.some((step) => step !== usual)) return undefined;
  for (const opener of openers) {
    const [line] = codeAfter(file, opener, 1);
    const step = line?.kind === '+' ? indentOf(line.text) - indentOf(opener.text) : 0;
    if (line && step > 0 && step !== usual)
      return hitAt({ file, line }, `This block is indented by ${step}, and the file's by ${usual}.`, {
        severity: 'info',
      });
  }
  return undefined;
}
