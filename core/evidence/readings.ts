import { LRUCache } from 'lru-cache';
import { sourceEditOf, type SourceEdit } from '../agreement/source-edit';
import { patchFromChanges } from '../patch/from-changes';
import { LONGEST_EDIT } from '../patch/line-diff';
import { countLines, PatchError, type Patch } from '../patch/model';
import { readPatch } from '../patch/read';
import type { FileChange } from '../patch/tree';
import type { SyntaxReader } from '../repo/syntax';
import { reviewedFiles, type ReviewedFile } from './review/reviewed-file';

/** What a change is by itself. Whatever else is worked out about it alone is kept under these objects. */
export interface Reading {
  patch: Patch;
  edit: SourceEdit;
  files: Promise<ReviewedFile[]>;
}

/** Counted in the bytes of the files that were parsed. Their trees take several times that. */
const kept = new LRUCache<string, Reading>({ max: 128, maxSize: 4 * 2 ** 20 });
/** A patch's text is small beside what is made of it. */
const LEAST_SIZE = 2 ** 15;

const parsed = new LRUCache<string, Patch>({
  max: 128,
  maxSize: 2 ** 20,
  sizeCalculation: (_, text) => text.length + 1,
});

/** The patch in a text, or why there is none. */
export function patchIn(text: string): Patch | PatchError {
  try {
    const patch = parsed.get(text) ?? readPatch(text);
    parsed.set(text, patch);
    return patch;
  } catch (error) {
    if (error instanceof PatchError) return error;
    throw error;
  }
}

/** Reads a change once, so that ranking again costs only the candidates that are new. `key` names it wholly. */
export function readingOf(
  key: string,
  given: Patch,
  changes: readonly FileChange[] | undefined,
  syntax: SyntaxReader,
): Reading {
  const known = kept.get(key);
  if (known) return known;
  const lines = countLines(given.files, '+') + countLines(given.files, '-');
  const patch = changes && lines <= LONGEST_EDIT ? patchFromChanges(changes) : given;
  // The worker parses while the rest is worked out.
  const files = reviewedFiles(patch, changes, syntax);
  const reading = { patch, files, edit: sourceEditOf(patch) };
  const sides = changes?.flatMap(({ before, after }) => [before, after]) ?? [];
  kept.set(key, reading, {
    size: sides.reduce((sum, side) => sum + (side?.content.length ?? 0), LEAST_SIZE + 100 * lines),
  });
  // A parser that gave up may succeed the next time.
  const forget = (): boolean => kept.delete(key);
  files.then((all) => all.some(({ parseFailure }) => parseFailure) && forget(), forget);
  return reading;
}
