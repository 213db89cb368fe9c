import { safePath } from '../../patch/safe-path';
import { InputError } from '../../support/errors';
import { linesOf } from '../review/lines';
import type { CodeReader } from './code-reader';
import type { Entrant } from './judgement';

export interface Citation {
  file?: string | null;
  /** A number, or a range such as `12-15`. Without it, the whole file is meant. */
  line?: number | string | null;
  end_line?: number | string | null;
}

/** The lines that a finding cites, in the file after the patch or before it if that is deleted. It throws if they are not real. */
export async function citedLines(
  { patch, fitted }: Entrant,
  cited: Citation,
  reader: CodeReader,
): Promise<{ file: string; line: number; endLine: number; text: string }> {
  const [, named = '', suffix] = /^(.*?)(?::(\d[\d-]*))?$/s.exec(cited.file?.trim() ?? '') ?? [];
  const only = patch.files.length === 1 ? patch.files[0]?.path : undefined;
  if (named === '' && only === undefined) throw new InputError('It names no file.');
  const file = safePath(named || (only ?? ''));
  const own = patch.files.findLast(({ path }) => path === file);
  const isDeleted = own?.kind === 'delete';
  const shown = linesOf(file, own?.hunks ?? [])
    .flat()
    .filter(({ kind }) => isDeleted || kind !== '-')
    .map(({ kind, number, oldNumber, text }) => ({ kind, text, number: isDeleted ? oldNumber : number }));
  const written = String(cited.line ?? suffix ?? '').trim();
  if (!/^(|(lines? ?|L)?\d+(\s*(-|–|to|\.\.|:|,)\s*L?\d+)*)$/i.test(written))
    throw new InputError('Its line is neither a number nor a range such as 12-15.');
  const [first = 0, ...others] = `${written} ${cited.end_line ?? ''}`.match(/\d+/g)?.map(Number) ?? [];
  // A finding on a whole file stands at its first edit.
  const line = first || (shown.find(({ kind }) => kind !== ' ') ?? shown[0])?.number || 1;
  if (own?.binary) return { file, line: 1, endLine: 1, text: '' };
  if (!fitted) {
    const found = shown.find(({ number }) => number === line);
    if (!own || (first && !found)) throw new InputError(`The patch does not show ${file}${first ? `:${line}` : ''}.`);
    return {
      file,
      line,
      endLine: Math.max(line, Math.min(others.at(-1) ?? 0, shown.at(-1)?.number ?? 0)),
      text: found?.text ?? '',
    };
  }
  const source = await reader.text(isDeleted ? { ...fitted, changes: [] } : fitted, file);
  if (first > source.lineCount) throw new InputError(`${file} has only ${source.lineCount} lines after that patch.`);
  return {
    file,
    line,
    endLine: Math.max(line, Math.min(others.at(-1) ?? 0, source.lineCount)),
    text: source.line(line),
  };
}
