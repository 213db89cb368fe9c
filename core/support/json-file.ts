import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { InputError, LimitError } from './errors';
import { readJsonLines, type JsonLine } from './json-lines';
import { readLimited } from './read-limited';
import { decodeProse } from './text';

export async function readTextFile(file: string, mostMegabytes: number): Promise<string> {
  const tooLarge = (): LimitError => new LimitError(`${file} is larger than the limit of ${mostMegabytes} MB.`);
  return decodeProse(await readLimited(file, mostMegabytes * 2 ** 20, tooLarge));
}

/** One JSON document as people write it: comments and trailing commas are allowed. */
export async function readJsonFile(file: string, mostMegabytes: number): Promise<unknown> {
  return parseDocument(file, await readTextFile(file, mostMegabytes));
}

function parseDocument(file: string, text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split('\n').length;
  throw new InputError(`${file}: line ${line} is not valid JSON (${printParseErrorCode(first.error)})`);
}

const LARGEST_DOCUMENT_MB = 400;

/** The records of a file that is JSON Lines, one list, or one object. `where` names a record in an error. */
export async function readJsonRecords(file: string): Promise<{ value: unknown; where: string }[]> {
  const lines: JsonLine[] = [];
  let size = 0;
  for await (const line of readJsonLines(file)) {
    lines.push(line);
    if (lines[0]?.error === undefined && line.error !== undefined) throw new InputError(`${file}: ${line.error}`);
    if ((size += line.text?.length ?? 0) > LARGEST_DOCUMENT_MB * 2 ** 20)
      throw new LimitError(`${file} is one JSON document of over ${LARGEST_DOCUMENT_MB} MB. Save it as JSON Lines.`);
  }
  const [first] = lines;
  const values = first?.error === undefined ? lines : [{ line: 1, value: asOneDocument(file, lines) }];
  return values.flatMap(({ line, value }) =>
    Array.isArray(value)
      ? value.map((item: unknown, index) => ({ value: item, where: `${file}, record ${index + 1}` }))
      : { value, where: values.length > 1 ? `${file}, line ${line}` : file },
  );
}

/** A line of a document, such as the last string of a list, can be JSON by itself. */
function asOneDocument(file: string, lines: readonly JsonLine[]): unknown {
  const parts = lines.map(
    ({ line, text, value }, index) =>
      '\n'.repeat(line - (lines[index - 1]?.line ?? 1)) + (text ?? JSON.stringify(value)),
  );
  return parseDocument(file, parts.join(''));
}
