import { readdir, realpath, stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { join } from 'node:path';
import { readPredictions } from '../patch/predictions';
import { decodePatch, tryReadPatch } from '../patch/read';
import { describeFileError, InputError } from '../support/errors';
import { sha256 } from '../support/hash';
import { checkCandidateCount, issueTooLarge, LIMITS, patchTooLarge } from '../support/limits';
import { readLimited } from '../support/read-limited';
import { decodeProse } from '../support/text';
import type { Loaded, Source } from './source';

const PATCH_NAME = /\.(patch|diff)$/i;
const MAY_HOLD_A_PATCH = /\.(txt|md|eml|mbox|jsonl?|pred)$/i;

export async function readIssue(source: string | Readable): Promise<string> {
  const text = decodeProse(await readLimited(source, LIMITS.issueBytes, issueTooLarge));
  if (text.includes('\0'))
    throw new InputError('The issue is not text. Save it as UTF-8, or as UTF-16 with a byte order mark.');
  return text;
}

export async function readPatchText(source: string | Readable, id: string): Promise<string> {
  return decodePatch(await readLimited(source, LIMITS.patchBytes, () => patchTooLarge(id)));
}

/** One candidate, or one for each entry if the text is a file of SWE-bench predictions. */
export function loadText(source: Source, text: string, key = `text ${source.id} ${sha256(text)}`): Loaded[] {
  const predictions = readPredictions(text) ?? [];
  if (predictions.length < 2) return [{ source, key, patch: text, notes: [] }];
  checkCandidateCount(predictions.length);
  const names = [predictions.map(({ model }) => model), predictions.map(({ instanceId }) => instanceId)].find(
    (list) => new Set(list).size === list.length && !list.includes(undefined),
  );
  return predictions.map(({ patch }, index) => ({
    source: { id: `${source.id}#${names?.[index] ?? index + 1}`, text: patch },
    key: `${key}#${index}`,
    patch,
    notes: [],
  }));
}

export async function loadFile(id: string, path: string): Promise<Loaded[]> {
  const key = await realpath(path).catch(() => path);
  return loadText({ id, location: path }, await readPatchText(path, id), key);
}

/** The `.patch` and `.diff` files directly in a folder, and the text files there that turn out to hold a patch. */
export async function patchFilesIn(folder: string, leaveOut: ReadonlySet<string>): Promise<string[]> {
  const names = await readdir(folder).catch((error: unknown) => {
    throw describeFileError(error, folder);
  });
  const visible = names
    .filter((name) => !name.startsWith('.'))
    .sort(new Intl.Collator('en', { numeric: true }).compare);
  checkCandidateCount(visible.filter((name) => PATCH_NAME.test(name)).length);
  const found: string[] = [];
  for (const name of visible) {
    const path = join(folder, name);
    const isOtherText = MAY_HOLD_A_PATCH.test(name) && !leaveOut.has(await realpath(path).catch(() => path));
    if (PATCH_NAME.test(name) || (isOtherText && (await holdsPatch(path)))) found.push(name);
  }
  return found;
}

async function holdsPatch(path: string): Promise<boolean> {
  try {
    if (!(await stat(path).catch(() => undefined))?.isFile()) return false;
    const text = await readPatchText(path, path);
    return readPredictions(text) !== undefined || tryReadPatch(text) !== undefined;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
