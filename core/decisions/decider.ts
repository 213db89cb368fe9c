import type { Taking } from '../apply/applier';
import { resolve } from 'node:path';
import type { Decision } from '../feedback/decision';
import { storeChanges } from '../feedback/edits';
import { tipsOf } from '../feedback/history';
import { append, decisionStore, readDecisions, withLogLock } from '../feedback/log';
import { markOpened, openedIn } from '../feedback/opened';
import { roundsOf, type Outcome } from '../feedback/rounds';
import { roundOf, storeShown, type Seen } from '../feedback/shown';
import { isRecording } from '../feedback/switch';
import type { FileChange } from '../patch/tree';
import type { Repository } from '../repo/repository';
import type { Criterion } from '../evidence/review/finding';
import type { Store } from '../store/store';
import { InputError, messageOf } from '../support/errors';
import { sha256 } from '../support/hash';
import { encodeExactly, listOf } from '../support/text';
import type { CaseRecord } from '../case/case-record';
import { noticeMerges } from './merges';
import { baseOf, isRanked, seenIn, type RankedCase } from './seen';
import type { Loaded } from '../sources/source';

export interface Decided {
  /** The id of the record. Absent if recording is off. */
  recorded?: string;
  subjects: string[];
  notes: string[];
}

interface Draft extends Pick<Decision, 'kind' | 'subjects' | 'criterion' | 'finding' | 'branch' | 'head' | 'write'> {
  seen?: Seen;
  part?: readonly FileChange[];
}

/** Records decisions on one ranking: the editor's case, or the command line's last. */
export class Decider {
  constructor(
    private readonly workspace: { repository: Repository | undefined; workingFolder: string },
    private readonly store: Store,
    private readonly via: 'editor' | 'command-line',
    private readonly read: () => Promise<CaseRecord | undefined>,
  ) {}

  choose(id: string): Promise<Decided> {
    return this.decide('choose', [id]);
  }

  reject(ids: readonly string[], criterion?: Criterion): Promise<Decided> {
    return this.decide('reject', ids, criterion);
  }

  rejectAll(criterion?: Criterion): Promise<Decided> {
    return this.decide('reject-all', undefined, criterion);
  }

  /** Runs a write and records it. A failure to record only adds a note. */
  async applying<T extends { notes: string[]; write?: string }>(
    taking: () => Promise<Taking>,
    write: () => Promise<T>,
  ): Promise<T> {
    // The patches are read first, as the write changes the files that they may start from.
    const draft = taking().then((what) => this.draftOf(what));
    await draft.catch(() => undefined);
    const result = await write();
    try {
      const ready = await draft;
      if (ready) await this.record({ ...ready, write: result.write });
      return result;
    } catch (error) {
      return { ...result, notes: [...result.notes, `The decision could not be recorded: ${messageOf(error)}`] };
    }
  }

  /** The candidates that have this finding. */
  async holdersOf(fingerprint: string): Promise<{ id: string; rule: string; criterion: Criterion }[]> {
    return ((await this.read())?.result?.ranking.candidates ?? []).flatMap(({ id, findings }) =>
      findings.filter((one) => one.fingerprint === fingerprint).map(({ rule, criterion }) => ({ id, rule, criterion })),
    );
  }

  async dismissed(fingerprint: string): Promise<void> {
    if (!(await isRecording(this.store))) return;
    const [record, found] = [await this.read(), await this.holdersOf(fingerprint)];
    await this.record({
      kind: 'dismiss',
      subjects: [...new Set(found.map(({ id }) => id))],
      finding: { fingerprint, rule: found[0]?.rule, criterion: found[0]?.criterion },
      seen: found.length > 0 && isRanked(record) ? await this.seen(record) : undefined,
    });
  }

  /** Never fails: looking at a candidate matters more than the mark. */
  async markOpened(id: string): Promise<void> {
    const mark = async (): Promise<void> => {
      const hash = (await this.read())?.result?.ranking.candidates.find((one) => one.id === id)?.hash;
      if (hash) await markOpened(this.store, hash);
    };
    await mark().catch(() => undefined);
  }

  /** Where each candidate of the ranking stands. */
  async outcomes(): Promise<{ id: string; outcome: Outcome; criterion?: Criterion }[]> {
    const record = await this.read();
    if (!isRanked(record)) return [];
    const { ranking } = record.result;
    const round = roundOf(record.issue, ranking, baseOf(record));
    const [own] = roundsOf((await readDecisions(this.store)).decisions.filter(({ shown }) => shown?.round === round));
    return ranking.candidates.map(({ id, hash }) => {
      const contender = own?.contenders.find(({ candidate }) => candidate.hash === hash);
      return { id, outcome: contender?.outcome ?? 'undecided', criterion: contender?.criterion };
    });
  }

  private async decide(kind: Draft['kind'], ids?: readonly string[], criterion?: Criterion): Promise<Decided> {
    const record = await this.read();
    if (!isRanked(record)) throw new InputError('There is no ranking to decide on. Rank some candidates first.');
    const { candidates } = record.result.ranking;
    const subjects = [...new Set(ids?.map((id) => this.rankedId(record, id)) ?? candidates.map(({ id }) => id))];
    if (subjects.length === 0) throw new InputError('Name at least one candidate.');
    if (kind === 'choose' && candidates.some(({ id, hash }) => subjects.includes(id) && hash === undefined))
      throw new InputError(`${listOf(subjects)} could not be read, so it cannot be chosen.`);
    if (!(await isRecording(this.store))) return { subjects, notes: ['Recording is off, so nothing was recorded.'] };
    // A merge that came before this decision must not be taken for the later word.
    const notes = await noticeMerges(this.store, this.workspace.repository);
    const place = kind === 'choose' ? await this.place() : {};
    return {
      recorded: await this.record({ kind, subjects, criterion, seen: await this.seen(record), ...place }),
      subjects,
      notes,
    };
  }

  private rankedId({ result }: RankedCase, given: string): string {
    const ids = result.ranking.candidates.map(({ id }) => id);
    const asPath = (id: string): string => resolve(this.workspace.workingFolder, id);
    const id = ids.find((one) => one === given) ?? ids.find((one) => asPath(one) === asPath(given));
    if (id === undefined) throw new InputError(`${given} is not in the last ranking, which has ${listOf(ids, 8)}.`);
    return id;
  }

  private async draftOf({ candidates, part, branch }: Taking): Promise<Draft | undefined> {
    if (!(await isRecording(this.store))) return undefined;
    const record = await this.read();
    if (!isRanked(record)) return undefined;
    // It is the patch that was ranked that counts, under whatever name it comes now.
    const subjects = candidates.flatMap(({ source, patch }) => {
      const blob = sha256(encodeExactly(String(patch)));
      const same = record.result.patches.filter((one) => one.blob === blob);
      return (same.find(({ id }) => id === source.id) ?? same[0])?.id ?? [];
    });
    if (subjects.length < candidates.length) return undefined;
    const [seen, place] = await Promise.all([this.seen(record), this.place()]);
    const target = branch === undefined ? place.branch : `refs/heads/${branch}`;
    return { kind: part ? 'apply-part' : 'apply', subjects, part, seen, head: place.head, branch: target };
  }

  private async seen(record: RankedCase): Promise<Seen> {
    const opened = this.via === 'editor' ? await openedIn(this.store).catch(() => undefined) : undefined;
    return { ...(await seenIn(this.store, this.workspace.repository, record)), opened };
  }

  private async place(): Promise<Pick<Decision, 'branch' | 'head'>> {
    const { repository } = this.workspace;
    if (!repository) return {};
    const { current, commits } = await tipsOf(repository.root);
    return { branch: current, head: commits.get(current ?? '') ?? (await repository.commitOf('HEAD')) };
  }

  private record({ seen, part, ...draft }: Draft): Promise<string> {
    const blobs = decisionStore(this.store);
    return withLogLock(this.store, async () =>
      append(this.store, {
        ...draft,
        via: this.via,
        shown: seen && (await storeShown(blobs, seen)),
        part: part && (await storeChanges(blobs, part)),
      }),
    );
  }
}
