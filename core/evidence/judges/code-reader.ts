import { isPrivate } from '../../terminal/sources';
import { isBinary } from '../../patch/from-changes';
import { SYMLINK } from '../../patch/model';
import { safePath } from '../../patch/safe-path';
import { isFile, type FileState } from '../../patch/tree';
import { concealedPaths } from '../../repo/checkout-form';
import { git, GitError, GitOutputTooLarge, splitOnNul } from '../../repo/git';
import { untrackedSetup } from '../../repo/left-out';
import { LinedText } from '../../repo/syntax-tree';
import { InputError } from '../../support/errors';
import { decodeExactly, decodeSource } from '../../support/text';
import type { Entrant } from './judgement';

export type Fitted = NonNullable<Entrant['fitted']>;

const LARGEST_SEARCH = 4 * 2 ** 20;

/** Reads a base with a patch laid over it, with no checkout. Files that git ignores, and .env, are not there. */
export class CodeReader {
  private readonly listings = new Map<Fitted['base'], Promise<ReadonlySet<string>>>();
  private readonly overlaid = new WeakMap<Fitted, ReadonlySet<string>>();

  async paths(fitted: Fitted): Promise<ReadonlySet<string>> {
    const known = this.overlaid.get(fitted);
    if (known) return known;
    const paths = new Set(await this.listing(fitted.base));
    for (const { path, after } of fitted.changes) {
      if (after && !isPrivate(path)) paths.add(path);
      else paths.delete(path);
    }
    this.overlaid.set(fitted, paths);
    return paths;
  }

  /** A file that is not to be read, and whose lines a diff of these changes would show. */
  async privateFileIn({ base, changes }: Fitted): Promise<string | undefined> {
    const read = changes.flatMap(({ path, before, movedFrom }) => (before ? path : (movedFrom ?? [])));
    if (base.origin.commit) return read.find(isPrivate);
    const listing = await this.listing(base);
    return read.find((path) => !listing.has(path));
  }

  /** Throws an `InputError` unless the path is that of a text file. */
  async text(fitted: Fitted, given: string): Promise<LinedText> {
    const path = safePath(given);
    const state = (await this.paths(fitted)).has(path) ? await stateOf(fitted, path) : undefined;
    if (!state) throw new InputError(`${path} is not a file of the repository.`);
    if (state.mode === SYMLINK || isBinary(state.content)) throw new InputError(`${path} is not a text file.`);
    return new LinedText(decodeSource(state.content));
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
    const listing = await this.listing(fitted.base);
    for (const row of output.toString().split('\n').slice(0, -1)) {
      const [path = '', ...rest] = row.slice(commit ? commit.length + 1 : 0).split('\0');
      if (!changed.has(path) && listing.has(path)) matches.push([path, ...rest].join(':'));
    }
    return matches;
  }

  private listing(base: Fitted['base']): Promise<ReadonlySet<string>> {
    const { root, commit } = base.origin;
    const command = commit
      ? ['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]
      : ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
    const listing =
      this.listings.get(base) ??
      git(root, command).then(async (output) => {
        const paths = splitOnNul(decodeExactly(output)).filter((path) => !isPrivate(path));
        if (commit) return new Set(paths);
        const [setup, concealed] = await Promise.all([untrackedSetup(root), concealedPaths(root, paths)]);
        return new Set(paths.filter((path) => !setup.has(path) && !concealed.has(path)));
      });
    this.listings.set(base, listing);
    return listing;
  }
}

async function stateOf({ base, changes }: Fitted, path: string): Promise<FileState | undefined> {
  const change = changes.find((one) => one.path === path);
  const entry = change ? change.after : (await base.tree.read([path])).get(path);
  return isFile(entry) ? entry : undefined;
}
