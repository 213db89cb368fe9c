import { linesOf, SUBMODULE, type Patch } from '../patch/model';
import { readPatch } from '../patch/read';
import type { FileChange } from '../patch/tree';
import { fitToBase } from '../evidence/examine';
import { recoveryNotes } from '../verdict/entries';
import { WorkingTree } from '../repo/working-tree';
import { InputError } from '../support/errors';
import type { Baseline } from './baseline';
import type { Loaded } from './source';

/** What a candidate does to the base that it fits. */
export interface Fitted {
  changes: FileChange[];
  notes: string[];
  /** Absent if that base is the working tree. */
  commit?: string;
  /** The changes are to files as they are on disk, not as git stores them. */
  isOnDisk: boolean;
  /** The commits that it moves submodules to. One that it removes has none. */
  submodules: Map<string, string | undefined>;
}

export async function fit(candidate: Loaded, baseline: Baseline): Promise<Fitted> {
  try {
    if (typeof candidate.patch !== 'string') throw candidate.patch;
    const patch = readPatch(candidate.patch);
    const { changes, recoveries, base } = await fitToBase(patch, await baseline.basesOfRanked(candidate));
    const notes = recoveryNotes({ recoveries: [...patch.recoveries, ...recoveries] });
    const isOnDisk = base.tree instanceof WorkingTree;
    return { changes, notes, commit: base.origin.commit, isOnDisk, submodules: submodulesOf(patch) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${candidate.source.id} cannot be applied: ${error.message}.`);
  }
}

function submodulesOf({ files }: Patch): Fitted['submodules'] {
  const moves: Fitted['submodules'] = new Map();
  for (const { kind, path, oldMode, newMode, hunks } of files) {
    if (oldMode !== SUBMODULE && newMode !== SUBMODULE) continue;
    const [line] = hunks.flatMap((hunk) => linesOf(hunk, 'new'));
    const commit = /^Subproject commit ([\da-f]{40,64})\b/.exec(line?.text ?? '')?.[1];
    if (commit || kind === 'delete') moves.set(path, commit);
  }
  return moves;
}
