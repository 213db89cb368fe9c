import { withoutAnswers } from '../authors/built-in/prompts';
import { CASES, isRanked, type CaseRecord } from '../case/case-record';
import { EARLIER } from '../case/earlier-cases';
import { TRACES } from '../llm/trace';
import type { Collection, Store } from '../store/store';
import { decide } from '../verdict/decide';
import { dismissedIn } from '../case/dismissals';

/** Takes the answers out of the rankings and prompts that repeat them. The cases and traces themselves stay. */
export async function forgetAnswers(store: Store): Promise<void> {
  const word = { dismissed: await dismissedIn(store), rejected: new Set<string>(), answers: [] };
  const unanswered = (record: CaseRecord): CaseRecord | undefined =>
    isRanked(record) && record.result.ranking.answered?.length
      ? { ...record, result: { ...record.result, ranking: decide(record.result.testimony, word) } }
      : undefined;
  const rewrite = async <T>(collection: Collection<T>, change: (data: T) => T | undefined): Promise<void> => {
    for (const id of await store.ids(collection)) {
      const changed = async (): Promise<T | undefined> => {
        const data = await store.read(collection, id).catch(() => undefined);
        return data && change(data);
      };
      if (!(await changed())) continue;
      await store.withLock(id, async () => {
        const data = await changed();
        if (data) await store.write(collection, id, data);
      });
    }
  };
  await rewrite(CASES, unanswered);
  await rewrite(EARLIER, (earlier) => {
    const record = unanswered(earlier.record);
    return record && { ...earlier, record };
  });
  await rewrite(TRACES, (trace) => {
    const messages = trace.messages.map((message) => ({ ...message, text: withoutAnswers(message.text) }));
    return messages.some(({ text }, at) => text !== trace.messages[at]?.text) ? { ...trace, messages } : undefined;
  });
}
