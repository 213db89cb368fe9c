import { readdirSync, readFileSync, readlinkSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { pathWithin } from '../copy-tree';

// Looking around the user's machine. What is missing or may not be read is simply not there for the sandbox.

const MOST_LINKS = 40;

function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export const statOf = (path: string): Stats | undefined => orNothing(() => statSync(path, { throwIfNoEntry: false }));
export const realPathOf = (path: string): string | undefined => statOf(path) && realpathSync.native(path);
export const textOf = (path: string): string | undefined =>
  statOf(path)?.isFile() ? orNothing(() => readFileSync(path, 'utf8')) : undefined;
export const entriesOf = (folder: string): Dirent[] =>
  orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];

export function isWithin(folder: string, path: string): boolean {
  return pathWithin(folder, path) !== undefined;
}

/** Java goes by the account's home folder, and most other tools by `HOME`. */
export function homeFolders(): string[] {
  return [...new Set([homedir(), orNothing(() => userInfo().homedir) ?? homedir()])].filter(isAbsolute);
}

/** A path, and where it leads after each link at its end. */
export function hopsOf(path: string): string[] {
  const target = orNothing(() => readlinkSync(path));
  const folder = target === undefined || !statOf(path) ? undefined : realPathOf(dirname(path));
  return folder === undefined ? [path] : [path, ...hopsOf(resolve(folder, target ?? ''))];
}

/** Every link that is passed on the way to a path, by its real place. */
export function linksOnTheWay(path: string, found = new Map<string, string>()): Map<string, string> {
  const parent = dirname(path);
  if (parent === path || found.size > MOST_LINKS || realPathOf(path) === path) return found;
  linksOnTheWay(parent, found);
  const place = join(realPathOf(parent) ?? parent, path.slice(parent.length));
  const target = found.has(place) ? undefined : orNothing(() => readlinkSync(place));
  return target === undefined ? found : linksOnTheWay(resolve(dirname(place), target), found.set(place, target));
}
