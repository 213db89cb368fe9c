import * as z from 'zod/mini';
import type { Answer } from '../evidence/distinction';
import { outcomeSchema } from '../evidence/probes/outcome-schema';
import { LANGUAGE_NAMES } from '../evidence/probes/script';
import type { RecordedAnswer } from '../feedback/answered';
import { append, decisionStore, readDecisions, withLogLock } from '../feedback/log';
import { issueKey } from '../feedback/shown';
import type { Collection, Store } from '../store/store';

const script = z.object({ setup: z.array(z.string()), statements: z.array(z.string()) });
const answer = z.object({
  key: z.string(),
  code: z.string(),
  probe: z.optional(z.object({ language: z.enum(LANGUAGE_NAMES), extension: z.string(), script })),
  wanted: z.union([z.enum(['none', 'any']), outcomeSchema]),
  offered: z.array(z.string()),
  time: z.string(),
});

/** One record for each issue. They lie among the decisions, and are deleted with them. */
const ANSWERS: Collection<Answer[]> = { name: 'answers', format: 1, schema: z.array(answer) };

/** Without an issue, the base tells questions apart. */
export interface Matter {
  issue: string;
  base?: string;
}

export async function answersOn(store: Store, matter: Matter): Promise<Answer[]> {
  return (await decisionStore(store).read(ANSWERS, idOfMatter(matter))) ?? [];
}

/**
 * Replaces the answer to one question, or without a new one takes it back. The earlier one is withdrawn from the
 * record first, also while recording is off, so that no kill leaves it standing there. `record` runs under the lock.
 */
export function setAnswer(
  store: Store,
  { matter, key }: Pick<RecordedAnswer, 'matter' | 'key'>,
  given?: Answer,
  record?: () => Promise<unknown>,
): Promise<void> {
  return withLogLock(store, async () => {
    const own = decisionStore(store);
    const withdraws = (await readDecisions(store)).decisions.flatMap(({ id, answer }) =>
      answer?.matter === matter && answer.key === key ? id : [],
    );
    if (withdraws.length > 0) await append(store, { kind: 'undo', withdraws });
    const others = ((await own.read(ANSWERS, matter)) ?? []).filter((one) => one.key !== key);
    await own.write(ANSWERS, matter, given ? [...others, given] : others);
    await record?.();
  });
}

export function idOfMatter({ issue, base = 'none' }: Matter): string {
  return issue.trim() === '' ? `base-${base}` : issueKey(issue);
}
