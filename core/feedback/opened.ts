import * as z from 'zod/mini';
import type { Collection, Store } from '../store/store';
import { decisionStore } from './log';
import { isRecording } from './switch';

// By hash, so that a mark outlasts a new ranking, but not a change to the patch.
const OPENED: Collection<string[]> = { name: 'opened', format: 1, schema: z.array(z.string()) };
const MOST_MARKS = 2000;

export async function openedIn(store: Store): Promise<Set<string>> {
  return new Set(await decisionStore(store).read(OPENED, 'candidates'));
}

export async function markOpened(store: Store, hash: string): Promise<void> {
  if ((await openedIn(store)).has(hash) || !(await isRecording(store))) return;
  await store.withLock('opened', async () => {
    const hashes = [...(await openedIn(store)).add(hash)];
    await decisionStore(store).write(OPENED, 'candidates', hashes.slice(-MOST_MARKS));
  });
}
