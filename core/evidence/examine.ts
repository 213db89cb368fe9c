import type { SourceEdit } from '../agreement/source-edit';
import { applyPatch, pathsNeededBy, type AppliedPatch } from '../patch/apply';
import { identityOfChanges, identityOfPatch } from '../patch/identity';
import { CutOffError, PatchError, SYMLINK, type Patch, type Recovery } from '../patch/model';
import { ancestorsOf } from '../patch/safe-path';
import type { FileChange, Tree } from '../patch/tree';
import type { FoundCommit } from '../repo/repositories-folder';
import type { SyntaxReader } from '../repo/syntax';
import { InputError } from '../support/errors';
import { giveWay } from '../support/give-way';
import type { Control } from '../support/progress';
import { compareText } from '../support/text';
import { CONFIG_FILE } from './review/config-file';
import type { ReviewedFile } from './review/reviewed-file';
import type { TrialBase } from '../checkout/options';
import { makerOf } from './maker';
import { patchIn, readingOf, type Reading } from './readings';
import { hasBlindHunk, mergeForPlace, mergeUnlessApplied } from './merge-check';

/** All but `ranked` go to the bottom, in this order. */
export const STATUSES = ['ranked', 'breaks-syntax', 'does-not-apply', 'unreadable'] as const;
export type Status = (typeof STATUSES)[number];

/** Files that a patch may have been written against. */
export interface Base {
  tree: Tree;
  origin: TrialBase;
  /** Tells the user when the patch fitted this base. */
  note?: string;
}

export interface Candidate {
  id: string;
  /** The patch's text, or why there is none. */
  patch: string | InputError;
  /** In order of preference. With none, the patch is judged on its text alone. */
  bases: readonly Base[];
  notes?: readonly string[];
  /** The run of the generator that wrote it. */
  traceId?: string;
}

/** What reading and applying a candidate showed. */
export interface Examined {
  id: string;
  status: Status;
  problem?: InputError;
  patch?: Patch;
  hash?: string;
  checked: boolean;
  recoveries: Recovery[];
  notes: string[];
  traceId?: string;
  maker?: string;
  files?: ReviewedFile[];
  edit?: SourceEdit;
  /** What it does to the base that it fits. */
  fitted?: { changes: FileChange[]; base: Base };
  /** Where its rule settings and the rest of the repository are read from. */
  preferredBase?: Base;
}

export function baseOf({ repository, commit }: FoundCommit): Base {
  return { tree: repository.treeAt(commit), origin: { root: repository.root, commit } };
}

/** Applies a patch to the first base that it fits cleanly, else to the one that it fits best. */
export async function fitToBase(patch: Patch, bases: readonly Base[]): Promise<AppliedPatch & { base: Base }> {
  let best: (AppliedPatch & { base: Base }) | undefined;
  let failure: InputError | undefined;
  for (const base of bases) {
    try {
      const applied = await applyPatch(patch, base.tree);
      if (!best || applied.recoveries.length < best.recoveries.length) best = { ...applied, base };
      if (best.recoveries.length === 0) break;
    } catch (error) {
      // A patch that one base shows to be cut off is not whole on another.
      if (!(error instanceof InputError) || error instanceof CutOffError) throw error;
      failure ??= error;
    }
  }
  const [first] = bases;
  if (!best && first) {
    const merged = await mergeUnlessApplied(patch, first.origin.root, first.tree, failure);
    best = merged && { ...merged, base: first };
  } else if (best && (best.recoveries.length > 0 || hasBlindHunk(patch))) {
    best = { ...((await mergeForPlace(patch, best.base.origin.root, best.base.tree)) ?? best), base: best.base };
  }
  if (!best) throw failure ?? new InputError('there are no files to apply the patch to');
  for (const base of bases) if (base !== best.base) await refuseLinkedFolders(best.changes, base.tree);
  return best;
}

/** A link that only the working tree has would still lead the patch out of the repository. */
async function refuseLinkedFolders(changes: readonly FileChange[], tree: Tree): Promise<void> {
  const changed = new Set(changes.map(({ path }) => path));
  const folders = new Set([...changed].flatMap(ancestorsOf).filter((folder) => !changed.has(folder)));
  for (const [folder, { mode }] of await tree.read([...folders])) {
    if (mode === SYMLINK) throw new PatchError(`a path goes through the symbolic link ${folder}`);
  }
}

/** The result is in a fixed order, so that nothing depends on the order given, to the last bit. */
export async function examineAll(
  candidates: readonly Candidate[],
  syntax: SyntaxReader,
  control: Control,
): Promise<Examined[]> {
  const patches = candidates.map(({ patch }) => (typeof patch === 'string' ? patchIn(patch) : patch));
  await readAhead(candidates, patches);

  const examined: Examined[] = [];
  const readings = new Map<string | undefined, Reading>();
  for (const [index, { id, patch: text, bases, notes = [], traceId }] of candidates.entries()) {
    control.signal?.throwIfAborted();
    control.onProgress?.(`Checking ${id}`);
    const patch = patches[index];
    const result: Examined = {
      id,
      status: 'ranked',
      checked: false,
      recoveries: [],
      notes: [...notes],
      traceId,
      maker: makerOf(id, text),
      preferredBase: bases[0],
    };
    examined.push(result);
    if (!patch || patch instanceof InputError) {
      Object.assign(result, { status: 'unreadable', problem: patch });
      continue;
    }
    Object.assign(result, { patch, recoveries: patch.recoveries, checked: bases.length > 0 });
    if (result.checked) {
      try {
        const { changes, recoveries, base } = await fitToBase(patch, bases);
        result.hash = identityOfChanges(changes);
        result.recoveries = [...patch.recoveries, ...recoveries];
        if (base.note) result.notes.push(base.note);
        result.fitted = { changes, base };
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        Object.assign(result, { status: 'does-not-apply', problem: error });
      }
    }
    result.hash ??= identityOfPatch(patch);
    const { hash, fitted } = result;
    // A hash of the text alone leaves out the line numbers, and one of the changes which file was moved where.
    const key = fitted ? JSON.stringify([hash, fitted.changes.map(({ movedFrom }) => movedFrom)]) : String(text);
    const reading = readings.get(hash) ?? readingOf(key, patch, fitted?.changes, syntax);
    readings.set(hash, reading);
    if (fitted) result.patch = reading.patch;
    result.edit = reading.edit;
    await giveWay();
  }
  for (const result of examined) {
    result.files = await readings.get(result.hash)?.files;
    for (const file of result.files ?? []) recordSyntax(result, file);
  }
  return examined.sort((a, b) => compareText(a.hash ?? '', b.hash ?? '') || compareText(a.id, b.id));
}

/** One read for the whole group instead of one for each candidate. A failure shows up again at the candidate. */
async function readAhead(candidates: readonly Candidate[], patches: readonly (Patch | InputError)[]): Promise<void> {
  const wanted = new Map<Tree, string[][]>();
  patches.forEach((patch, index) => {
    const tree = candidates[index]?.bases[0]?.tree;
    if (tree && !(patch instanceof InputError)) wanted.set(tree, [...(wanted.get(tree) ?? []), pathsNeededBy(patch)]);
  });
  await Promise.allSettled([...wanted].map(([tree, paths]) => tree.read([...paths.flat(), CONFIG_FILE])));
}

function recordSyntax(result: Examined, file: ReviewedFile): void {
  if (file.parseFailure) result.notes.push(`The syntax of ${file.path} was not checked: ${file.parseFailure}.`);
  if (!file.fault || file.kind === 'add') return;
  result.status = 'breaks-syntax';
  result.problem ??= new InputError(
    `${file.path} parsed cleanly before, and has a syntax error at line ${file.fault.line} after the patch`,
  );
}
