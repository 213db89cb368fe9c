import { applyPatch } from '../../core/patch/apply';
import { readPatch } from '../../core/patch/read';
import type { TreeEntry } from '../../core/patch/tree';

export type Texts = Record<string, string>;

/** All the files as they are after the patch. */
export async function applyText(patch: string, files: Texts): Promise<Texts> {
  const entries = new Map<string, TreeEntry>(
    Object.entries(files).map(([path, text]) => [path, { mode: '100644', content: Buffer.from(text) }]),
  );
  const result = { ...files };
  for (const { path, after } of (await applyPatch(readPatch(patch), { read: async () => entries })).changes) {
    if (after) result[path] = after.content.toString();
    else delete result[path];
  }
  return result;
}
