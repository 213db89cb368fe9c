import { safePath } from '../../patch/safe-path';
import { linesOf } from '../review/lines';
import { InputError } from '../../support/errors';
import type { CodeReader } from './code-reader';
import type { Entrant } from './judgement';

/** The line that a finding cites, in the file after the patch or before it if that is deleted. Undefined if it is not real. */
export async function citedLine(
  { patch, fitted }: Entrant,
  cited: { file: string; line: number },
  reader: CodeReader,
): Promise<{ file: string; text: string } | undefined> {
  const { line } = cited;
  if (!Number.isInteger(line) || line < 1) return undefined;
  try {
    const file = safePath(cited.file);
    const own = patch.files.findLast(({ path }) => path === file);
    const isDeleted = own?.kind === 'delete';
    if (fitted) {
      const source = await reader.text(isDeleted ? { ...fitted, changes: [] } : fitted, file);
      return line <= source.lineCount ? { file, text: source.line(line) } : undefined;
    }
    const found = linesOf(file, own?.hunks ?? [])
      .flat()
      .find(({ kind, number, oldNumber }) => (isDeleted ? oldNumber === line : kind !== '-' && number === line));
    return found && { file, text: found.text };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
