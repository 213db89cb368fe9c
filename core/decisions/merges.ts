import * as z from 'zod/mini';
import { accepts, type Decision } from '../feedback/decision';
import { History, tipsOf } from '../feedback/history';
import { append, decisionStore, readDecisions, withLogLock } from '../feedback/log';
import { openedIn } from '../feedback/opened';
import { Footprint } from '../feedback/presence';
import { roundOf, storeShown, type Seen } from '../feedback/shown';
import { isRecording } from '../feedback/switch';
import { pairsOf } from '../patch/write';
import { DEFAULT_BRANCHES, type Repository } from '../repo/repository';
import type { Collection, Store } from '../store/store';
import { messageOf } from '../support/errors';
import { sha256 } from '../support/hash';
import { encodeExactly } from '../support/text';
import { CASES, HOLDS_A_CASE, isRanked, type CaseRecord } from '../case/case-record';
import { baseOf, seenIn } from './seen';

const watchSchema = z.object({
  record: CASES.schema,
  inEditor: z.boolean(),
  /** The branches that a candidate may be merged into, each as far as it has been searched. */
  tips: z.record(z.string(), z.string()),
});
type Watch = z.infer<typeof watchSchema>;

/** Recent rankings. An id is the time, then the round. */
const WATCHED: Collection<Watch> = { name: 'watched', ...HOLDS_A_CASE, schema: watchSchema };
const MOST_WATCHED = 50;
/** Leaves room for a conflict that was resolved by hand. */
const MERGED_SHARE = 0.9;

interface Merge {
  id: string;
  branch: string;
  head: string;
}

/** Remembers a ranking, so that a later merge of one of its candidates is noticed. It never fails a ranking. */
export async function watchRanking(
  store: Store,
  repository: Repository | undefined,
  record: CaseRecord,
  inEditor: boolean,
): Promise<void> {
  try {
    if (!repository || !isRanked(record) || !(await isRecording(store))) return;
    const { current, commits } = await tipsOf(repository.root);
    const tips = Object.fromEntries(
      [...commits].filter(([name]) => name === current || DEFAULT_BRANCHES.includes(name)),
    );
    const { ranking } = record.result;
    // With other tips it is kept beside the earlier ranking, whose merge may not have been noticed yet.
    const key = sha256(JSON.stringify([roundOf(record.issue, ranking, baseOf(record)), tips])).slice(0, 16);
    const own = decisionStore(store);
    const earlier = await own.ids(WATCHED);
    // Nothing is decided again from a watch.
    const result = { ...record.result, testimony: { entries: [], statements: [], notes: [] } };
    await own.write(WATCHED, `${Date.now()}-${key}`, { record: { ...record, result }, inEditor, tips });
    const kept = earlier.filter((id) => !id.endsWith(key)).slice(1 - MOST_WATCHED);
    for (const id of earlier) if (!kept.includes(id)) await own.remove(WATCHED, id);
  } catch {
    // The next decision meets the same fault, and reports it.
  }
}

export async function forgetRankings(store: Store): Promise<void> {
  const own = decisionStore(store);
  for (const id of await own.ids(WATCHED)) await own.remove(WATCHED, id);
}

/** Records each ranked candidate that plain git has since brought into a branch. Returns what it did, in words. */
export async function noticeMerges(store: Store, repository: Repository | undefined): Promise<string[]> {
  const own = decisionStore(store);
  const ids = await own.ids(WATCHED);
  if (!repository || ids.length === 0) return [];
  const { commits } = await tipsOf(repository.root);
  const history = new History(repository.root);
  const notes: string[] = [];
  for (const id of ids.reverse()) {
    try {
      const watch = await own.read(WATCHED, id);
      if (!watch || !isRanked(watch.record)) continue;
      const tips = Object.fromEntries(
        Object.entries(watch.tips).map(([name, tip]) => [name, commits.get(name) ?? tip]),
      );
      if (JSON.stringify(tips) === JSON.stringify(watch.tips)) continue;
      const seen = await seenIn(store, repository, watch.record);
      const merge = await findMerge(history, seen, watch.tips, tips);
      await withLogLock(store, async () => {
        // Another process may have noticed it, or the user may have deleted everything.
        if (!(await own.read(WATCHED, id))) return;
        if (!merge) return own.write(WATCHED, id, { ...watch, tips });
        if (!(await readDecisions(store)).decisions.some((decision) => covers(decision, seen, merge))) {
          const shown = await storeShown(own, { ...seen, opened: watch.inEditor ? await openedIn(store) : undefined });
          const { branch, head } = merge;
          await append(store, { kind: 'merged', via: 'git', subjects: [merge.id], shown, branch, head });
          notes.push(`${merge.id} was merged into ${branch.replace(/^refs\/\w+\//, '')}, which is now recorded.`);
        }
        await own.remove(WATCHED, id);
      });
    } catch (error) {
      notes.push(`An earlier ranking could not be checked for merges: ${messageOf(error)}`);
    }
  }
  return notes;
}

/** Goes by content, so a merge, a squash, a rebase and `git apply` with a commit are all alike. */
async function findMerge(
  history: History,
  seen: Seen,
  from: Watch['tips'],
  to: Watch['tips'],
): Promise<Merge | undefined> {
  let best: (Merge & { fit: number }) | undefined;
  for (const [branch, head] of Object.entries(from)) {
    const tip = to[branch];
    if (!tip || tip === head) continue;
    for (const [id, { changes = [] }] of seen.patches) {
      const footprint = new Footprint(pairsOf(changes));
      const versions = await history.versions(footprint.paths, { commit: head, time: seen.time }, tip);
      const arrival = versions.findIndex(({ contents }) => footprint.shareIn(contents) >= MERGED_SHARE);
      const contents = arrival > 0 ? versions[arrival]?.contents : undefined;
      // One candidate may be a part of another, or add the same lines elsewhere.
      const fit = contents && footprint.linesInPlace(contents);
      if (fit !== undefined && fit > (best?.fit ?? -Infinity)) best = { id, branch, head, fit };
    }
  }
  return best;
}

/** Committing what was applied or chosen is its survival, not a second decision. */
function covers(decision: Decision, { issue, time, ranking }: Seen, merge: Merge): boolean {
  const { shown, subjects } = decision;
  if (!accepts(decision) || shown?.issue !== sha256(encodeExactly(issue))) return false;
  if (decision.kind === 'apply-part' && decision.time >= time) return true;
  const hash = ranking.candidates.find(({ id }) => id === merge.id)?.hash;
  const isSame = (id: string): boolean => id === merge.id && (issue !== '' || decision.time >= time);
  return shown.candidates.some((one) => subjects.includes(one.id) && (one.hash === hash || isSame(one.id)));
}
