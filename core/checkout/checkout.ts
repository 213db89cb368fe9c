import { randomUUID } from 'node:crypto';
import { lstat, mkdir, readFile, rmdir, symlink, utimes, writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { SYMLINK } from '../patch/model';
import { ancestorsOf, whyUnsafe } from '../patch/safe-path';
import { isFile, type FileState } from '../patch/tree';
import { askGit, git, splitOnNul } from '../repo/git';
import { fetchWhatIsRead } from '../repo/user-git';
import { diskPath } from '../repo/working-tree';
import { codeOf, messageOf, unlessMissing } from '../support/errors';
import { removeFolder } from '../support/scratch';
import { decodeExactly, encodeExactly } from '../support/text';
import { copyTree, isReachable, makeFolder } from './copy-tree';
import { Dialogue } from './dialogue';
import type { ShellResult, Talk } from './processes';
import type { TrialOptions } from './options';
import type { Place } from './relocate';
import { Runner } from './runner';
import type { Site } from './site';

// The checkout is a repository of its own, so with these no filter or hook of the user's is known to it.
const NO_SETTINGS = { GIT_CONFIG_GLOBAL: process.platform === 'win32' ? 'NUL' : devNull, GIT_CONFIG_NOSYSTEM: '1' };
const LARGEST_REPORT = 32 * 1024 * 1024;

/**
 * A throwaway copy of a base, in which commands run. They can put a link anywhere in it, and this code runs outside
 * their sandbox, so it follows none.
 */
export class Checkout {
  readonly folder: string;
  /** What would help the commands that the sandbox has hindered here. */
  readonly advice = new Set<string>();

  private constructor(
    private readonly site: Site,
    private readonly options: TrialOptions,
    private readonly runner: Runner,
  ) {
    this.folder = site.project.onDisk;
  }

  static async create(site: Site, options: TrialOptions): Promise<Checkout> {
    await addFiles(site);
    return new Checkout(site, options, await Runner.prepare(site, options));
  }

  /** Beside the project. Commands can write in it, and cannot put a link in its place. */
  get ownFolder(): Place {
    return this.site.own;
  }

  /** The variables of its commands, which lead to its own packages and hold no secrets. */
  get environment(): Record<string, string> {
    return this.runner.env;
  }

  async remove(): Promise<void> {
    for (const folder of [this.site.aside, this.site.temporary.onDisk]) await removeFolder(folder);
  }

  /** Writes these files, and deletes those that are undefined. */
  async write(wanted: ReadonlyMap<string, FileState | undefined>): Promise<void> {
    const { dependencies, converted, files: copied } = this.site.snapshot;
    // A patch file may hold a link to the user's installed packages.
    const { nodeModules, virtualEnvironments } = dependencies;
    const installed = new Set([...nodeModules, ...virtualEnvironments].map(({ place }) => place));
    const own = new Map([...wanted].filter(([path]) => !installed.has(path)));
    const asOnDisk = copied === undefined ? undefined : (path: string) => this.original(path);
    const files = own.size > 0 && converted ? await converted.convert(own, asOnDisk) : own;
    const stamps = new Map<string, number>();
    for (const path of files.keys()) {
      if (!(await isReachable(this.folder, path))) continue;
      const location = diskPath(this.folder, path);
      stamps.set(path, (await unlessMissing(lstat(location)))?.mtimeMs ?? 0);
      await removeFolder(location);
      if (!files.get(path)) await this.removeEmptyFolders(path);
    }
    for (const [path, state] of files) {
      if (!state) continue;
      for (const step of ancestorsOf(path)) await makeFolder(diskPath(this.folder, step));
      const location = diskPath(this.folder, path);
      if (state.mode === SYMLINK)
        await symlink(encodeExactly(this.site.relocation.path(decodeExactly(state.content))), location);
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
      return { exitCode: 1, output: messageOf(error).replaceAll(this.folder, '.'), truncated: false };
    }
  }

  /** The file that the base has at a path. */
  async original(path: string): Promise<FileState | undefined> {
    const entry = (await this.site.snapshot.tree.read([path])).get(path);
    return isFile(entry) ? entry : undefined;
  }

  async read(path: string): Promise<Buffer | undefined> {
    if (whyUnsafe(path) || !(await isReachable(this.folder, path))) return undefined;
    const location = diskPath(this.folder, path);
    const stats = await unlessMissing(lstat(location));
    return stats?.isFile() && stats.size <= LARGEST_REPORT ? readFile(location) : undefined;
  }

  run(command: string): Promise<ShellResult> {
    return this.start(command, false);
  }

  /** Starts a command that keeps running. Close it before the checkouts end. */
  converse(command: string): Dialogue {
    return new Dialogue((talk) => this.start(command, false, talk));
  }

  /** Puts files of ours where commands can read them, outside the project. Returns their folder as commands see it. */
  async provide(name: string, files: Readonly<Record<string, string | Buffer>>): Promise<string> {
    const { onDisk, seen } = this.site.own;
    // Commands can write here too, so a folder that they may have seen is never used again.
    const folder = `${name}-${randomUUID().slice(0, 8)}`;
    await mkdir(join(onDisk, folder), { recursive: true });
    for (const [file, content] of Object.entries(files))
      await writeFile(join(onDisk, folder, file), content, { flag: 'wx' });
    return join(seen, folder);
  }

  /** The same for a whole folder. */
  async provideCopy(name: string, source: string): Promise<string> {
    const { own, signal } = this.site;
    const folder = `${name}-${randomUUID().slice(0, 8)}`;
    await copyTree(source, join(own.onDisk, folder), { signal });
    return join(own.seen, folder);
  }

  /** Runs the setup command, which has the network. Returns its result only if it failed. */
  async setUp(): Promise<ShellResult | undefined> {
    const result = this.options.setup === undefined ? undefined : await this.start(this.options.setup, true);
    return result?.exitCode === 0 ? undefined : result;
  }

  /** Every XML file, ignored or not, with the time of its last change. */
  async xmlFiles(): Promise<Map<string, number>> {
    const stamps = new Map<string, number>();
    for (const path of (await this.list('--cached', '--others', '--exclude=node_modules')).filter((name) =>
      name.endsWith('.xml'),
    )) {
      if (await isReachable(this.folder, path))
        stamps.set(path, (await unlessMissing(lstat(join(this.folder, path))))?.ctimeMs ?? 0);
    }
    return stamps;
  }

  /** Removes afterwards what `work` leaves that git does not ignore, so that the next run does not trip over it. */
  async tidily<T>(work: () => Promise<T>): Promise<T> {
    const untracked = (): Promise<string[]> =>
      this.list('--others', '--directory', '--exclude-standard', '--exclude=node_modules', '--exclude=__pycache__');
    const before = new Set(await untracked());
    const result = await work();
    const added = (await untracked()).filter((name) => !before.has(name));
    for (const path of added.map((name) => name.replace(/\/$/, ''))) {
      if (await isReachable(this.folder, path)) await removeFolder(join(this.folder, path));
    }
    return result;
  }

  /** For a report that a command wrote: as its output is, without withheld values and with relative paths. */
  withRelativePaths(text: string): string {
    return this.runner.presentable(text);
  }

  private async start(command: string, isSetup: boolean, talk?: Talk): Promise<ShellResult> {
    await makeFolder(this.folder); // An earlier run may have removed even this.
    const result = await this.runner.run(command, isSetup, talk);
    await makeFolder(this.folder);
    for (const line of result.advice ?? []) this.advice.add(line);
    return result;
  }

  /** Commands can change the checkout's own `.git`, so this asks a copy that is out of their reach. */
  private async list(...flags: string[]): Promise<string[]> {
    const env = { ...NO_SETTINGS, GIT_DIR: join(this.site.aside, 'git'), GIT_WORK_TREE: this.folder };
    return splitOnNul(await askGit(this.folder, ['ls-files', '-z', ...flags], { env, signal: this.site.signal }));
  }

  private async removeEmptyFolders(path: string): Promise<void> {
    for (const step of ancestorsOf(path).reverse()) await rmdir(diskPath(this.folder, step)).catch(() => undefined);
  }
}

async function addFiles({ snapshot, project, objects, aside, signal }: Site): Promise<void> {
  const { repository, head, files, objectFormat } = snapshot;
  const run = (args: string[]): Promise<Buffer> => git(project.onDisk, args, { env: NO_SETTINGS, signal });
  const own = join(project.onDisk, '.git');
  const alternates = join(own, 'objects', 'info', 'alternates');
  await mkdir(project.onDisk, { recursive: true });
  await run(['init', '--quiet', '--template=', `--object-format=${objectFormat}`]);
  await writeFile(alternates, objects.onDisk);
  await copyTree(join(repository.commonDirectory, 'shallow'), join(own, 'shallow'));
  if (head) {
    await writeFile(join(own, 'HEAD'), `${head}\n`);
    await run(['read-tree', head]);
  }
  if (head && !files) {
    const checkOut = (): Promise<Buffer> => run(['checkout-index', '--all', '--force', '--index']);
    await checkOut().catch(async (error: unknown) => {
      const emptyTree = (await run(['hash-object', '-t', 'tree', '--stdin'])).toString().trim();
      const readsAll = ['diff-tree', '-r', '--shortstat', emptyTree, head];
      if (!(await fetchWhatIsRead(repository.root, readsAll, { signal }))) throw error;
      await checkOut();
    });
    await snapshot.converted?.writeInto(project.onDisk);
  }
  await copyTree(own, join(aside, 'git'));
  await writeFile(alternates, objects.seen);
  if (files) await copyTree(files, project.onDisk, { signal });
}
