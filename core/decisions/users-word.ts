import { isRanked, type CaseRecord } from '../case/case-record';
import { dismissedIn } from '../case/dismissals';
import { readDecisions } from '../feedback/log';
import { roundsOf } from '../feedback/rounds';
import { roundOf } from '../feedback/shown';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { sha256 } from '../support/hash';
import { encodeExactly } from '../support/text';
import { decide } from '../verdict/decide';
import type { UsersWord } from '../verdict/testimony';
import { answersOn } from './answers';
import { baseOf } from './seen';

/** What the user has said that bears on a ranking of this issue. Without an issue, the base tells rankings apart. */
export async function usersWordOn(store: Store | undefined, issue: string, base?: string): Promise<UsersWord> {
  const [dismissed, rejected] = await Promise.all([dismissedIn(store), store && rejectedIn(store, issue, base)]);
  return { dismissed, rejected: rejected ?? new Set(), answers: store ? await answersOn(store, { issue, base }) : [] };
}

/** The user may have rejected or dismissed something since the case was ranked, here or elsewhere. */
export async function decidedAnew<Case extends CaseRecord>(store: Store, record: Case): Promise<Case> {
  if (!isRanked(record)) return record;
  const word = await usersWordOn(store, record.issue, baseOf(record));
  return { ...record, result: { ...record.result, ranking: decide(record.result.testimony, word) } };
}

async function rejectedIn(store: Store, issue: string, base: string | undefined): Promise<Set<string>> {
  const { decisions } = await readDecisions(store).catch((error: unknown) => {
    // A log that cannot be read stops the next decision, and no ranking.
    if (error instanceof InputError) return { decisions: [] };
    throw error;
  });
  const blob = sha256(encodeExactly(issue));
  const round = roundOf(issue, { candidates: [] }, base);
  const own = decisions.flatMap(({ shown, ...decision }) =>
    shown && (shown.round === round || (shown.issue === blob && (issue.trim() !== '' || shown.base === base)))
      ? { ...decision, shown: { ...shown, round } }
      : [],
  );
  const contenders = roundsOf(own)[0]?.contenders ?? [];
  return new Set(
    contenders.flatMap(({ candidate, outcome }) => (outcome === 'rejected' ? (candidate.hash ?? []) : [])),
  );
}
