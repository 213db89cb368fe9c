import { existsSync } from 'node:fs';
import { mkdir, symlink } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { copyTree } from './copy-tree';
import { below, placeInProject, type Place } from './relocate';
import type { TrialOptions } from './options';
import type { Mount } from './sandbox/backend';
import { Cell } from './sandbox/cell';
import { realPathOf, textOf } from './sandbox/paths';
import { isPythonEnvironment, toolchainsNamedIn, withWhatTheyNeed } from './sandbox/toolchains';
import type { Site } from './site';

/** Decides what a checkout's commands may see beside it. Returns its sandbox, unless the user chose to do without. */
export async function enclose(
  site: Site,
  { test, setup, checks = [], allowRead = [] }: TrialOptions,
  environments: readonly Place[],
): Promise<Cell | undefined> {
  const { snapshot, project, own, objects, temporary, machine } = site;
  const { worktrees, dependencies } = snapshot;
  const isOutside = (path: string): boolean => placeInProject(worktrees, path) === undefined;
  const commands = [test, setup, ...checks].filter((command) => command !== undefined);
  const toolchains = [
    ...(machine?.toolchains ?? []),
    ...toolchainsNamedIn(commands, snapshot.root),
    ...withWhatTheyNeed(environments.map(({ onDisk }) => onDisk)),
  ];
  const shown = [objects, ...environments];
  // Any other program in the project could be a stale build of the code under test.
  for (const path of new Set(toolchains.filter((one) => !isOutside(one) && isPythonEnvironment(one)))) {
    shown.push(...(await lend(site, path, false)));
  }
  for (const path of allowRead.filter((one) => !isOutside(one))) shown.push(...(await lend(site, path, true)));
  if (!machine) return undefined;

  const mountOf =
    (kind: 'writable' | 'read-only') =>
    (place: Place): Mount => ({
      kind,
      from: realPathOf(place.onDisk) ?? place.onDisk,
      to: place.seen,
    });
  const isMoved = ({ onDisk, seen }: Place): boolean => onDisk !== seen;
  const borrowedObjects = (textOf(join(objects.onDisk, 'info', 'alternates')) ?? '').split('\n').filter(isAbsolute);
  return new Cell(machine.sandbox, {
    aside: join(site.aside, 'sandbox'),
    mounts: [
      // Where the sandbox can mount, its stand-in for /tmp is the temporary folder.
      ...[project, own, ...(isMoved(temporary) ? [] : [temporary])].map(mountOf('writable')),
      ...shown.filter(isMoved).map(mountOf('read-only')),
    ],
    hidden: [...worktrees, ...snapshot.gitFolders, snapshot.repository.root],
    toolchains: [...toolchains, ...dependencies.linkedFrom, ...borrowedObjects].filter(isOutside),
    named: [...allowRead.filter(isOutside), ...shown.filter((one) => !isMoved(one)).map(({ seen }) => seen)],
    homes: machine.homes,
    usesGo: snapshot.usesGo,
  });
}

/** Brings something of the user's project that git ignores into the checkout. The checkout's own files always win. */
async function lend({ snapshot, project, machine, signal }: Site, path: string, mayMerge: boolean): Promise<Place[]> {
  const twin = below(project, placeInProject(snapshot.worktrees, path) ?? '');
  if (existsSync(twin.onDisk)) {
    const leaveOut = (from: string): boolean => /[\\/](\.git|node_modules)$/.test(from);
    if (mayMerge) await copyTree(path, twin.onDisk, { signal, leaveOut });
    return [];
  }
  if (machine?.sandbox.canMount) return [{ onDisk: path, seen: twin.seen }];
  await mkdir(dirname(twin.onDisk), { recursive: true });
  await symlink(path, twin.onDisk, 'junction');
  return [{ onDisk: path, seen: path }];
}
