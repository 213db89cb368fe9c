import { applyPatch } from '../patch/apply';
import { readPatch } from '../patch/read';
import type { FileChange, FileState } from '../patch/tree';
import { pairsOf, writePatch, type FilePair } from '../patch/write';
import type { Store } from '../store/store';
import { decodeExactly, encodeExactly } from '../support/text';
import type { StoredEdit } from './decision';

/** Keeps the files as they were too: the base may be uncommitted, or be rebased away. */
export async function storeChanges(blobs: Store, changes: readonly FileChange[]): Promise<StoredEdit> {
  const pairs = pairsOf(changes);
  const files: StoredEdit['files'] = [];
  for (const { oldPath, before } of pairs)
    files.push({ path: oldPath, before: before && (await blobs.putBlob(before.content)) });
  return { patch: await blobs.putBlob(encodeExactly(await writePatch(pairs))), files };
}

export async function patchOf(blobs: Store, { patch }: StoredEdit): Promise<string> {
  return decodeExactly(await blobs.getBlob(patch));
}

export async function filesBefore(blobs: Store, { files = [] }: StoredEdit): Promise<Map<string, FileState>> {
  const states = new Map<string, FileState>();
  for (const { path, before } of files)
    if (before !== undefined) states.set(path, { mode: '100644', content: await blobs.getBlob(before) });
  return states;
}

/** Empty for a patch that fitted no files. */
export async function pairsIn(blobs: Store, edit: StoredEdit): Promise<FilePair[]> {
  if (!edit.files) return [];
  const tree = { read: () => filesBefore(blobs, edit) };
  return pairsOf((await applyPatch(readPatch(await patchOf(blobs, edit)), tree)).changes);
}
