import { lstatSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { git, splitOnNul } from './git';
import { LimitError } from '../support/errors';
import { sha256 } from '../support/hash';
import type { Control } from '../support/progress';
import { decodeProse } from '../support/text';
import { isPassedOver } from '../patch/file-roles';

export const MOST_FILES = 300_000;

export function checkFileCount(count: number, root: string): void {
  if (count > MOST_FILES) throw new LimitError(`${root} has more than the limit of ${MOST_FILES} files to index.`);
}

/** Tracked files, and the others that are not ignored. A repository within is one entry. */
export async function listWorktree(root: string, control: Control): Promise<string[]> {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  return [...new Set(splitOnNul(await git(root, args, control)))];
}

/** The same for a folder that git does not know. A folder that cannot be entered is listed as `folder/?`. */
export async function listFolder(root: string, control: Control): Promise<string[]> {
  const paths: string[] = [];
  const visit = async (prefix: string, outerRules: readonly [string, Ignore][]): Promise<void> => {
    control.signal?.throwIfAborted();
    checkFileCount(paths.length, root);
    const entries = await readdir(join(root, prefix), { withFileTypes: true }).catch(() => undefined);
    if (!entries || (prefix && entries.some(({ name }) => name === '.git'))) {
      paths.push(entries ? prefix : `${prefix}?`);
      return;
    }
    const rules = [...outerRules];
    if (entries.some((entry) => entry.name === '.gitignore' && entry.isFile())) {
      const text = await readFile(join(root, prefix, '.gitignore')).then(decodeProse, () => '');
      rules.unshift([prefix, ignore({ allowRelativePaths: true }).add(text)]);
    }
    for (const entry of entries) {
      const path = prefix + entry.name + (entry.isDirectory() ? '/' : '');
      const nearest = rules
        .map(([base, rule]) => rule.test(path.slice(base.length)))
        .find(({ ignored, unignored }) => ignored || unignored);
      if (nearest?.ignored) continue;
      if (!entry.isDirectory()) paths.push(path);
      else if (!isPassedOver(`${path}file`)) await visit(path, rules);
    }
  };
  await visit('', []);
  return paths;
}

/** By path, a text that changes whenever that file of the working tree does. */
export async function stampsOfFiles(root: string): Promise<Map<string, string>> {
  const stampOf = (path: string): string => {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    return `${stats?.size} ${stats?.mtimeMs} ${stats?.mode}`;
  };
  return new Map((await listWorktree(root, {})).map((path) => [path, stampOf(path)]));
}

export async function stampOfWorktree(root: string): Promise<string> {
  return sha256(JSON.stringify([...(await stampsOfFiles(root))]));
}

/** Those of a commit, or without one those on the disk. */
export async function pathsOf(root: string, commit: string | undefined): Promise<string[]> {
  return commit === undefined
    ? listWorktree(root, {})
    : splitOnNul(await git(root, ['ls-tree', '-r', '-z', '--name-only', commit]));
}
