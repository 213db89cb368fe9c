import * as z from 'zod/mini';
import { isFile, type FileChange, type FileState } from '../patch/tree';
import { git } from '../repo/git';
import type { Repository } from '../repo/repository';
import type { Collection, Store } from '../store/store';
import { InputError } from '../support/errors';
import { readable } from '../support/text';

const fileMode = { mode: z.enum(['100644', '100755', '120000']), permissions: z.optional(z.int()) };
const storedState = z.optional(
  z.union([
    z.object({ ...fileMode, blob: z.string() }),
    /** Only git's name for the bytes is kept. They are to be found in the working tree or among git's objects. */
    z.object({ ...fileMode, object: z.string() }),
  ]),
);
export type StoredState = z.infer<typeof storedState>;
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

export const JOURNAL: Collection<Entry> = {
  name: 'journal',
  format: 2,
  schema: entrySchema,
  migrations: { 1: (entry) => entry },
};

export interface Numbered {
  id: string;
  entry: Entry;
}

export async function storeChanges(store: Store, changes: readonly FileChange[]): Promise<Entry['files']> {
  const keep = async (state: FileState | undefined): Promise<StoredState> =>
    state && { mode: state.mode, blob: await store.putBlob(state.content), permissions: state.permissions };
  const files: Entry['files'] = [];
  for (const { path, before, after } of changes)
    files.push({ path, before: await keep(before), after: await keep(after) });
  return files;
}

export async function loadChanges(store: Store, repository: Repository, { files }: Entry): Promise<FileChange[]> {
  const load = async (path: string, state: StoredState): Promise<FileState | undefined> =>
    state && {
      mode: state.mode,
      content: 'blob' in state ? await store.getBlob(state.blob) : await contentNamed(repository, path, state.object),
      permissions: state.permissions,
    };
  const changes: FileChange[] = [];
  for (const { path, before, after } of files)
    changes.push({ path, before: await load(path, before), after: await load(path, after) });
  return changes;
}

async function contentNamed(repository: Repository, path: string, object: string): Promise<Buffer> {
  if (await repository.hasObject(object)) return git(repository.root, ['cat-file', 'blob', object]);
  const onDisk = (await repository.workingTree().read([path])).get(path);
  if (isFile(onDisk) && (await repository.objectNameOf(onDisk.content)) === object) return onDisk.content;
  throw new InputError(
    `Nothing was changed: ${readable(path)} is not as it was applied, and the copy that undo needs was deleted with your decisions. Skip this apply to reach those before it.`,
  );
}
