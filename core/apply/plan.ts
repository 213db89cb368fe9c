import { SYMLINK } from '../patch/model';
import { ancestorsOf, safePath } from '../patch/safe-path';
import { isFile, sameState, type FileChange, type Tree, type TreeEntry } from '../patch/tree';
import { CommitTree } from '../repo/commit-tree';
import { git, splitOnNul } from '../repo/git';
import type { Repository } from '../repo/repository';
import { InputError } from '../support/errors';
import { decodeExactly, listOf } from '../support/text';
import { filesBelow } from './disk';
import { reconcile, type WantedChange } from './reconcile';

/** Changes from what is on disk right now, ready to be written. */
export interface Plan {
  changes: FileChange[];
  newFolders: string[];
  /** Files in which the user's own edits were kept beside the change. */
  merged: string[];
}

export class ConflictError extends InputError {
  override name = 'ConflictError';
}

/** Where changes are to go. */
export interface Target {
  tree: Tree;
  filesBelow: (folder: string) => Promise<string[]>;
}

export function onDisk(repository: Repository): Target {
  return { tree: repository.workingTree(), filesBelow: (folder) => filesBelow(repository.root, folder) };
}

/** With no commit, there are no files. */
export function onCommit(repository: Repository, commit: string | undefined): Target {
  const list = ['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit ?? '', '--'];
  return {
    tree: commit ? new CommitTree(repository.root, commit, true) : { read: () => Promise.resolve(new Map()) },
    filesBelow: async (folder) => splitOnNul(decodeExactly(await git(repository.root, [...list, folder]))),
  };
}

/** Fits changes to the working tree. Edits made since are kept where they do not overlap, and refuse the whole if they do. */
export async function planChanges(repository: Repository, wanted: readonly WantedChange[]): Promise<Plan> {
  const { plan, conflicts } = await draftPlan(onDisk(repository), wanted);
  if (conflicts.length > 0) throw new ConflictError(`Nothing was changed: ${listOf(conflicts, 5)}.`);
  return plan;
}

/** Changes of the same path are merged into it in turn. */
export async function draftPlan(
  target: Target,
  wanted: readonly WantedChange[],
): Promise<{ plan: Plan; conflicts: string[] }> {
  const paths = wanted.map(({ path }) => safePath(path));
  const disk = await target.tree.read([...new Set(paths.flatMap((path) => [...ancestorsOf(path), path]))]);
  const deleted = new Set(wanted.filter((change) => !change.after).map((change) => change.path));
  const planned = new Map<string, WantedChange>();
  const merged = new Set<string>();
  const conflicts: string[] = [];

  for (const change of wanted) {
    const { path } = change;
    const entry = disk.get(path);
    const current = isFile(entry) ? entry : undefined;
    const obstacle = change.after && (await obstacleTo(target, path, disk, deleted));
    const alone = obstacle ?? (await reconcile(change, current));
    const earlier = planned.get(path);
    const outcome = earlier && typeof alone !== 'string' ? await reconcile(change, earlier.after) : alone;
    if (typeof alone === 'string') {
      conflicts.push(`${path} ${alone}`);
    } else if (typeof outcome === 'string') {
      conflicts.push(`${path} is changed in the same place by ${earlier?.from ?? ''} and by ${change.from ?? ''}`);
    } else if (!sameState(current, alone.after)) {
      planned.set(path, { ...change, before: current, after: outcome.after });
      if (alone.merged || change.keepsEdits) merged.add(path);
    }
  }
  const changes = [...planned.values()];
  const folders = new Set(changes.flatMap(({ path, after }) => (after ? ancestorsOf(path) : [])));
  const newFolders = [...folders].filter((folder) => disk.get(folder)?.mode !== 'directory');
  return { plan: { changes, newFolders, merged: [...merged] }, conflicts };
}

async function obstacleTo(
  target: Target,
  path: string,
  disk: ReadonlyMap<string, TreeEntry>,
  deleted: ReadonlySet<string>,
): Promise<string | undefined> {
  for (const folder of ancestorsOf(path)) {
    const mode = disk.get(folder)?.mode;
    if (mode === undefined || mode === 'directory' || deleted.has(folder)) continue;
    return `lies behind ${folder}, which is a ${mode === SYMLINK ? 'symbolic link' : mode === 'submodule' ? mode : 'file'}`;
  }
  const mode = disk.get(path)?.mode;
  if (mode === 'submodule') return 'is another repository';
  const staysFolder = mode === 'directory' && (await target.filesBelow(path)).some((file) => !deleted.has(file));
  return staysFolder ? 'is a folder with files in it' : undefined;
}
