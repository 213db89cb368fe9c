import { join } from 'node:path';
import { Checkout } from './checkout';
import { ConvertedFiles } from './converted-files';
import type { TrialBase, TrialOptions } from './options';
import type { Confinement } from './sandbox/confinement';
import { sandboxFor } from './sandbox/find-sandbox';
import { toolHomes } from './sandbox/tool-homes';
import { installedToolchains } from './sandbox/toolchains';
import { siteOf } from './site';
import { takeSnapshot, type Snapshot } from './snapshot';
import { withTrialFolder } from './trial-folder';

export interface Checkouts {
  snapshot: Snapshot;
  /** A new checkout of the base, or of another commit. Its `remove` frees the disk early. It may also read `lent`. */
  open: (options: TrialOptions, commit?: string, lent?: readonly string[]) => Promise<Checkout>;
}

/** The one way to run a candidate's code. The checkouts are gone when `work` ends, however it does. */
export async function withCheckouts<T>(
  base: TrialBase,
  confinement: Confinement,
  signal: AbortSignal | undefined,
  work: (checkouts: Checkouts) => Promise<T>,
): Promise<T> {
  const sandbox = await sandboxFor(confinement);
  const machine = sandbox && { sandbox, toolchains: installedToolchains(process.env), homes: toolHomes(process.env) };
  return withTrialFolder(async (folder, shortFolder) => {
    const snapshot = await takeSnapshot(base, join(folder, 'snapshot'), signal);
    let count = 0;
    const open = async (options: TrialOptions, commit?: string, lent: readonly string[] = []): Promise<Checkout> => {
      const { repository } = snapshot;
      const moved = commit !== undefined &&
        commit !== snapshot.head && {
          head: commit,
          tree: repository.treeAt(commit),
          converted: new ConvertedFiles(repository, commit, !base.isOtherClone),
        };
      const name = String(count++);
      const temporary = join(sandbox?.canMount ? folder : await shortFolder(), `t${name}`);
      const site = siteOf(
        { snapshot: { ...snapshot, ...moved }, aside: join(folder, name), machine, signal },
        temporary,
      );
      return Checkout.create(site, {
        ...options,
        ...confinement,
        allowRead: [...(confinement.allowRead ?? options.allowRead ?? []), ...lent],
      });
    };
    return work({ snapshot, open });
  });
}
