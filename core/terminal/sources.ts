import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { SUBMODULE, SYMLINK } from '../patch/model';
import { ancestorsOf, whyUnsafe } from '../patch/safe-path';
import { isCredentialFile } from '../patch/setup-files';
import { readBlobs, sizesOf } from '../repo/blobs';
import { asStored, concealedPaths } from '../repo/checkout-form';
import { git, GitMissing, splitOnNul } from '../repo/git';
import { newOnDisk, setupAmong, untrackedSetup } from '../repo/left-out';
import { Repository } from '../repo/repository';
import { InputError } from '../support/errors';
import type { Control } from '../support/progress';
import { LARGEST_FILE } from '../support/limits';
import { checkFileCount, listFolder, listWorktree } from '../repo/listing';

const BYTES_PER_READ = 16 * 2 ** 20;
const SECRETS = /(^|\/)\.env(\.(?!example$|sample$|template$)[^/]*)?(\/|$)/i;

/** A file without content is too large, or cannot be read. */
export type Source = { path: string } & (
  { kind: 'file'; size: number; content?: Buffer } | { kind: 'link'; target: string } | { kind: 'folder' }
);

/** Git's own folder, and files of secrets even where nobody has told git to ignore them. */
export function isPrivate(path: string): boolean {
  return whyUnsafe(path) !== undefined || SECRETS.test(path) || isCredentialFile(path);
}

export function repositoryOf(folder: string): Promise<Repository | undefined> {
  return Repository.find(folder).catch((error: unknown) => {
    if (error instanceof GitMissing) return undefined;
    throw error;
  });
}

/** All that a model may see of a commit, a working tree or a plain folder. */
export async function* sourcesOf(folder: string, base: string | undefined, control: Control): AsyncIterable<Source> {
  const repository = await repositoryOf(folder);
  const root = repository?.root ?? (await realpath(folder));
  if (base === undefined && !repository?.isBare) {
    yield* repository ? inWorktree(repository, control) : inFolder(root, control);
    return;
  }
  const commit = await repository?.commitOf(base ?? 'HEAD');
  if (!commit) throw new InputError(`${base ?? 'HEAD'} is not a commit of ${root}.`);
  yield* inCommit(root, commit, control);
}

async function* inFolder(root: string, control: Control): AsyncIterable<Source> {
  const paths = await listFolder(root, control);
  const leftOut = await setupAmong(newOnDisk(root, undefined, paths));
  yield* onDisk(
    root,
    paths.filter((path) => !leftOut.has(path)),
  );
}

/** Without its setup files, and with a filtered file as git would store it. */
async function* inWorktree(repository: Repository, control: Control): AsyncIterable<Source> {
  const { root } = repository;
  const [all, leftOut] = await Promise.all([listWorktree(root, control), untrackedSetup(root, control.signal)]);
  const concealed = await concealedPaths(root, all);
  const paths = all.filter((path) => !leftOut.has(path));
  const held: Source[] = [];
  for (const source of onDisk(root, paths)) {
    if (source.kind === 'file' && source.content && concealed.has(source.path)) held.push(source);
    else yield source;
  }
  const plain = new Map(
    held.flatMap((one) => ('content' in one && one.content ? [[one.path, one.content] as const] : [])),
  );
  const stored = await asStored(repository, plain).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  for (const { path } of held) {
    const content = stored?.get(path);
    yield { path, kind: 'file', size: content?.length ?? 0, content };
  }
}

function* onDisk(root: string, paths: readonly string[]): Iterable<Source> {
  checkFileCount(paths.length, root);
  const realFolders = new Set<string>();
  // A tracked folder may since have become a link that leads outside.
  const isReal = (path: string): boolean =>
    realFolders.has(path) || (lstatSync(join(root, path)).isDirectory() && !!realFolders.add(path));
  const sourceAt = (path: string): Source | undefined => {
    if (isPrivate(path) || !ancestorsOf(path).every(isReal)) return undefined;
    const location = join(root, path);
    const stats = lstatSync(location);
    if (stats.isSymbolicLink()) return { path, kind: 'link', target: readlinkSync(location) };
    if (!stats.isFile()) return stats.isDirectory() ? { path, kind: 'folder' } : undefined;
    const content = stats.size > LARGEST_FILE ? undefined : attempt(() => readFileSync(location));
    return { path, kind: 'file', size: stats.size, content };
  };
  for (const path of paths) {
    const source = attempt(() => sourceAt(path.replace(/\/$/, '')));
    if (source) yield source;
  }
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

async function* inCommit(root: string, commit: string, control: Control): AsyncIterable<Source> {
  const rows = splitOnNul(await git(root, ['ls-tree', '-r', '-z', '--full-tree', commit], control));
  checkFileCount(rows.length, root);
  const blobs: { path: string; mode: string; id: string }[] = [];
  for (const row of rows) {
    const [, mode = '', id = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(row) ?? [];
    if (isPrivate(path)) continue;
    if (mode === SUBMODULE) yield { path, kind: 'folder' };
    else blobs.push({ path, mode, id });
  }
  const idsOf = (entries: typeof blobs): string[] => entries.map(({ id }) => id);
  const sizes = await sizesOf(root, idsOf(blobs));
  const batches: (typeof blobs)[] = [];
  let total = 0;
  for (const [index, blob] of blobs.entries()) {
    const size = sizes[index] || 0;
    if (size > LARGEST_FILE) {
      yield { path: blob.path, kind: 'file', size };
      continue;
    }
    (batches[Math.floor(total / BYTES_PER_READ)] ??= []).push(blob);
    total += size;
  }
  for (const batch of batches) {
    const contents = await readBlobs(root, idsOf(batch));
    for (const [index, { path, mode }] of batch.entries()) {
      const content = contents[index];
      if (mode === SYMLINK) yield { path, kind: 'link', target: content?.toString() ?? '' };
      else yield { path, kind: 'file', size: content?.length ?? 0, content };
    }
  }
}
