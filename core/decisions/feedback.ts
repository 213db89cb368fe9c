import { titleOf } from '../case/case-record';
import { authorRecords, type AuthorRecord } from '../feedback/authors';
import { accepts, type Decision } from '../feedback/decision';
import { exportDecisions, type Export, type ExportRequest } from '../feedback/export';
import { append, decisionStore, readDecisions, withLogLock } from '../feedback/log';
import { roundsOf } from '../feedback/rounds';
import { SurvivalReader, type Survival } from '../feedback/survival';
import { claimNotice, isRecording, NOTICE, setRecording } from '../feedback/switch';
import type { Repository } from '../repo/repository';
import type { Store } from '../store/store';
import { InputError, messageOf } from '../support/errors';
import type { Control } from '../support/progress';
import { decodeProse } from '../support/text';
import { setAnswer } from './answers';
import { forgetRankings, noticeMerges } from './merges';
import { eraseDecisions } from './erase';

export interface ViewedDecision extends Decision {
  isWithdrawn: boolean;
  /** The first line of the issue. */
  title: string;
  /** For an accepted patch, where it can be told. */
  survival?: Survival;
}

export interface FeedbackView {
  isOn: boolean;
  folder: string;
  /** Of all decisions, the withdrawn ones too. */
  total: number;
  /** Newest first. */
  decisions: ViewedDecision[];
  notes: string[];
}

/** The record of a repository's decisions, as its user looks after it. */
export class Feedback {
  constructor(
    private readonly store: Store,
    private readonly repository: Repository | undefined,
  ) {}

  isOn(): Promise<boolean> {
    return isRecording(this.store);
  }

  async turn(on: boolean): Promise<void> {
    await withLogLock(this.store, async () => {
      await setRecording(this.store, on);
      // A merge that is made while recording is off must not be recorded afterwards.
      if (!on) await forgetRankings(this.store);
    });
  }

  /** What to tell the user about recording. It is given once in a repository. */
  async takeNotice(): Promise<string | undefined> {
    return (await claimNotice(this.store).catch(() => false)) ? NOTICE : undefined;
  }

  noticeMerges(): Promise<string[]> {
    return noticeMerges(this.store, this.repository);
  }

  async view({ limit = 20 }: { limit?: number } = {}): Promise<FeedbackView> {
    const notes = await this.noticeMerges();
    const { decisions, withdrawn, problems } = await readDecisions(this.store);
    const blobs = decisionStore(this.store);
    const survival = this.repository && new SurvivalReader(this.repository.root, blobs);
    const all = [...decisions, ...withdrawn].reverse().sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
    const viewed: ViewedDecision[] = [];
    for (const decision of all.slice(0, limit)) {
      const { shown, part, subjects } = decision;
      const isWithdrawn = withdrawn.includes(decision);
      const issue = shown ? await blobs.getBlob(shown.issue).then(decodeProse, messageOf) : '';
      const edit = part ?? shown?.candidates.find(({ id }) => id === subjects[0])?.edit;
      viewed.push({
        ...decision,
        isWithdrawn,
        title: titleOf(issue, 80),
        survival: accepts(decision) && !isWithdrawn ? await survival?.of(decision, edit) : undefined,
      });
    }
    const isOn = await this.isOn();
    return { isOn, folder: blobs.folder, total: all.length, decisions: viewed, notes: [...notes, ...problems] };
  }

  /** Which agent wins here. */
  async authors(): Promise<AuthorRecord[]> {
    await this.noticeMerges();
    const survival = this.repository && new SurvivalReader(this.repository.root, decisionStore(this.store));
    return authorRecords(roundsOf((await readDecisions(this.store)).decisions), survival);
  }

  /** Takes back one decision, and changes no file. */
  async withdraw(id: string): Promise<void> {
    const found = (await readDecisions(this.store)).decisions.find((decision) => decision.id === id);
    if (!found) throw new InputError(`No standing decision has the id ${id}.`);
    await (found.answer ? setAnswer(this.store, found.answer) : this.withdrawWhere((decision) => decision.id === id));
  }

  /** It works while recording is off too, or a preference that was taken back would stand. */
  async withdrawWhere(matches: (decision: Decision) => boolean): Promise<number> {
    const withdraws = (await readDecisions(this.store)).decisions.filter(matches).map(({ id }) => id);
    if (withdraws.length > 0) await withLogLock(this.store, () => append(this.store, { kind: 'undo', withdraws }));
    return withdraws.length;
  }

  /** Adds a note to the result of an undo if the preference could not be withdrawn. */
  async undone<T extends { notes: string[]; write?: string }>(result: T): Promise<T> {
    try {
      await this.withdrawWhere(({ write }) => write !== undefined && write === result.write);
      return result;
    } catch (error) {
      return { ...result, notes: [...result.notes, `The decision could not be withdrawn: ${messageOf(error)}`] };
    }
  }

  /** Deletes every decision with its issue, patches and code, and all that was learnt from them. Returns their number. */
  deleteAll(onNote?: (note: string) => void): Promise<number> {
    return withLogLock(this.store, async () => {
      const { decisions, withdrawn } = await readDecisions(this.store).catch(() => ({ decisions: [], withdrawn: [] }));
      for (const note of await eraseDecisions(this.store, this.repository)) onNote?.(note);
      return decisions.length + withdrawn.length;
    });
  }

  async export(request: ExportRequest, control?: Control): Promise<Export> {
    const noticed = await this.noticeMerges();
    const { rows, notes } = await exportDecisions(this.store, this.repository, request, control);
    return { rows, notes: [...noticed, ...notes] };
  }
}
