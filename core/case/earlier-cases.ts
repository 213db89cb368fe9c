import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import type { Collection, Store } from '../store/store';
import { InputError } from '../support/errors';
import { CASES, HOLDS_A_CASE, titleOf, type CaseRecord } from './case-record';

export interface EarlierCase {
  id: string;
  /** When it was put aside. Absent if its record cannot be read. */
  closed?: string;
  /** The first line of the issue, or why the record cannot be read. */
  title: string;
  candidateIds: string[];
}

export const EARLIER: Collection<{ closed: string; record: CaseRecord }> = {
  name: 'earlier-cases',
  ...HOLDS_A_CASE,
  schema: z.object({ closed: z.string(), record: CASES.schema }),
};

/** The cases that a worktree had open before its present one, which is the record `openId`. */
export class EarlierCases {
  constructor(
    private readonly store: Store,
    private readonly openId: string,
    private readonly prune: () => Promise<void>,
  ) {}

  /** Newest first. */
  async list(): Promise<EarlierCase[]> {
    const cases: EarlierCase[] = [];
    for (const id of (await this.ids()).reverse()) {
      try {
        const { closed, record } = await this.read(id);
        const title = titleOf(record.issue, 120);
        cases.push({ id, closed, title, candidateIds: record.sources.map((source) => source.id) });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        cases.push({ id, title: error.message, candidateIds: [] });
      }
    }
    return cases;
  }

  /** Copies the open case to the list, unless it is empty. The caller holds its lock. */
  async putAside(): Promise<void> {
    const record = await this.store.read(CASES, this.openId).catch((error: unknown) => {
      // A case that cannot be read is the one that most needs replacing.
      if (error instanceof InputError) return undefined;
      throw error;
    });
    if (!record || isEmpty(record)) return;
    const id = `${this.openId}-${Date.now()}-${randomUUID().slice(0, 8)}`;
    await this.store.write(EARLIER, id, { closed: new Date().toISOString(), record });
  }

  /** It takes the place of the open case, results and all. A kill in between may repeat a case, and loses none. */
  reopen(id: string): Promise<void> {
    return this.store.withLock(this.openId, async () => {
      const { record } = await this.read(id);
      await this.putAside();
      await this.store.write(CASES, this.openId, record);
      await this.store.remove(EARLIER, id);
    });
  }

  async delete(id: string): Promise<void> {
    if (!(await this.ids()).includes(id)) throw gone();
    await this.store.remove(EARLIER, id);
    await this.prune();
  }

  private async ids(): Promise<string[]> {
    return (await this.store.ids(EARLIER)).filter((id) => id.startsWith(`${this.openId}-`));
  }

  private async read(id: string): Promise<{ closed: string; record: CaseRecord }> {
    const found = id.startsWith(`${this.openId}-`) ? await this.store.read(EARLIER, id) : undefined;
    if (!found) throw gone();
    return found;
  }
}

function isEmpty({ issue, sources, focus }: CaseRecord): boolean {
  return issue === '' && sources.length === 0 && !focus?.pinned.length && !focus?.excluded.length;
}

function gone(): InputError {
  return new InputError('There is no such earlier case. It may have been reopened or deleted in another window.');
}
