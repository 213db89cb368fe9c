import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { ancestorsOf } from '../patch/safe-path';
import { dependsOnText, isCredentialFile } from '../patch/setup-files';
import type { Tree } from '../patch/tree';
import { git, splitOnNul } from '../repo/git';
import { Repository } from '../repo/repository';
import { WorkingTree } from '../repo/working-tree';
import { InputError } from '../support/errors';
import { ConvertedFiles } from './converted-files';
import { copyTree, pathWithin } from './copy-tree';
import { Dependencies } from './dependencies';
import { inParallel } from '../support/parallel';
import type { TrialBase } from './options';

/** All that checkouts take from the user's disk. */
export interface Snapshot {
  repository: Repository;
  /** The checkout that the dependencies come from. */
  root: string;
  /** The same, unless that is a candidate's own clone. Only the settings here speak for the user. */
  usersRoot?: string;
  /** The base's commit, or for the working tree its HEAD, if it has one. */
  head?: string;
  objectFormat: string;
  /** Holds a copy of the working tree's files. Absent if the base is a commit. */
  files?: string;
  tree: Tree;
  /** Absent before the first commit. */
  converted?: ConvertedFiles;
  dependencies: Dependencies;
  /** Every worktree of the repository, the innermost first. Links and paths into any of them mean "the project". */
  worktrees: string[];
  /** Folders of git's own. They hold the store, and perhaps credentials for remotes. */
  gitFolders: string[];
  usesGo: boolean;
  isOnlyRead?: boolean;
}

export async function takeSnapshot(base: TrialBase, folder: string, signal?: AbortSignal): Promise<Snapshot> {
  const repository = await Repository.find(base.root);
  if (!repository) throw new InputError(`Tests can only run in a git repository, and ${base.root} is not in one.`);
  const head = await repository.commitOf(base.commit ?? 'HEAD');
  if (base.commit !== undefined && !head) throw new InputError(`${repository.root} has no commit ${base.commit}.`);
  if (base.commit === undefined && repository.isBare)
    throw new InputError(`${repository.root} has no working tree to run tests in.`);
  const project = base.dependencies === undefined ? repository : await Repository.find(base.dependencies);
  if (!project)
    throw new InputError(`${base.dependencies ?? ''}, which should hold the dependencies, is in no git repository.`);
  const { root, isBare } = project;
  const others = (await project.worktrees()).map(({ path }) => path);
  const worktrees = [...new Set(isBare ? others : [root, ...others])].sort((a, b) => b.length - a.length);
  const tracked = isBare
    ? splitOnNul(await git(repository.root, ['ls-tree', '-z', head ?? ''], { signal }))
    : await list(root, ['--stage'], signal);
  const submodules = tracked.flatMap((row) => /^160000 .*?\t(.*)/s.exec(row)?.[1] ?? []);
  const context = { worktrees, folder, signal };
  const files = join(folder, 'files');
  const snapshot: Snapshot = {
    repository,
    root,
    usersRoot: base.isOtherClone ? base.usersRoot : root,
    head,
    objectFormat: (await git(repository.root, ['rev-parse', '--show-object-format'])).toString().trim(),
    ...(head && base.commit ? { tree: repository.treeAt(head) } : { files, tree: new WorkingTree(files) }),
    dependencies: isBare
      ? new Dependencies(context)
      : await Dependencies.find(root, others[0] ?? root, submodules, context),
    converted: head ? new ConvertedFiles(repository, head, !base.isOtherClone) : undefined,
    worktrees,
    gitFolders: [repository.commonDirectory, project.commonDirectory],
    isOnlyRead: base.isOnlyRead,
    usesGo: tracked.some((row) => /[\t/]go\.mod$/.test(row)),
  };
  if (snapshot.files) await copyWorkingTree(snapshot, snapshot.files, submodules, signal);
  return snapshot;
}

async function list(root: string, flags: string[], signal?: AbortSignal): Promise<string[]> {
  return splitOnNul(await git(root, ['ls-files', '-z', ...flags], { signal }));
}

async function copyWorkingTree(
  { repository: { root }, dependencies }: Snapshot,
  folder: string,
  submodules: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const installed = [...dependencies.nodeModules, ...dependencies.virtualEnvironments];
  const apart = new Set([...installed.map(({ place }) => place), ...submodules]);
  // A name that ends in a slash is a nested repository or worktree.
  const isOwn = (path: string): boolean =>
    !path.endsWith('/') && ![path, ...ancestorsOf(path)].some((step) => apart.has(step));
  const paths = new Set((await list(root, ['--cached'], signal)).filter(isOwn));
  for (const path of (await list(root, ['--others', '--exclude-standard'], signal)).filter(isOwn)) {
    const text = dependsOnText(path) ? await readFile(join(root, path), 'utf8').catch(() => '') : '';
    if (!isCredentialFile(path, text)) paths.add(path);
  }
  const retarget = (target: string, from: string): string =>
    pathWithin(root, target) === undefined ? target : relative(dirname(from), target) || '.';
  await mkdir(folder, { recursive: true });
  await inParallel([...paths], 16, (path) => copyTree(join(root, path), join(folder, path), { signal, retarget }));
}
