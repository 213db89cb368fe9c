import { rm } from 'node:fs/promises';
import { dropCopies } from '../apply/drop-copies';
import { CASES, type CaseRecord } from '../case/case-record';
import { EARLIER } from '../case/earlier-cases';
import { decisionStore, logPath } from '../feedback/log';
import type { Repository } from '../repo/repository';
import type { Collection, Store } from '../store/store';
import { referredBy, sweep } from '../store/sweep';
import { sha256 } from '../support/hash';
import { encodeExactly } from '../support/text';
import { forgetAnswers } from './forget-answers';
import { skillFiles } from './pruning';

/**
 * Removes the record of decisions, and the copies of its issues and patches. The caller holds the log's lock. The log
 * goes last, so that a second try finishes what a kill cut short. Says what had to stay.
 */
export async function eraseDecisions(store: Store, repository: Repository | undefined): Promise<string[]> {
  const { folder } = decisionStore(store);
  const decided = await referredBy(store, [logPath(store)]);
  const doomed = new Set(decided);
  const removeCopies = async <T>(collection: Collection<T>, caseIn: (data: T) => CaseRecord): Promise<void> => {
    for (const id of await store.ids(collection)) {
      await store.withLock(id, async () => {
        const data = await store.read(collection, id).catch(() => undefined);
        if (!data || !holdsAny(caseIn(data), decided)) return;
        for (const name of await referredBy(store, [store.pathOf(collection, id)])) doomed.add(name);
        await store.remove(collection, id);
      });
    }
  };
  await removeCopies(CASES, (record) => record);
  await removeCopies(EARLIER, ({ record }) => record);
  await forgetAnswers(store);
  const holdsUsersWork = decided.size > 0 && repository && (await dropCopies(store, repository));

  await store.removeAbandonedDrafts();
  const request = { mayGo: (id: string) => doomed.has(id), outside: await skillFiles(repository), without: folder };
  if (!(await sweep(store, request))) throw new Error('The store took too long to clear. Please try again.');
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  return holdsUsersWork ? ['Undo keeps those files that an apply wrote over and that git has no copy of.'] : [];
}

function holdsAny(record: CaseRecord, decided: ReadonlySet<string>): boolean {
  const { issue, sources, result, captured } = record;
  const patches = [...sources, ...(result?.patches ?? captured ?? [])];
  return (
    (issue !== '' && decided.has(sha256(encodeExactly(issue)))) ||
    patches.some((one) => 'blob' in one && decided.has(one.blob))
  );
}
