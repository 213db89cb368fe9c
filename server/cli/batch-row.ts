import { InputError, messageOf, type BatchRanker, type JsonLine } from '../../core';

/** The line of JSON that answers one row. A bad row is answered too. */
export async function answerRow(ranker: BatchRanker, { line, value, error }: JsonLine): Promise<string> {
  const id = typeof value === 'object' && value !== null && 'id' in value ? value.id : null;
  try {
    if (error !== undefined) throw new InputError(error);
    return JSON.stringify({ id, ...(await ranker.rank(value, `line ${line}`)) });
  } catch (failure) {
    return JSON.stringify({ id, error: messageOf(failure) });
  }
}
