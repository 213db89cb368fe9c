import { isPrivate } from '../locate/terminal/sources';
import { isBinary } from '../patch/from-changes';
import { SYMLINK } from '../patch/model';
import { safePath } from '../patch/safe-path';
import { isFile, type FileState } from '../patch/tree';
import { git, GitError, GitOutputTooLarge, splitOnNul } from '../repo/git';
import { LinedText } from '../repo/syntax-tree';
import { InputError } from '../support/errors';
import { decodeProse } from '../support/text';
import type { Entrant } from './judgement';

export type Fitted = NonNullable<Entrant['fitted']>;

const LARGEST_SEARCH = 4 * 2 ** 20;

/** Reads a base with a patch laid over it, with no checkout. Files that git ignores, and .env, are not there. */
export class CodeReader {
  private readonly listings = new Map<Fitted['base'], Promise<string[]>>();

  async paths({ base, changes }: Fitted): Promise<Set<string>> {
    const { root, commit } = base.origin;
    const command = commit
      ? ['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]
      : ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
    const listing = this.listings.get(base) ?? git(root, command).then(splitOnNul);
    this.listings.set(base, listing);
    const paths = new Set(await listing);
    for (const { path, before, after } of changes) {
      // A patch may fit an ignored file on disk, which does not make that file readable.
      if (!after) paths.delete(path);
      else if (!before) paths.add(path);
    }
    for (const path of paths) if (isPrivate(path)) paths.delete(path);
    return paths;
  }

  /** Throws an `InputError` unless the path is that of a text file. */
  async text(fitted: Fitted, given: string): Promise<LinedText> {
    const path = safePath(given);
    const state = (await this.paths(fitted)).has(path) ? await stateOf(fitted, path) : undefined;
    if (!state) throw new InputError(`${path} is not a file of the repository.`);
    if (state.mode === SYMLINK || isBinary(state.content)) throw new InputError(`${path} is not a text file.`);
    return new LinedText(decodeProse(state.content));
  }

  /** The lines that hold `text`, as `path:line:content`. */
  async search(fitted: Fitted, text: string, signal?: AbortSignal): Promise<string[]> {
    if (text.trim() === '' || /[\0\n]/.test(text)) throw new InputError('Search for a piece of one line.');
    const { root, commit } = fitted.base.origin;
    const flags = ['-I', '-n', '-z', '-F', '--no-color', '--no-column', '--no-textconv', '--no-recurse-submodules'];
    const command = ['grep', ...flags, '-e', text, commit ?? '--untracked', '--'];
    const output = await git(root, command, { maxBytes: LARGEST_SEARCH, signal }).catch((error: unknown) => {
      if (error instanceof GitError && error.exitCode === 1) return '';
      throw error instanceof GitOutputTooLarge ? new InputError('Too many lines match. Search for more.') : error;
    });
    const changed = new Set(fitted.changes.map(({ path }) => path));
    const matches: string[] = [];
    for (const path of changed) {
      const lines = (await this.text(fitted, path).catch(() => undefined))?.text.split('\n') ?? [];
      lines.forEach((line, index) => line.includes(text) && matches.push(`${path}:${index + 1}:${line}`));
    }
    for (const row of output.toString().split('\n').slice(0, -1)) {
      const [path = '', ...rest] = row.slice(commit ? commit.length + 1 : 0).split('\0');
      if (!changed.has(path) && !isPrivate(path)) matches.push([path, ...rest].join(':'));
    }
    return matches;
  }
}

async function stateOf({ base, changes }: Fitted, path: string): Promise<FileState | undefined> {
  const change = changes.find((one) => one.path === path);
  const entry = change ? change.after : (await base.tree.read([path])).get(path);
  return isFile(entry) ? entry : undefined;
}
