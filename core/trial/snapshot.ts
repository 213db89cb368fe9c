import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { ancestorsOf } from '../patch/safe-path';
import type { Tree } from '../patch/tree';
import { git, splitOnNul } from '../repo/git';
import { Repository } from '../repo/repository';
import { WorkingTree } from '../repo/working-tree';
import { InputError, unlessMissing } from '../support/errors';
import { copyTree, pathWithin } from './copy-tree';
import { inParallel } from './parallel';
import type { TrialBase } from './report';

/** All that checkouts take from the user's disk, copied once so that nothing in a checkout leads back there. */
export interface Snapshot {
  repository: Repository;
  /** The checkout that the dependencies come from. */
  root: string;
  /** The base's commit, or for the working tree its HEAD, if it has one. */
  head?: string;
  objectFormat: string;
  /** Holds the working tree's files. Absent if the base is a commit. */
  files?: string;
  tree: Tree;
  /** Holds what git does not track and tests need, each at its place in the project. */
  dependencies: string;
  /** The places of the node_modules folders among them. */
  nodeModules: string[];
  /** Python's virtual environments in the project, by their place in it. These are not copied. */
  virtualEnvironments: { place: string; original: string }[];
  /** Every worktree of the repository, the innermost first. Links and paths into any of them mean "the project". */
  worktrees: string[];
  hasCompiledModules: boolean;
}

const COMPILED_MODULE = /\.(so|pyd)$/;
// An editable install writes these into the source tree, and cannot be imported without them.
const INSTALL_RECORD = /\.egg-info$|(^|\/)_?version\.py$/;
// Where Composer, Bundler and Go install.
const VENDORED = /(^|\/)vendor(\/bundle)?$/;
const CACHE = /node_modules[\\/]\.(cache|vite|vite-temp|vitest|tmp)$/;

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
  const files = join(folder, 'files');
  const snapshot: Snapshot = {
    repository,
    root,
    head,
    objectFormat: (await git(repository.root, ['rev-parse', '--show-object-format'])).toString().trim(),
    ...(head && base.commit ? { tree: repository.treeAt(head) } : { files, tree: new WorkingTree(files) }),
    dependencies: join(folder, 'dependencies'),
    nodeModules: [],
    virtualEnvironments: [],
    worktrees: [...new Set(isBare ? others : [root, ...others])].sort((a, b) => b.length - a.length),
    hasCompiledModules: false,
  };
  await mkdir(snapshot.dependencies, { recursive: true });
  if (isBare) return snapshot;

  const submodules = (await list(root, ['--stage'], signal)).flatMap(
    (row) => /^160000 .*?\t(.*)/s.exec(row)?.[1] ?? [],
  );
  await copyDependencies(snapshot, others[0] ?? root, submodules, signal);
  if (snapshot.files) await copyWorkingTree(snapshot, snapshot.files, submodules, signal);
  return snapshot;
}

/** Where a path lies in the project, if it is in one of its worktrees. */
export function placeInProject({ worktrees }: Pick<Snapshot, 'worktrees'>, path: string): string | undefined {
  return worktrees.map((worktree) => pathWithin(worktree, path)).find((place) => place !== undefined);
}

async function list(root: string, flags: string[], signal?: AbortSignal): Promise<string[]> {
  return splitOnNul(await git(root, ['ls-files', '-z', ...flags], { signal }));
}

async function findInstalled(
  root: string,
  signal?: AbortSignal,
): Promise<{ root: string; nodeModules: string[]; virtualEnvironments: string[]; built: string[] }> {
  const listed = async (...flags: string[]): Promise<string[]> =>
    (await list(root, ['--others', '--directory', ...flags], signal)).map((path) => path.replace(/\/$/, ''));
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

async function copyDependencies(
  snapshot: Snapshot,
  mainWorktree: string,
  submodules: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const { root } = snapshot;
  let installed = await findInstalled(root, signal);
  // A fresh worktree has nothing installed.
  if (installed.nodeModules.length + installed.virtualEnvironments.length === 0 && mainWorktree !== root) {
    if (existsSync(mainWorktree)) installed = await findInstalled(mainWorktree, signal);
  }
  const sources: { place: string; real: string }[] = [];
  for (const place of [...installed.nodeModules, ...installed.built, ...submodules]) {
    const real = await unlessMissing(realpath(join(submodules.includes(place) ? root : installed.root, place)));
    if (real) sources.push({ place, real });
  }
  const retarget = (target: string, from: string, to: string): string => {
    const absolute = resolve(dirname(from), target);
    const [inCopy] = sources.flatMap(({ place, real }) => {
      const rest = pathWithin(real, absolute);
      return rest === undefined ? [] : join(place, rest);
    });
    const place = inCopy ?? placeInProject(snapshot, absolute);
    return place === undefined ? absolute : relative(dirname(to), join(snapshot.dependencies, place)) || '.';
  };
  const leaveOut = (from: string): boolean => CACHE.test(from) || basename(from) === '.git';
  for (const { place, real } of sources) {
    await copyTree(real, join(snapshot.dependencies, place), { signal, retarget, leaveOut });
  }
  snapshot.nodeModules = installed.nodeModules;
  snapshot.hasCompiledModules = installed.built.some((path) => COMPILED_MODULE.test(path));
  snapshot.virtualEnvironments = installed.virtualEnvironments.map((place) => ({
    place,
    original: join(installed.root, place),
  }));
}

async function copyWorkingTree(
  snapshot: Snapshot,
  folder: string,
  submodules: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const { root } = snapshot.repository;
  const apart = new Set([...snapshot.nodeModules, ...snapshot.virtualEnvironments.map(({ place }) => place)]);
  for (const place of submodules) apart.add(place);
  // A name that ends in a slash is a nested repository or worktree.
  const paths = (await list(root, ['--cached', '--others', '--exclude-standard'], signal)).filter(
    (path) => !path.endsWith('/') && ![path, ...ancestorsOf(path)].some((step) => apart.has(step)),
  );
  const retarget = (target: string, from: string): string =>
    pathWithin(root, target) === undefined ? target : relative(dirname(from), target) || '.';
  await mkdir(folder, { recursive: true });
  await inParallel([...new Set(paths)], 16, (path) =>
    copyTree(join(root, path), join(folder, path), { signal, retarget }),
  );
}
