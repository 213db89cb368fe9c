import * as z from 'zod/mini';
import type { Collection, Store } from '../store/store';

// One record for each, named by fingerprint, so that two windows can dismiss at once.
const DISMISSALS: Collection<{ time: string }> = {
  name: 'dismissals',
  format: 1,
  schema: z.object({ time: z.string() }),
};

export async function dismissedIn(store: Store | undefined): Promise<Set<string>> {
  return new Set(await store?.ids(DISMISSALS));
}

export function dismiss(store: Store, fingerprint: string): Promise<void> {
  return store.write(DISMISSALS, fingerprint, { time: new Date().toISOString() });
}

export async function restoreDismissed(store: Store): Promise<void> {
  for (const fingerprint of await dismissedIn(store)) await store.remove(DISMISSALS, fingerprint);
}
