import { basename, join } from 'node:path';
import { Relocation, type Place } from './relocate';
import type { Sandbox } from './sandbox/backend';
import type { ToolHomes } from './sandbox/tool-homes';
import type { Snapshot } from './snapshot';

interface Ground {
  snapshot: Snapshot;
  /** Holds the checkout and all that belongs to it. */
  aside: string;
  /** Absent if the user chose to do without a sandbox. */
  machine?: { sandbox: Sandbox; toolchains: string[]; homes: ToolHomes };
  signal?: AbortSignal;
}

/** The folders of one checkout, on the disk and as its commands see them. */
export interface Site extends Ground {
  project: Place;
  /** For our own files that commands need, such as Python's hooks. */
  own: Place;
  /** The repository's objects, which the checkout borrows. */
  objects: Place;
  temporary: Place;
  relocation: Relocation;
}

const OWN_FOLDER = '/run/patchjury';

export function siteOf(ground: Ground, temporary: string): Site {
  const { snapshot, aside, machine } = ground;
  const placed = (onDisk: string, seen: string): Place => ({ onDisk, seen: machine?.sandbox.canMount ? seen : onDisk });
  // Some projects find themselves by the name of their folder.
  const project = placed(join(aside, 'w', basename(snapshot.root) || 'project'), snapshot.root);
  return {
    ...ground,
    project,
    own: placed(join(aside, 'own'), OWN_FOLDER),
    objects: placed(join(snapshot.repository.commonDirectory, 'objects'), join(OWN_FOLDER, 'objects')),
    temporary: placed(temporary, '/tmp'),
    relocation: new Relocation(snapshot.worktrees, project.seen),
  };
}
