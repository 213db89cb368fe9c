import { posix } from 'node:path';
import { forEachOperand, type Context } from '../command';
import type { Entry } from '../files';
import { Refusal } from '../problems';
import { runRipgrep } from '../ripgrep';

/** Flags and paths each get this much of a command line, of which Windows allows 32,767 characters. */
const MOST_CHARACTERS = 12_000;

export interface Search {
  /** Ripgrep's own, each with its value after `=`. */
  flags: readonly string[];
  /** As the model wrote them. */
  paths: readonly string[];
  readsInput: boolean;
  /** May throw a `CommandError`. */
  isWanted?: (entry: Entry, written: string) => boolean;
}

/** Ripgrep is given only paths that were found in the copy, and never the model's own text for them. */
export async function search({ flags, paths, readsInput, isWanted }: Search, context: Context): Promise<number> {
  const { files, place, signal, write, complain } = context;
  if (flags.join(' ').length > MOST_CHARACTERS || flags.some((flag) => flag.includes('\0'))) {
    throw new Refusal('The pattern is too long, or holds a NUL. Search for a short piece of text.');
  }
  const batches: string[][] = paths.length > 0 ? [] : [readsInput ? ['-'] : []];
  let length = 0;
  const failures = await forEachOperand(paths, context, async (written) => {
    let path = '-';
    if (written !== '-') {
      const entry = files.open(place.folder, written);
      if (isWanted?.(entry, written) === false) return;
      if (entry.kind === 'file' && entry.unread && paths.length === 1) await files.text(entry, written);
      path = posix.relative(`/${place.folder.path}`, `/${entry.path}`) || '.';
      if (path === '-' || (written.startsWith('./') && path !== '.')) path = `./${path}`;
    }
    (batches[Math.floor(length / MOST_CHARACTERS)] ??= []).push(path);
    length += path.length + 3;
  });
  const statuses = new Set(failures ? [2] : []);
  for (const batch of batches) {
    const run = { folder: files.placeOf(place.folder), signal, write };
    const input = batch.includes('-') ? (context.input ?? '') : undefined;
    const named = paths.length > 1 ? ['--with-filename'] : [];
    const { status, errors } = await runRipgrep([...named, ...flags, '--', ...batch], { ...run, input });
    if (errors) complain(errors.trimEnd().replace(/^rg: /, '').replaceAll(files.placeOf(files.top), ''));
    statuses.add(status);
  }
  return statuses.has(2) ? 2 : statuses.has(0) ? 0 : 1;
}
