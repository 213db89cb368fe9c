import type { Repository } from '../repo/repository';
import type { Store } from '../store/store';
import { JOURNAL, type Entry, type StoredState } from './journal-entry';

/**
 * Has each undo name the files that it needs, in place of holding copies. Only what the user had not committed before
 * an apply is still held, as it may be nowhere else. Returns whether there is any of that.
 */
export async function dropCopies(store: Store, repository: Repository): Promise<boolean> {
  let holdsUsersWork = false;
  const named = async (state: StoredState, isUsersOwn: boolean): Promise<StoredState> => {
    if (!state || !('blob' in state)) return state;
    const content = await store.getBlob(state.blob).catch(() => undefined);
    if (!content) return state;
    const object = await repository.objectNameOf(content);
    const mustStay = isUsersOwn && !(await repository.hasObject(object));
    holdsUsersWork ||= mustStay;
    return mustStay ? state : { mode: state.mode, permissions: state.permissions, object };
  };
  for (const id of await store.ids(JOURNAL)) {
    await store.withLock(id.replace(/-\d+$/, ''), async () => {
      const entry = await store.read(JOURNAL, id).catch(() => undefined);
      // A write that was interrupted needs both sides to be rolled back.
      if (!entry?.finished || entry.undoes !== undefined) return;
      const files: Entry['files'] = [];
      for (const { path, before, after } of entry.files)
        files.push({ path, before: await named(before, true), after: await named(after, false) });
      await store.write(JOURNAL, id, { ...entry, files });
    });
  }
  return holdsUsersWork;
}
