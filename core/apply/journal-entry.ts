import * as z from 'zod/mini';
import type { FileChange, FileState } from '../patch/tree';
import type { Collection, Store } from '../store/store';

const storedState = z.optional(
  z.object({ mode: z.enum(['100644', '100755', '120000']), blob: z.string(), permissions: z.optional(z.int()) }),
);
const storedChanges = z.array(z.object({ path: z.string(), before: storedState, after: storedState }));
const entrySchema = z.object({
  candidate: z.string(),
  time: z.string(),
  /** False from before the first write until after the last. Such an entry is rolled back. */
  finished: z.boolean(),
  /** The entry that this one reverses. Once this has finished, it is removed, and so is that one unless some `remains`. */
  undoes: z.optional(z.string()),
  /** The name of the apply that this one reverses. */
  write: z.optional(z.string()),
  /** The changes of that apply that were not there to be reversed. */
  remains: z.optional(storedChanges),
  /** Undo passes over the entry, except while it can be taken back. */
  isSetAside: z.optional(z.boolean()),
  files: storedChanges,
  newFolders: z.array(z.string()),
  /** Files outside a sparse checkout that were checked out for this write. */
  revealed: z.optional(z.array(z.string())),
  /** The entry of an undo may have none. */
  taken: z._default(
    z.array(
      z.object({
        candidate: z.string(),
        whole: z.boolean(),
        files: z.array(z.object({ path: z.string(), whole: z.boolean(), hunks: z.array(z.string()) })),
      }),
    ),
    [],
  ),
  /** Made in place of writing files. */
  branch: z.optional(z.object({ name: z.string(), commit: z.string() })),
});
export type Entry = z.infer<typeof entrySchema>;

export const JOURNAL: Collection<Entry> = { name: 'journal', format: 1, schema: entrySchema };

export interface Numbered {
  id: string;
  entry: Entry;
}

export async function storeChanges(store: Store, changes: readonly FileChange[]): Promise<Entry['files']> {
  const keep = async (state: FileState | undefined): Promise<z.infer<typeof storedState>> =>
    state && { mode: state.mode, blob: await store.putBlob(state.content), permissions: state.permissions };
  const files: Entry['files'] = [];
  for (const { path, before, after } of changes)
    files.push({ path, before: await keep(before), after: await keep(after) });
  return files;
}

export async function loadChanges(store: Store, { files }: Entry): Promise<FileChange[]> {
  const load = async (state: z.infer<typeof storedState>): Promise<FileState | undefined> =>
    state && { mode: state.mode, content: await store.getBlob(state.blob), permissions: state.permissions };
  const changes: FileChange[] = [];
  for (const { path, before, after } of files)
    changes.push({ path, before: await load(before), after: await load(after) });
  return changes;
}
