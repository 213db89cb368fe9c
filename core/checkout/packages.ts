import { join } from 'node:path';
import { isOwnFolder, isReachable } from './copy-tree';
import { PACKAGE_CACHES } from './dependencies';
import { below } from './relocate';
import type { Mount } from './sandbox/backend';
import { entriesOf } from './sandbox/paths';
import type { Site } from './site';

/**
 * Gives a checkout its dependencies, and returns a way to get the mounts that a test command needs for them.
 * What a test writes into a mounted node_modules lasts only for its run, so each run starts from the same packages.
 */
export async function placePackages(site: Site, hasSetup: boolean): Promise<() => Promise<Mount[]>> {
  const { snapshot, project, relocation, aside } = site;
  const { dependencies } = snapshot;
  const { canMount = false, canLayer = false } = site.machine?.sandbox ?? {};
  const { large } = dependencies;
  if (snapshot.isOnlyRead) return () => Promise.resolve([]);
  // An installer may want to remove the folder itself, which a mount does not allow.
  const shared =
    canMount && !hasSetup ? await dependencies.sharedCopy(canLayer ? 'links' : 'whole', relocation) : undefined;
  const copied = dependencies.nodeModules.filter((one) => shared === undefined || !large.includes(one));
  await dependencies.copy([...copied, ...dependencies.others], project.onDisk, relocation);

  return async () => {
    const mounts: Mount[] = [];
    for (const { place, original } of large) {
      const { onDisk, seen: to } = below(project, place);
      // The candidate may have removed the package, or put a link in its place.
      if (!(await isReachable(project.onDisk, place))) continue;
      if (shared === undefined) {
        if (canLayer && (await isOwnFolder(onDisk))) mounts.push({ kind: 'layered', from: onDisk, to, over: [] });
        continue;
      }
      const copy = join(shared, place);
      mounts.push(
        canLayer ? { kind: 'layered', from: original, to, over: [copy] } : { kind: 'read-only', from: copy, to },
      );
      for (const entry of entriesOf(canLayer ? original : copy)) {
        if (!entry.isDirectory() || !PACKAGE_CACHES.includes(entry.name)) continue;
        mounts.push({ kind: 'writable', from: join(aside, 'caches', place, entry.name), to: join(to, entry.name) });
      }
    }
    return mounts;
  };
}
