import * as z from 'zod/mini';
import type { Collection, Store } from '../store/store';

// Kept apart from the decisions, so that deleting them never turns recording back on.
const SETTINGS: Collection<{ value: boolean }> = {
  name: 'settings',
  format: 1,
  schema: z.object({ value: z.boolean() }),
};

export const NOTICE =
  'Patchjury records which patches you take and reject, and your answers, with the issue and the patches. The record stays in this repository’s git directory, and is never committed or sent.';

export async function isRecording(store: Store): Promise<boolean> {
  return (await store.read(SETTINGS, 'recording'))?.value ?? true;
}

export function setRecording(store: Store, value: boolean): Promise<void> {
  return store.write(SETTINGS, 'recording', { value });
}

/** True once in a repository, for the first caller while recording is on. */
export function claimNotice(store: Store): Promise<boolean> {
  return store.withLock('recording-notice', async () => {
    if ((await store.read(SETTINGS, 'told-of-recording')) || !(await isRecording(store))) return false;
    await store.write(SETTINGS, 'told-of-recording', { value: true });
    return true;
  });
}
