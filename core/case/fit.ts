import { readPatch } from '../patch/read';
import type { FileChange } from '../patch/tree';
import { fitToBase } from '../rank/examine';
import { recoveryNotes } from '../rank/rank';
import { InputError } from '../support/errors';
import type { Baseline } from './baseline';
import type { Loaded } from './source';

/** What a candidate does to the base that it fits. */
export interface Fitted {
  changes: FileChange[];
  notes: string[];
  /** Absent if that base is the working tree. */
  commit?: string;
}

export async function fit(candidate: Loaded, baseline: Baseline): Promise<Fitted> {
  try {
    if (typeof candidate.patch !== 'string') throw candidate.patch;
    const patch = readPatch(candidate.patch);
    const { changes, recoveries, base } = await fitToBase(patch, await baseline.basesOfRanked(candidate));
    const notes = recoveryNotes({ recoveries: [...patch.recoveries, ...recoveries] });
    return { changes, notes, commit: base.origin.commit };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${candidate.source.id} cannot be applied: ${error.message}.`);
  }
}
