import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync, rmSync, statfsSync, watch, type FSWatcher } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isPassedOver } from '../../patch/file-roles';
import { git, GitError, nulTerminated, splitOnNul } from '../../repo/git';

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. Another machine's writes to a shared folder are never reported. */
const LOCAL_FILE_SYSTEMS = new Set([0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630]);
/** A user has few watches, and their editor needs them too. */
const SHARE_OF_WATCHES = 0.25;
/** The kernel drops events in silence once its queue is full, so after this many nothing is taken on trust. */
const MOST_EVENTS = 200;
const PATIENCE_MS = 500;

/** Of all watches on this thread, as they share one queue. */
let eventCount = 0;

/**
 * Tells which paths of a working tree have changed, or that it cannot be sure. It works on Linux, where events arrive
 * in order: once that of a marker file has come, so have those of all earlier writes.
 */
export class TreeWatch {
  private readonly watchers: FSWatcher[] = [];
  private readonly folders = new Set<string>();
  /** Those known not to be ignored. Git is slow to say so of thousands. */
  private readonly listed = new Set<string>();
  private mostFolders = 0;
  private changed = new Set<string>();
  private counted = eventCount;
  private isSound = true;

  private constructor(private readonly root: string) {}

  /** Undefined where watching cannot be relied on. Look at the files after this, not before. `files` are a recent listing. */
  static async start(root: string, files: readonly string[]): Promise<TreeWatch | undefined> {
    if (process.platform !== 'linux') return undefined;
    const tree = new TreeWatch(root);
    try {
      for (const file of files) {
        for (
          let end = file.lastIndexOf('/');
          end > 0 && !tree.listed.has(file.slice(0, end));
          end = file.lastIndexOf('/', end - 1)
        )
          tree.listed.add(file.slice(0, end));
      }
      tree.mostFolders = SHARE_OF_WATCHES * Number(readFileSync('/proc/sys/fs/inotify/max_user_watches', 'utf8'));
      if (tree.listed.size > tree.mostFolders) return undefined;
      for (let level = ['']; level.length > 0;) level = await tree.notIgnored(level.flatMap((one) => tree.add(one)));
      tree.counted = eventCount;
      return tree;
    } catch {
      tree.close();
      return undefined;
    }
  }

  /** The paths that have changed since the last call. Undefined if anything may have: start a new watch then. */
  async changes(): Promise<ReadonlySet<string> | undefined> {
    const hasArrived = await markerArrives().catch(() => false);
    const { changed } = this;
    this.isSound &&= hasArrived && eventCount - this.counted <= MOST_EVENTS;
    this.isSound &&= ![...changed].some((path) => this.folders.has(path) || path.endsWith('.gitignore'));
    [this.changed, this.counted] = [new Set(), eventCount];
    return this.isSound ? changed : undefined;
  }

  close(): void {
    this.isSound = false;
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  /** Returns the folders in it. */
  private add(folder: string): string[] {
    const location = join(this.root, folder);
    const pathOf = (name: string): string => (folder ? `${folder}/${name}` : name);
    if (this.folders.add(folder).size > this.mostFolders || !LOCAL_FILE_SYSTEMS.has(statfsSync(location).type >>> 0))
      throw new Error(`${location} cannot be watched.`);
    const watcher = watch(location, { persistent: false }, (_, name) => {
      if (++eventCount - this.counted <= MOST_EVENTS && name !== null) this.changed.add(pathOf(name));
      else this.isSound = false;
    });
    this.watchers.push(watcher.on('error', () => (this.isSound = false)));
    const entries = readdirSync(location, { withFileTypes: true });
    if (folder && entries.some(({ name }) => name === '.git')) return [];
    return entries.flatMap((one) =>
      one.isDirectory() && !isPassedOver(`${pathOf(one.name)}/file`) ? pathOf(one.name) : [],
    );
  }

  /** Git does not call a folder ignored while it holds a tracked file. */
  private async notIgnored(folders: string[]): Promise<string[]> {
    const unknown = folders.filter((one) => !this.listed.has(one));
    if (unknown.length === 0) return folders;
    const options = { input: nulTerminated(unknown.map((one) => `./${one}`)), env: { GIT_LITERAL_PATHSPECS: '0' } };
    const ignored = await git(this.root, ['check-ignore', '-z', '--stdin'], options).catch((error: unknown) => {
      if (error instanceof GitError && error.exitCode === 1) return undefined;
      throw error;
    });
    const names = new Set(splitOnNul(ignored));
    return folders.filter((one) => !names.has(`./${one}`));
  }
}

async function markerArrives(): Promise<boolean> {
  const folder = await mkdtemp(join(tmpdir(), 'patchjury-watch-'));
  let watcher: FSWatcher | undefined;
  try {
    watcher = watch(folder);
    closeSync(openSync(join(folder, 'marker'), 'w'));
    await once(watcher, 'change', { signal: AbortSignal.timeout(PATIENCE_MS) });
    return true;
  } finally {
    watcher?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
