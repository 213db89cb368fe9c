import { languageOf } from '../../patch/file-roles';
import type { HunkLine, Patch } from '../../patch/model';
import type { Finding } from '../review/finding';
import type { ReviewedFile } from '../review/reviewed-file';

const TYPE = String.raw`[\w.]+(?:\[[^=]*?\]|<[^=]*?>)?(?: \| [\w.]+(?:\[[^=]*?\])?)*`;
const ANNOTATIONS: Record<string, [RegExp, string][]> = {
  python: [
    [new RegExp(String.raw`^(\s*(?!(?:else|try|except|finally)\b)[\w.]+): ${TYPE} = `), '$1 = '],
    [new RegExp(String.raw`(?<=^\s*(?:async )?def .*[(, ]\w+): ${TYPE}(?: (=) |(?=[,)]))`, 'g'), '$1'],
    [/^(\s*(?:async )?def .*\)) -> [^:]+:/, '$1:'],
  ],
  typescript: [
    [new RegExp(String.raw`\b((?:const|let|var) [\w$]+): ${TYPE} = `), '$1 = '],
    [new RegExp(String.raw`\): ${TYPE} (\{|=>)`), ') $1'],
  ],
};
const MARKER = /^\s*@(Override|override|typing\.override|final)\s*$/;
const LONGEST_LINE = 300;

/**
 * The patch without its debug output and the type annotations that it adds. Those would make it more or less like its
 * rivals by chance, so that a flaw could help. Undefined if it has neither.
 */
export function essenceOf(
  patch: Patch,
  reviewed: readonly ReviewedFile[],
  findings: readonly Finding[],
): Patch | undefined {
  const mayGo = ({ kind, text }: HunkLine): boolean => kind !== ' ' && /: |->|@/.test(text);
  const hasPrints = findings.some(({ rule }) => rule === 'debug-output');
  let count = 0;
  const files = patch.files.map((file) => {
    const forms = ANNOTATIONS[languageOf(file.path) ?? ''] ?? [];
    const plain = (text: string): string =>
      text.length > LONGEST_LINE || !/: |->/.test(text)
        ? text
        : forms.reduce((own, [form, rest]) => own.replace(form, rest), text);
    const prints = findings.filter((one) => one.rule === 'debug-output' && one.file === file.path);
    const numbered = reviewed.find(({ path }) => path === file.path)?.hunks;
    const hunks = file.hunks.map((hunk, at) => {
      if (!hasPrints && !hunk.lines.some(mayGo)) return hunk;
      const earlier = count;
      const lines = hunk.lines.flatMap((line, index): HunkLine | [] => {
        if (line.kind === ' ') return line;
        const number = numbered?.[at]?.[index]?.number ?? 0;
        const isPrint = prints.some(({ line: first, fix }) =>
          fix?.kind === 'drop-lines' ? fix.line <= number && number <= fix.endLine : first === number,
        );
        const text = line.kind === '+' && (isPrint || MARKER.test(line.text)) ? undefined : plain(line.text);
        if (text !== line.text) count++;
        return text === undefined ? [] : { ...line, text };
      });
      return count === earlier ? hunk : { ...hunk, lines: withoutRewrites(lines, hunk.lines) };
    });
    return { ...file, hunks };
  });
  return count > 0 ? { ...patch, files } : undefined;
}

/** A line that only gained an annotation is then no edit at all. */
function withoutRewrites(lines: HunkLine[], originals: readonly HunkLine[]): HunkLine[] {
  for (const line of lines.filter((one) => one.kind === '+' && !originals.includes(one))) {
    const at = lines.indexOf(line);
    const start = lines.findLastIndex(({ kind }, index) => index < at && kind === ' ') + 1;
    const old = lines.findIndex(
      ({ kind, text }, index) => index >= start && index < at && kind === '-' && text === line.text,
    );
    if (old === -1) continue;
    lines.splice(at, 1);
    lines[old] = { ...line, kind: ' ' };
  }
  return lines;
}
