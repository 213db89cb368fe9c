import { existsSync, type Dirent, type Stats } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { ancestorsOf } from '../patch/safe-path';
import { git, splitOnNul } from '../repo/git';
import { unlessMissing } from '../support/errors';
import { cloneFile, copyScript, copyTree, pathWithin } from './copy-tree';
import { placeInProject, type Relocation } from './relocate';
import { entriesOf } from './sandbox/paths';

/** A file or folder at its place in the project, and where it really is. */
export interface Installed {
  place: string;
  original: string;
}

const COMPILED_MODULE = /\.(so|pyd)$/;
// An editable install writes these into the source tree, and cannot be imported without them.
const INSTALL_RECORD = /\.egg-info$|(^|\/)_?version\.py$/;
// Where Composer, Bundler and Go install.
const VENDORED = /(^|\/)vendor(\/bundle)?$/;
/** Folders in node_modules. What they hold is about the user's files, not a candidate's. */
export const PACKAGE_CACHES = ['.cache', '.vite', '.vite-temp', '.vitest', '.tmp'];

/** What git does not track and the tests need. */
export class Dependencies {
  /** Where links among them lead out of the project, as those of `npm link` do. It grows as they are copied. */
  readonly linkedFrom = new Set<string>();
  private readonly shared = new Map<string, Promise<string>>();

  constructor(
    private readonly context: { worktrees: readonly string[]; folder: string; signal?: AbortSignal },
    readonly nodeModules: readonly Installed[] = [],
    /** These are never copied. */
    readonly virtualEnvironments: readonly Installed[] = [],
    /** Submodules, vendored packages and compiled modules. */
    readonly others: readonly Installed[] = [],
  ) {}

  static async find(
    root: string,
    mainWorktree: string,
    submodules: readonly string[],
    context: Dependencies['context'],
  ): Promise<Dependencies> {
    let found = await findInstalled(root, context.signal);
    // A fresh worktree has nothing installed.
    if (found.nodeModules.length + found.virtualEnvironments.length === 0 && mainWorktree !== root) {
      if (existsSync(mainWorktree)) found = await findInstalled(mainWorktree, context.signal);
    }
    const located = async (owner: string, places: readonly string[]): Promise<Installed[]> => {
      const originals = await Promise.all(places.map((place) => unlessMissing(realpath(join(owner, place)))));
      return places.flatMap((place, index) => (originals[index] ? { place, original: originals[index] } : []));
    };
    return new Dependencies(
      context,
      await located(found.root, found.nodeModules),
      found.virtualEnvironments.map((place) => ({ place, original: join(found.root, place) })),
      [...(await located(found.root, found.built)), ...(await located(root, submodules))],
    );
  }

  get hasCompiledModules(): boolean {
    return this.others.some(({ place }) => COMPILED_MODULE.test(place));
  }

  /** The node_modules folders that are worth not copying. Those of a pnpm workspace's members hold only links. */
  get large(): Installed[] {
    const isPackage = (entry: Dirent): boolean => entry.isDirectory() && /^(\.pnpm$|[^.@])/.test(entry.name);
    return this.nodeModules.filter(({ original }) => entriesOf(original).some(isPackage));
  }

  /** Copies them to their places under `folder`. Links among them, and into the project, then stay inside it. */
  async copy(
    sources: readonly Installed[],
    folder: string,
    relocation: Relocation,
    isWanted: (path: string, kind: Dirent | Stats) => boolean = () => true,
  ): Promise<void> {
    const { worktrees, signal } = this.context;
    const all = [...this.nodeModules, ...this.others];
    const retarget = (target: string, from: string, to: string): string => {
      const absolute = resolve(dirname(from), target);
      const [inCopy] = all.flatMap(({ place, original }) => {
        const rest = pathWithin(original, absolute);
        return rest === undefined ? [] : join(place, rest);
      });
      const place = inCopy ?? placeInProject(worktrees, absolute);
      if (place !== undefined) return relative(dirname(to), join(folder, place)) || '.';
      this.linkedFrom.add(absolute);
      return absolute;
    };
    // pnpm's launchers set NODE_PATH to where they were installed.
    const place = (from: string, to: string): Promise<void> =>
      basename(dirname(from)) === '.bin' ? copyScript(from, to, (text) => relocation.text(text)) : cloneFile(from, to);
    for (const source of sources) {
      const leaveOut = (from: string, kind: Dirent | Stats): boolean =>
        basename(from) === '.git' ||
        (basename(dirname(from)) === 'node_modules' && PACKAGE_CACHES.includes(basename(from))) ||
        !isWanted(from.slice(source.original.length + 1), kind);
      await copyTree(source.original, join(folder, source.place), { signal, retarget, leaveOut, place });
    }
  }

  /**
   * One copy of the large folders for all checkouts, which none may write. It is whole, or holds just the links and
   * launchers, to be laid over the originals. Checkouts that share it must be shown at one path.
   */
  sharedCopy(kind: 'whole' | 'links', relocation: Relocation): Promise<string> {
    const make = async (folder: string): Promise<string> => {
      await this.copy(this.large, folder, relocation, kind === 'links' ? isLinkOrLauncher : undefined);
      for (const { place } of kind === 'whole' ? this.large : []) {
        for (const name of PACKAGE_CACHES) await mkdir(join(folder, place, name), { recursive: true });
      }
      return folder;
    };
    const copy = this.shared.get(kind) ?? make(join(this.context.folder, kind));
    this.shared.set(kind, copy);
    return copy;
  }
}

function isLinkOrLauncher(path: string, kind: Dirent | Stats): boolean {
  const isOnTheWay = /^(|@[^/]+|\.pnpm|(\.pnpm\/node_modules)(\/@[^/]+)?)$/.test(path.replaceAll(sep, '/'));
  return isOnTheWay || kind.isSymbolicLink() || path.split(sep).includes('.bin');
}

async function findInstalled(
  root: string,
  signal?: AbortSignal,
): Promise<{ root: string; nodeModules: string[]; virtualEnvironments: string[]; built: string[] }> {
  const listed = async (...flags: string[]): Promise<string[]> =>
    splitOnNul(await git(root, ['ls-files', '-z', '--others', '--directory', ...flags], { signal })).map((path) =>
      path.replace(/\/$/, ''),
    );
  const ignored = await listed('--ignored', '--exclude-standard');
  const untracked = [...new Set([...ignored, ...(await listed())])];
  const virtualEnvironments = untracked.filter((path) => existsSync(join(root, path, 'pyvenv.cfg')));
  const isOutsideThem = (path: string): boolean =>
    !ancestorsOf(path).some((folder) => basename(folder) === 'node_modules' || virtualEnvironments.includes(folder));
  return {
    root,
    virtualEnvironments,
    nodeModules: untracked.filter((path) => basename(path) === 'node_modules' && isOutsideThem(path)),
    built: ignored.filter(
      (path) => [COMPILED_MODULE, INSTALL_RECORD, VENDORED].some((kind) => kind.test(path)) && isOutsideThem(path),
    ),
  };
}
