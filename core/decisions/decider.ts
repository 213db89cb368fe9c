import type { Taking } from '../apply/applier';
import type { Expected } from '../apply/regression';
import { resolve } from 'node:path';
import type { Answer } from '../evidence/distinction';
import { wantOf } from '../feedback/answered';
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
import { titleOf, type RankedCase } from '../case/case-record';
import { answersOn, idOfMatter, setAnswer } from './answers';
import { expectedOf } from './expectations';
import { noticeMerges } from './merges';
import { baseOf, outcomesIn, seenIn } from './seen';
import { decidedAnew } from './users-word';
import type { Loaded } from '../sources/source';

export interface Decided {
  /** The id of the record. Absent if recording is off. */
  recorded?: string;
  subjects: string[];
  notes: string[];
}

interface Draft extends Pick<
  Decision,
  'kind' | 'subjects' | 'criterion' | 'finding' | 'answer' | 'branch' | 'head' | 'write'
> {
  seen?: Seen;
  part?: readonly FileChange[];
}

const IS_OFF = 'Recording is off, so nothing was recorded.';

/** Records decisions on the editor's case, or on whichever of the command line's rankings holds the candidate. */
export class Decider {
  constructor(
    private readonly workspace: { repository: Repository | undefined; workingFolder: string },
    private readonly store: Store,
    private readonly via: 'editor' | 'command-line',
    /** Newest first. */
    private readonly rankings: () => Promise<RankedCase[]>,
  ) {}

  /** `also-right` says that it fixes the issue too, and leaves the choice as it is. */
  choose(id: string, kind: 'choose' | 'also-right' = 'choose'): Promise<Decided> {
    return this.decide(kind, [id]);
  }

  reject(ids: readonly string[], criterion?: Criterion): Promise<Decided> {
    return this.decide('reject', ids, criterion);
  }

  rejectAll(criterion?: Criterion): Promise<Decided> {
    return this.decide('reject-all', undefined, criterion);
  }

  /** Sets the answer to a question of this ranking, or without one takes it back. It ranks even if it is not recorded. */
  async answer(record: RankedCase, key: string, given: Answer | undefined): Promise<{ notes: string[] }> {
    const place = { matter: idOfMatter({ issue: record.issue, base: baseOf(record) }), key };
    const notes: string[] = [];
    const noting = (error: unknown): undefined =>
      void notes.push(`The answer could not be recorded: ${messageOf(error)}`);
    const seen = given && (await isRecording(this.store)) ? await this.seen(record, key).catch(noting) : undefined;
    await setAnswer(this.store, place, given, async () => {
      if (!given || !seen) return;
      const probe = given.probe && { language: given.probe.language, ...given.probe.script };
      const answer = { ...place, code: given.code, probe, ...wantOf(given) };
      await this.append({ kind: 'answer', subjects: [], answer, seen }).catch(noting);
    });
    return { notes };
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
      if (typeof ready === 'object') await this.record({ ...ready.draft, write: result.write });
      return { ...result, notes: [...result.notes, ...(typeof ready === 'string' ? [ready] : ready.notes)] };
    } catch (error) {
      return { ...result, notes: [...result.notes, `The decision could not be recorded: ${messageOf(error)}`] };
    }
  }

  /** What the answers want of these candidates, by the newest ranking that holds them, as they are or as they were. */
  async expectedOf(candidates: readonly Loaded[]): Promise<Expected> {
    const rankings = await this.rankings();
    const record =
      rankings.find((one) => candidates.every((candidate) => idOfPatch(one, candidate) !== undefined)) ??
      rankings.find((one) => candidates.some(({ source }) => this.idIn(one, source.id) !== undefined));
    if (!record) return { outcomes: [], notes: [] };
    const answers = await answersOn(this.store, { issue: record.issue, base: baseOf(record) });
    return expectedOf(
      record,
      answers,
      candidates.map((candidate) => idOfPatch(record, candidate)),
    );
  }

  /** The candidates that have this finding. */
  async holdersOf(fingerprint: string): Promise<{ id: string; rule: string; criterion: Criterion }[]> {
    return ((await this.withFinding(fingerprint))?.result.ranking.candidates ?? []).flatMap(({ id, findings }) =>
      findings.filter((one) => one.fingerprint === fingerprint).map(({ rule, criterion }) => ({ id, rule, criterion })),
    );
  }

  /** Runs a dismissal, and records it with the ranking as it was before. It holds even if it cannot be recorded. */
  async dismissing(fingerprint: string, dismiss: () => Promise<void>): Promise<void> {
    const draft = await this.dismissalOf(fingerprint).catch(() => undefined);
    await dismiss();
    if (draft) await this.record(draft).catch(() => undefined);
  }

  /** Never fails: looking at a candidate matters more than the mark. */
  async markOpened(id: string): Promise<void> {
    const mark = async (): Promise<void> => {
      const hash = (await this.rankings())[0]?.result.ranking.candidates.find((one) => one.id === id)?.hash;
      if (hash) await markOpened(this.store, hash);
    };
    await mark().catch(() => undefined);
  }

  /** Where each candidate of the ranking stands. */
  async outcomes(): Promise<{ id: string; outcome: Outcome; criterion?: Criterion }[]> {
    const [record] = await this.rankings();
    if (!record) return [];
    const { ranking } = record.result;
    const round = roundOf(record.issue, ranking, baseOf(record));
    const [own] = roundsOf((await readDecisions(this.store)).decisions.filter(({ shown }) => shown?.round === round));
    return ranking.candidates.map(({ id, hash }) => {
      const contender = own?.contenders.find(({ candidate }) => candidate.hash === hash);
      return { id, outcome: contender?.outcome ?? 'undecided', criterion: contender?.criterion };
    });
  }

  private async decide(kind: Draft['kind'], ids?: readonly string[], criterion?: Criterion): Promise<Decided> {
    const rankings = await this.rankings();
    const [latest] = rankings;
    if (!latest) throw new InputError('There is no ranking to decide on. Rank some candidates first.');
    const record = rankings.find((one) => ids?.every((id) => this.idIn(one, id) !== undefined) ?? true);
    if (!record) throw this.notRanked(ids ?? [], rankings, latest);
    const { candidates } = record.result.ranking;
    const subjects = [...new Set(ids?.flatMap((id) => this.idIn(record, id) ?? []) ?? candidates.map(({ id }) => id))];
    if (subjects.length === 0) throw new InputError('Name at least one candidate.');
    if (
      (kind === 'choose' || kind === 'also-right') &&
      candidates.some(({ id, hash }) => subjects.includes(id) && hash === undefined)
    )
      throw new InputError(`${listOf(subjects)} could not be read, so it cannot be chosen.`);
    if (!(await isRecording(this.store))) return { subjects, notes: [IS_OFF] };
    // A merge that came before this decision must not be taken for the later word.
    const notes = await noticeMerges(this.store, this.workspace.repository);
    const place = kind === 'choose' ? await this.place() : {};
    return {
      recorded: await this.record({ kind, subjects, criterion, seen: await this.seen(record), ...place }),
      subjects,
      notes: [...notes, ...whereRecorded(record, latest)],
    };
  }

  private idIn({ result }: RankedCase, given: string): string | undefined {
    const ids = result.ranking.candidates.map(({ id }) => id);
    const asPath = (id: string): string => resolve(this.workspace.workingFolder, id);
    return ids.find((one) => one === given) ?? ids.find((one) => asPath(one) === asPath(given));
  }

  private notRanked(ids: readonly string[], rankings: readonly RankedCase[], latest: RankedCase): InputError {
    const unknown = ids.find((id) => rankings.every((one) => this.idIn(one, id) === undefined));
    if (unknown === undefined) return new InputError(`No one ranking holds ${listOf(ids)}. Name them one at a time.`);
    const held = latest.result.ranking.candidates.map(({ id }) => id);
    return new InputError(`${unknown} is in no ranking, so nothing was recorded. The last has ${listOf(held, 8)}.`);
  }

  private async dismissalOf(fingerprint: string): Promise<Draft | undefined> {
    if (!(await isRecording(this.store))) return undefined;
    const [record, found] = [await this.withFinding(fingerprint), await this.holdersOf(fingerprint)];
    return {
      kind: 'dismiss',
      subjects: [...new Set(found.map(({ id }) => id))],
      finding: { fingerprint, rule: found[0]?.rule, criterion: found[0]?.criterion },
      seen: record && (await this.seen(record)),
    };
  }

  private async withFinding(fingerprint: string): Promise<RankedCase | undefined> {
    return (await this.rankings()).find(({ result }) =>
      result.ranking.candidates.some(({ findings }) => findings.some((one) => one.fingerprint === fingerprint)),
    );
  }

  /** What to record, or why nothing will be. */
  private async draftOf({ candidates, part, branch }: Taking): Promise<{ draft: Draft; notes: string[] } | string> {
    if (!(await isRecording(this.store))) return IS_OFF;
    const subjectsIn = (one: RankedCase): string[] =>
      candidates.flatMap((candidate) => idOfPatch(one, candidate) ?? []);
    const rankings = await this.rankings();
    const record = rankings.find((one) => subjectsIn(one).length === candidates.length);
    if (!record)
      return `No decision was recorded, as no ranking holds ${listOf(candidates.map(({ source }) => source.id))}.`;
    const [seen, place] = await Promise.all([this.seen(record), this.place()]);
    const target = branch === undefined ? place.branch : `refs/heads/${branch}`;
    const kind = part ? 'apply-part' : 'apply';
    return {
      draft: { kind, subjects: subjectsIn(record), part, seen, head: place.head, branch: target },
      notes: whereRecorded(record, rankings[0]),
    };
  }

  /** `answering` is the key of an answer that is about to be given. */
  private async seen(record: RankedCase, answering?: string): Promise<Seen> {
    const keys = (await answersOn(this.store, { issue: record.issue, base: baseOf(record) })).map(({ key }) => key);
    // Each answer has shown the ranking again.
    const shown = keys.length > 0 ? await decidedAnew(this.store, record) : record;
    const outcomes = outcomesIn(record, answering === undefined ? keys : [...keys, answering]);
    const opened = this.via === 'editor' ? await openedIn(this.store).catch(() => undefined) : undefined;
    return { ...(await seenIn(this.store, this.workspace.repository, shown)), opened, outcomes };
  }

  private async place(): Promise<Pick<Decision, 'branch' | 'head'>> {
    const { repository } = this.workspace;
    if (!repository) return {};
    const { current, commits } = await tipsOf(repository.root);
    return { branch: current, head: commits.get(current ?? '') ?? (await repository.commitOf('HEAD')) };
  }

  private record(draft: Draft): Promise<string> {
    return withLogLock(this.store, () => this.append(draft));
  }

  private async append({ seen, part, ...draft }: Draft): Promise<string> {
    const blobs = decisionStore(this.store);
    return append(this.store, {
      ...draft,
      via: this.via,
      shown: seen && (await storeShown(blobs, seen)),
      part: part && (await storeChanges(blobs, part)),
    });
  }
}

/** It is the patch that was ranked that counts, under whatever name it comes now. */
function idOfPatch({ result }: RankedCase, { source, patch }: Loaded): string | undefined {
  const blob = sha256(encodeExactly(String(patch)));
  const same = result.patches.filter((one) => one.blob === blob);
  return (same.find(({ id }) => id === source.id) ?? same[0])?.id;
}

function whereRecorded(record: RankedCase, latest: RankedCase | undefined): string[] {
  const title = titleOf(record.issue, 60);
  return record === latest ? [] : [`The decision is on an earlier ranking${title && `, for "${title}"`}.`];
}
