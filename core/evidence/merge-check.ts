import type { AppliedPatch } from '../patch/apply';
import { AlreadyAppliedError, CutOffError, PatchError, type Patch } from '../patch/model';
import type { Tree } from '../patch/tree';
import { applyThreeWays } from '../repo/three-way';
import { InputError } from '../support/errors';

/** A merge can bring in the other hunks of a patch that is partly there. If it cannot, that part is the better reason. */
export async function mergeUnlessApplied(
  patch: Patch,
  root: string,
  tree: Tree,
  failure: unknown,
): Promise<AppliedPatch | undefined> {
  const isApplied = failure instanceof AlreadyAppliedError;
  if (isApplied && patch.files.length === 1 && patch.files[0]?.hunks.length === 1) return undefined;
  return applyThreeWays(patch, root, tree).catch((error: unknown) => {
    throw isApplied && error instanceof PatchError ? failure : error;
  });
}

/** A hunk that only adds lines, with no context, fits at its line number whatever stands there now. */
export function hasBlindHunk({ files }: Patch): boolean {
  return files.some(
    ({ kind, hunks }) => kind === 'modify' && hunks.some(({ lines }) => lines.every((line) => line.kind === '+')),
  );
}

/**
 * A hunk that has moved may have found a second place, and a blind one the wrong place. The version that the patch was
 * made from tells. Undefined where the hunks can stay as they were placed.
 */
export async function mergeForPlace(patch: Patch, root: string, tree: Tree): Promise<AppliedPatch | undefined> {
  const isBlind = hasBlindHunk(patch);
  try {
    const merged = await applyThreeWays(patch, root, tree);
    return isBlind ? merged : undefined;
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof CutOffError) throw error;
    if (error instanceof PatchError && (isBlind || error.reason.includes('already have all'))) throw error;
    return undefined;
  }
}
