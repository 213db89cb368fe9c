import { InputError, messageOf, type Control } from '../../../core';
import { readJsonLines, type JsonLine } from '../../../lab';
import { warn } from '../terminal';

export async function* rowsOf(file: string, { signal }: Control): AsyncGenerator<JsonLine> {
  for await (const row of readJsonLines(file === '-' ? process.stdin : file)) {
    signal?.throwIfAborted();
    yield row;
  }
}

/** Silence would look like success when an earlier step of a pipeline wrote nothing. */
export async function* batchRowsOf(file: string, control: Control): AsyncGenerator<JsonLine> {
  let isEmpty = true;
  for await (const row of rowsOf(file, control)) {
    isEmpty = false;
    yield row;
  }
  if (isEmpty) warn(`${file === '-' ? 'Standard input' : file} has no rows.`);
}

/** The line of JSON that answers one row. A bad row is answered too. */
export async function answerRow(
  { line, value, error }: JsonLine,
  work: (value: unknown, where: string) => Promise<object>,
): Promise<string> {
  const id = typeof value === 'object' && value !== null && 'id' in value ? value.id : null;
  try {
    if (error !== undefined) throw new InputError(error);
    return JSON.stringify({ id, ...(await work(value, `line ${line}`)) });
  } catch (failure) {
    return JSON.stringify({ id, error: messageOf(failure) });
  }
}
