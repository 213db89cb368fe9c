import { writeAtomically } from '../support/atomic-file';

export function writeJsonLines(path: string, rows: readonly unknown[]): Promise<void> {
  // Line by line, as the whole may be longer than a string can be.
  return writeAtomically(path, Buffer.concat(rows.map((row) => Buffer.from(`${JSON.stringify(row)}\n`))));
}
