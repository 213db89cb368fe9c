import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { pathWithin } from './copy-tree';
import { quoted } from './processes';
import { withHome } from './sandbox/confinement';
import { realPathOf } from './sandbox/paths';
import { SHELL_WORD, unquoted } from './shell-words';

/** A folder where it is, and where commands find it. The two differ only in a sandbox that can mount. */
export interface Place {
  onDisk: string;
  seen: string;
}

export function below({ onDisk, seen }: Place, path: string): Place {
  return { onDisk: join(onDisk, path), seen: join(seen, path) };
}

/** Where a path lies in the project, if it is in one of its worktrees or leads into one. The innermost comes first. */
export function placeInProject(worktrees: readonly string[], path: string): string | undefined {
  if (!isAbsolute(path)) return undefined;
  const placeOf = (one: string): string | undefined =>
    worktrees.map((worktree) => pathWithin(worktree, one)).find((place) => place !== undefined);
  return placeOf(path) ?? placeOf(resolvedSoFar(path));
}

export function asPattern(path: string): string {
  return path.replace(/[^\w\s/-]/g, '\\$&');
}

function resolvedSoFar(path: string): string {
  return realPathOf(path) ?? (dirname(path) === path ? path : join(resolvedSoFar(dirname(path)), basename(path)));
}

/** Turns paths into any worktree of the user's into paths into a checkout. */
export class Relocation {
  constructor(
    private readonly worktrees: readonly string[],
    private readonly checkout: string,
  ) {}

  path(path: string): string {
    const place = placeInProject(this.worktrees, path);
    return place === undefined ? path : join(this.checkout, place);
  }

  /** For scripts, and for commands inside commands. */
  text(text: string): string {
    const spellings = new Map(
      this.worktrees.flatMap((worktree): [string, string][] => [
        [worktree.replaceAll(' ', '\\ '), this.checkout.replaceAll(' ', '\\ ')],
        [worktree.replaceAll(sep, '/'), this.checkout.replaceAll(sep, '/')],
        [worktree, this.checkout],
      ]),
    );
    const any = [...spellings.keys()].map(asPattern).join('|');
    if (any === '') return text;
    return text.replace(
      new RegExp(`(?<![\\w.~$}-])(?:${any})(?![\\w.@+-])`, 'g'),
      (path) => spellings.get(path) ?? path,
    );
  }

  /** `cd ~/project && make test` must not test the user's own files, however the path is spelled. */
  command(command: string): string {
    const spelledOut = this.text(command);
    if (process.platform === 'win32') return spelledOut;
    return spelledOut.replace(SHELL_WORD, (word) => {
      const [, option = '', given = ''] = /^([\w-]+=)?(.*)$/s.exec(word) ?? [];
      // A pattern or a variable is left to the shell.
      const [, plain = '', rest = ''] = /^(.*?)(\/[^/'"]*[*?[{$`][^'"]*)?$/s.exec(given) ?? [];
      const path = withHome(unquoted(plain));
      if (/[$`]|\s[;&|]/.test(path) || pathWithin(this.checkout, path) !== undefined) return word;
      const moved = this.path(path);
      return moved === path ? word : option + quoted(moved) + rest;
    });
  }
}
