import { existsSync } from 'node:fs';
import { lstat, mkdir, readFile, rm, rmdir, symlink, utimes, writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { basename, delimiter, dirname, join, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { SYMLINK } from '../patch/model';
import { ancestorsOf } from '../patch/safe-path';
import { isFile, type FileState } from '../patch/tree';
import { askGit, git, splitOnNul } from '../repo/git';
import { diskPath } from '../repo/working-tree';
import { codeOf, messageOf, unlessMissing } from '../support/errors';
import { decodeExactly, encodeExactly } from '../support/text';
import { cloneFile, copyScript, copyTree, linkFile, makeFolder } from './copy-tree';
import { FOR_PNPM, trialEnvironment } from './environment';
import { runShell, type ShellResult } from './processes';
import { preparePython } from './python';
import type { TrialOptions } from './report';
import { placeInProject, type Snapshot } from './snapshot';
import { removeFolder } from '../support/scratch';

export const DEFAULT_TIMEOUT_SECONDS = 600;

// The checkout is a repository of its own, so with these no filter or hook of the user's is known to it.
const NO_SETTINGS = { GIT_CONFIG_GLOBAL: process.platform === 'win32' ? 'NUL' : devNull, GIT_CONFIG_NOSYSTEM: '1' };
const LARGEST_REPORT = 32 * 1024 * 1024;
const ABSOLUTE_PATH = /(?<![\w./~$}-])(?:[A-Za-z]:)?[\\/][^\s'":;&|<>()]*/g;

/** A throwaway copy of a base, with its dependencies, in which commands run. It lives in `aside` and goes with it. */
export class Checkout {
  readonly folder: string;
  private env: Record<string, string> = {};

  private constructor(
    private readonly snapshot: Snapshot,
    private readonly aside: string,
    private readonly options: TrialOptions,
    private readonly signal?: AbortSignal,
  ) {
    // Some projects find themselves by the name of their folder.
    this.folder = join(aside, 'w', basename(snapshot.root) || 'project');
  }

  static async create(
    snapshot: Snapshot,
    aside: string,
    options: TrialOptions,
    signal?: AbortSignal,
  ): Promise<Checkout> {
    const checkout = new Checkout(snapshot, aside, options, signal);
    await checkout.addFiles();
    await checkout.addDependencies();
    return checkout;
  }

  /** Writes these files, and deletes those that are undefined. */
  async write(wanted: ReadonlyMap<string, FileState | undefined>): Promise<void> {
    // A worktree's link to the user's installed packages is untracked, and so a part of its patch.
    const { nodeModules, virtualEnvironments } = this.snapshot;
    const installed = new Set([...nodeModules, ...virtualEnvironments.map(({ place }) => place)]);
    const files = new Map([...wanted].filter(([path]) => !installed.has(path)));
    const stamps = new Map<string, number>();
    for (const path of files.keys()) {
      if (!(await this.isReachable(path))) continue;
      const location = diskPath(this.folder, path);
      stamps.set(path, (await unlessMissing(lstat(location)))?.mtimeMs ?? 0);
      await rm(location, { recursive: true, force: true });
      if (!files.get(path)) await this.removeEmptyFolders(path);
    }
    for (const [path, state] of files) {
      if (!state) continue;
      for (const step of ancestorsOf(path)) await makeFolder(diskPath(this.folder, step));
      const location = diskPath(this.folder, path);
      if (state.mode === SYMLINK) await symlink(encodeExactly(this.relocate(decodeExactly(state.content))), location);
      else {
        await writeFile(location, state.content, { mode: state.mode === '100755' ? 0o755 : 0o644 });
        // Python's bytecode cache misses a change of the same size within the same second.
        const stamp = new Date(Math.max(Date.now(), (stamps.get(path) ?? 0) + 1000));
        await utimes(location, stamp, stamp);
      }
    }
  }

  /** A file name that this disk refuses must not end the trial of other candidates, so it is returned as a failure. */
  async tryWrite(wanted: ReadonlyMap<string, FileState | undefined>): Promise<ShellResult | undefined> {
    try {
      await this.write(wanted);
      return undefined;
    } catch (error) {
      if (!['ENAMETOOLONG', 'EILSEQ', 'EINVAL', 'ENOENT'].includes(codeOf(error) ?? '')) throw error;
      return { exitCode: 1, output: this.withRelativePaths(messageOf(error)), truncated: false };
    }
  }

  /** The file that the base has at a path. */
  async original(path: string): Promise<FileState | undefined> {
    const entry = (await this.snapshot.tree.read([path])).get(path);
    return isFile(entry) ? entry : undefined;
  }

  async read(path: string): Promise<Buffer | undefined> {
    const location = diskPath(this.folder, path);
    const stats = await unlessMissing(lstat(location));
    return stats?.isFile() && stats.size <= LARGEST_REPORT ? readFile(location) : undefined;
  }

  /** The output has no colour, and paths in it are relative, so that it compares with that of other checkouts. */
  async run(command: string): Promise<ShellResult> {
    const { wrapper, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = this.options;
    const settings = { folder: this.folder, env: this.env, wrapper, timeoutSeconds, signal: this.signal };
    await makeFolder(this.folder); // An earlier run may have removed even this.
    const result = await runShell(this.relocateAllIn(command), settings);
    return { ...result, output: this.withRelativePaths(stripVTControlCharacters(result.output)) };
  }

  /** Every XML file, ignored or not, with the time of its last change. */
  async xmlFiles(): Promise<Map<string, number>> {
    const stamps = new Map<string, number>();
    for (const path of (await this.list('--cached', '--others', '--exclude=node_modules')).filter((name) =>
      name.endsWith('.xml'),
    )) {
      stamps.set(path, (await unlessMissing(lstat(join(this.folder, path))))?.ctimeMs ?? 0);
    }
    return stamps;
  }

  /** Removes afterwards what `work` leaves that git does not ignore, so that the next run does not trip over it. */
  async tidily<T>(work: () => Promise<T>): Promise<T> {
    const untracked = (): Promise<string[]> =>
      this.list('--others', '--directory', '--exclude-standard', '--exclude=node_modules', '--exclude=__pycache__');
    const [tracked, before] = [await this.list('--cached'), new Set(await untracked())];
    const result = await work();
    const added = (await untracked()).filter((name) => !before.has(name));
    // If the tests changed the index, the project's own files would look new.
    if (added.length === 0 || (await this.list('--cached')).length !== tracked.length) return result;
    for (const path of added.map((name) => name.replace(/\/$/, ''))) {
      if (await this.isReachable(path)) await removeFolder(join(this.folder, path));
    }
    return result;
  }

  withRelativePaths(text: string): string {
    return text
      .replaceAll(`file://${this.folder}/`, '')
      .replaceAll(this.folder + sep, '')
      .replaceAll(this.folder, '.')
      .replaceAll(this.aside, '…');
  }

  private git(args: string[]): Promise<Buffer> {
    return git(this.folder, args, { env: NO_SETTINGS, signal: this.signal });
  }

  /** Empty if the tests have removed the repository. */
  private async list(...flags: string[]): Promise<string[]> {
    return splitOnNul(await askGit(this.folder, ['ls-files', '-z', ...flags], { env: NO_SETTINGS }));
  }

  private async addFiles(): Promise<void> {
    const { repository, head, files, objectFormat } = this.snapshot;
    const own = join(this.folder, '.git');
    await mkdir(this.folder, { recursive: true });
    await this.git(['init', '--quiet', '--template=', `--object-format=${objectFormat}`]);
    await writeFile(join(own, 'objects', 'info', 'alternates'), join(repository.commonDirectory, 'objects'));
    await copyTree(join(repository.commonDirectory, 'shallow'), join(own, 'shallow'));
    if (head) {
      await writeFile(join(own, 'HEAD'), `${head}\n`);
      await this.git(files ? ['read-tree', head] : ['read-tree', '--reset', '-u', head]);
    }
    if (files) await copyTree(files, this.folder, { signal: this.signal });
  }

  private async addDependencies(): Promise<void> {
    const { snapshot, folder, aside, signal } = this;
    const hasSetup = this.options.setup !== undefined;
    const place = (from: string, to: string): Promise<void> => {
      // pnpm's launchers set NODE_PATH to where they were installed.
      if (basename(dirname(from)) === '.bin') return copyScript(from, to, (text) => this.withOwnRoot(text));
      // Installers and builds rewrite files in place, which the other checkouts must not see.
      const isShared = !hasSetup && from.includes(`${sep}node_modules${sep}`) && !basename(from).startsWith('.');
      return isShared ? linkFile(from, to) : cloneFile(from, to);
    };
    await copyTree(snapshot.dependencies, folder, { signal, place });

    const temporary = join(aside, 'tmp');
    await mkdir(temporary);
    const env = trialEnvironment(process.env, (path) => this.relocate(path));
    const tools = snapshot.nodeModules.includes('node_modules') ? [join(folder, 'node_modules', '.bin')] : [];
    const PATH = [...tools, env.PATH].join(delimiter);
    this.env = { ...env, PATH, TMPDIR: temporary, TMP: temporary, TEMP: temporary };
    if (existsSync(join(folder, 'node_modules', '.pnpm'))) Object.assign(this.env, FOR_PNPM);
    await preparePython(snapshot, { checkout: folder, aside, hasSetup }, this.env);
  }

  /** The twin in this checkout of a path in the user's, if it has one. */
  private relocate(path: string): string {
    const place = placeInProject(this.snapshot, path);
    return place !== undefined && existsSync(join(this.folder, place)) ? join(this.folder, place) : path;
  }

  /** `cd /path/to/project && make test` must not test the user's own files. */
  private relocateAllIn(command: string): string {
    return command.replace(ABSOLUTE_PATH, (path) => this.relocate(path));
  }

  private withOwnRoot(text: string): string {
    const owner = this.snapshot.worktrees.find((worktree) => text.includes(worktree + sep));
    return owner ? text.replaceAll(owner + sep, () => this.folder + sep) : text;
  }

  private async isReachable(path: string): Promise<boolean> {
    for (const step of ancestorsOf(path)) {
      if (!(await unlessMissing(lstat(diskPath(this.folder, step))))?.isDirectory()) return false;
    }
    return true;
  }

  private async removeEmptyFolders(path: string): Promise<void> {
    for (const step of ancestorsOf(path).reverse()) await rmdir(diskPath(this.folder, step)).catch(() => undefined);
  }
}
