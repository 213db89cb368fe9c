import { issueKey } from '../feedback/shown';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { CASES, isRanked, type CaseRecord, type RankedCase } from './case-record';

const MOST_KEPT = 20;

/** The command line's latest rankings in one worktree, so that several issues can be open at once. */
export class RecentRankings {
  /** An id is `prefix`, the time and the key of the issue. The first release kept one ranking, under `prefix` alone. */
  constructor(
    private readonly store: Store,
    private readonly prefix: string,
  ) {}

  /** Newest first. One that cannot be read is passed over, unless there is no other. */
  async all(): Promise<RankedCase[]> {
    const ids = await this.ids();
    const records = await Promise.all(ids.map((id) => this.readIfSound(id)));
    const sound = records.filter(isRanked);
    if (sound.length === 0 && ids[0]) await this.store.read(CASES, ids[0]);
    return sound;
  }

  /** The newest ranking for this issue. */
  async latestFor(issue: string): Promise<RankedCase | undefined> {
    return (await this.sameIssue(issue))[0]?.record;
  }

  /** It takes the place of the issue's earlier rankings that hold no other candidates. */
  async add(record: RankedCase): Promise<void> {
    const held = new Set(record.sources.map(({ id }) => id));
    const replaced = (await this.sameIssue(record.issue)).filter((one) =>
      one.record.sources.every(({ id }) => held.has(id)),
    );
    const others = (await this.ids()).filter((id) => !replaced.some((one) => one.id === id));
    const own = `${this.prefix}-${Date.now()}-${issueKey(record.issue)}`;
    await this.store.write(CASES, own, record);
    for (const id of [...replaced.map((one) => one.id), ...others.slice(MOST_KEPT - 1)])
      if (id !== own) await this.store.remove(CASES, id);
  }

  private async sameIssue(issue: string): Promise<{ id: string; record: RankedCase }[]> {
    const key = issueKey(issue);
    const found: { id: string; record: RankedCase }[] = [];
    for (const id of await this.ids()) {
      const record = id === this.prefix || id.endsWith(key) ? await this.readIfSound(id) : undefined;
      if (isRanked(record) && issueKey(record.issue) === key) found.push({ id, record });
    }
    return found;
  }

  private async ids(): Promise<string[]> {
    return (await this.store.ids(CASES)).filter((id) => id.startsWith(this.prefix)).reverse();
  }

  private readIfSound(id: string): Promise<CaseRecord | undefined> {
    return this.store.read(CASES, id).catch((error: unknown) => {
      if (error instanceof InputError) return undefined;
      throw error;
    });
  }
}
