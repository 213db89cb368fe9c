import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { InputError, LimitError } from './errors';
import { readLimited } from './read-limited';
import { decodeProse } from './text';

export async function readTextFile(file: string, mostMegabytes: number): Promise<string> {
  const tooLarge = (): LimitError => new LimitError(`${file} is larger than the limit of ${mostMegabytes} MB.`);
  return decodeProse(await readLimited(file, mostMegabytes * 2 ** 20, tooLarge));
}

/** One JSON document as people write it: comments and trailing commas are allowed. */
export async function readJsonFile(file: string, mostMegabytes: number): Promise<unknown> {
  const text = await readTextFile(file, mostMegabytes);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split('\n').length;
  throw new InputError(`${file}: line ${line} is not valid JSON (${printParseErrorCode(first.error)})`);
}
