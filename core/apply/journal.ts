import { ancestorsOf } from '../patch/safe-path';
import { isFile, sameState, type FileChange } from '../patch/tree';
import type { Repository } from '../repo/repository';
import type { Store } from '../store/store';
import { InputError, messageOf } from '../support/errors';
import { listOf, readable } from '../support/text';
import { createBranch, deleteBranch, type Branch } from './branch';
import { toDiskForm } from './conversions';
import { removeEmptyFolders, removeFile, temporaryPathFor, writeFileState } from './disk';
import { JOURNAL, loadChanges, storeChanges, type Entry, type Numbered } from './journal-entry';
import { ConflictError, planChanges, type Plan } from './plan';
import { notReversed, reversed } from './reversal';
import type { AnswerTests, Overlap, Taken, WrittenFile } from './selection';
import { hideAgain, withHiddenFiles } from './sparse';

export interface WriteResult extends AnswerTests {
  /** A description, if parts or several were taken. */
  candidate: string;
  files: WrittenFile[];
  notes: string[];
  taken: Taken[];
  overlaps?: Overlap[];
  /** The branch that was made, or that an undo deleted. */
  branch?: Branch;
  /** Names the apply. Its undo has the same name. */
  write?: string;
}

/** A write that a killed process left, and the files that rolling it back has changed. */
interface Interrupted extends Numbered {
  restored: FileChange[];
}

const SET_ASIDE = 'Undo takes it back whenever it is there again, and until then goes on to the apply before.';

/** The only code that writes to a working tree: all or nothing, undoable, and safe against a kill at any point. */
export class Journal {
  constructor(
    readonly repository: Repository,
    private readonly store: Store,
    /** Starts the ids of this worktree's entries. */
    private readonly prefix: string,
  ) {}

  apply(candidate: string, changes: readonly FileChange[], taken: readonly Taken[]): Promise<WriteResult> {
    return this.exclusively((notes) =>
      withHiddenFiles(this.repository, changes, notes, async (revealed) => {
        const plan = await planChanges(this.repository, await toDiskForm(this.repository, changes));
        if (plan.changes.length === 0)
          throw new InputError(`The working tree already has all the changes of ${candidate}.`);
        const emptied = plan.changes.filter(({ after }) => !after).flatMap(({ path }) => ancestorsOf(path));
        const write = await this.write({ candidate, taken: withoutPatches(taken), revealed }, plan, emptied);
        return { ...resultOf({ candidate, taken: [...taken] }, plan, notes), write };
      }),
    );
  }

  /** Gives a commit its branch. `plan` is what the commit changes. */
  addBranch(candidate: string, branch: Branch, plan: Plan, taken: readonly Taken[]): Promise<WriteResult> {
    return this.exclusively(async (notes) => {
      const id = await this.nextId();
      const entry = { candidate, branch, taken: withoutPatches(taken), time: new Date().toISOString() };
      // The entry goes first, so that no kill leaves a branch that undo does not know of.
      await this.store.write(JOURNAL, id, { ...entry, finished: true, files: [], newFolders: [] });
      await createBranch(this.repository, branch).catch(async (error: unknown) => {
        await this.store.remove(JOURNAL, id);
        throw error;
      });
      return { ...resultOf(entry, plan, notes), branch, write: nameOf(id, entry) };
    });
  }

  /** Reverses one apply, the latest that has not been undone, keeping edits made since. */
  undo(): Promise<WriteResult> {
    return this.exclusively(async (notes, interrupted) => {
      // Settling has just taken back one apply. An undo that was itself rolled back has taken back none.
      if (interrupted && !isUnfinishedUndo(interrupted.entry)) return resultOfSettling(interrupted, notes);
      const next = await this.nextToUndo(notes);
      const { candidate, taken, branch } = next.entry;
      const write = nameOf(next.id, next.entry);
      if (!branch) return { ...(await this.undoFiles(next, notes)), write };
      if (!(await deleteBranch(this.repository, branch))) {
        await this.setAside(next);
        throw new InputError(`The branch ${branch.name} has moved or gone since, so it is left alone. ${SET_ASIDE}`);
      }
      await this.store.remove(JOURNAL, next.id);
      return { candidate, files: [], notes, taken, branch, write };
    });
  }

  /** Leaves the latest apply in place for good, so that undo can reach those before it. Changes no file. */
  skip(): Promise<WriteResult> {
    return this.exclusively(async (notes) => {
      const { id, entry } = await this.nextToUndo(notes);
      await this.store.remove(JOURNAL, id);
      return { candidate: entry.candidate, files: [], notes, taken: entry.taken };
    });
  }

  /** Cleans up after a process that was killed while writing. Returns what it did, in words. */
  async recover(): Promise<string[]> {
    return (await this.ids()).length ? this.exclusively((notes) => Promise.resolve(notes)) : [];
  }

  /** What `undo` would reverse. */
  async lastApplied(): Promise<{ candidate: string; paths: string[] } | undefined> {
    const entry = (await this.latestStanding())?.entry;
    return entry && { candidate: entry.candidate, paths: entry.files.map(({ path }) => path) };
  }

  private async undoFiles({ id, entry }: Numbered, notes: readonly string[]): Promise<WriteResult> {
    const { candidate, taken } = entry;
    const applied = await loadChanges(this.store, this.repository, entry);
    const plan = await this.planUndo(applied);
    if (plan.changes.length === 0) {
      await this.setAside({ id, entry });
      throw new InputError(
        `Nothing was changed: the change of ${candidate} is not in the working tree. It may be stashed, on another branch or reverted. ${SET_ASIDE}`,
      );
    }
    const absent = await notReversed(applied, plan);
    const remains = await storeChanges(this.store, absent);
    await this.write({ candidate, taken, undoes: id, write: nameOf(id, entry), remains }, plan, entry.newFolders);
    await hideAgain(this.repository, entry.revealed ?? []);
    const result = resultOf(entry, plan, notes);
    const paths = absent.map(({ path }) => readable(path));
    if (paths.length > 0)
      result.notes.push(`Part of the change, in ${listOf(paths)}, was not in the working tree. ${SET_ASIDE}`);
    return result;
  }

  private planUndo(applied: readonly FileChange[]): Promise<Plan> {
    return planChanges(this.repository, reversed(applied));
  }

  private setAside({ id, entry }: Numbered): Promise<void> {
    return this.store.write(JOURNAL, id, { ...entry, isSetAside: true });
  }

  private async nextToUndo(notes: readonly string[]): Promise<Numbered> {
    const next = await this.latestStanding();
    if (next) return next;
    const waiting = (await this.latest())?.entry.candidate;
    const reason = waiting === undefined ? [] : [`The change of ${waiting} can be undone only while it is in place.`];
    throw new InputError(['There is nothing to undo.', ...reason, ...notes].join(' '));
  }

  private async latestStanding(): Promise<Numbered | undefined> {
    for (const id of (await this.ids()).reverse()) {
      const entry = await this.store.read(JOURNAL, id);
      if (entry && (!entry.isSetAside || (await this.isBack(entry)))) return { id, entry };
    }
    return undefined;
  }

  private async isBack(entry: Entry): Promise<boolean> {
    const { branch } = entry;
    if (branch) return (await this.repository.commitOf(`refs/heads/${branch.name}`)) === branch.commit;
    try {
      return (await this.planUndo(await loadChanges(this.store, this.repository, entry))).changes.length > 0;
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }

  private async ids(): Promise<string[]> {
    return (await this.store.ids(JOURNAL)).filter((id) => id.startsWith(this.prefix));
  }

  private async nextId(): Promise<string> {
    const number = Number((await this.ids()).at(-1)?.slice(this.prefix.length + 1) ?? 0) + 1;
    return `${this.prefix}-${String(number).padStart(8, '0')}`;
  }

  private async latest(): Promise<Numbered | undefined> {
    const id = (await this.ids()).at(-1);
    const entry = id && (await this.store.read(JOURNAL, id));
    return entry ? { id, entry } : undefined;
  }

  /** Every write starts by settling the one before it, so only the latest entry can ever be unsettled. */
  private exclusively<T>(work: (notes: string[], interrupted?: Interrupted) => Promise<T>): Promise<T> {
    return this.store.withLock(this.prefix, async () => {
      const latest = await this.latest();
      if (!latest || (latest.entry.finished && latest.entry.undoes === undefined)) return work([]);
      const { candidate, undoes, finished } = latest.entry;
      const restored = await this.settle(latest.id, latest.entry);
      const note = `An interrupted ${undoes ? 'undo' : 'apply'} of ${candidate} was ${finished ? 'completed' : 'rolled back'}.`;
      return work([note], { ...latest, restored });
    });
  }

  private async write(
    what: Pick<Entry, 'candidate' | 'taken' | 'undoes' | 'write' | 'remains' | 'revealed'>,
    plan: Plan,
    pruned: readonly string[],
  ): Promise<string> {
    const entry: Entry = {
      ...what,
      time: new Date().toISOString(),
      finished: false,
      files: await storeChanges(this.store, plan.changes),
      newFolders: plan.newFolders,
    };
    const id = await this.nextId();

    await this.store.write(JOURNAL, id, entry);
    try {
      await this.move(id, plan.changes, pruned, (path) => {
        throw new ConflictError(`Nothing was changed: ${path} was edited while the patch was being written.`);
      });
      await this.store.write(JOURNAL, id, { ...entry, finished: true });
    } catch (error) {
      await this.settle(id, entry);
      throw error instanceof InputError
        ? error
        : new Error(`Nothing was changed: ${messageOf(error)}`, { cause: error });
    }
    await this.settle(id, { ...entry, finished: true });
    return nameOf(id, entry);
  }

  /** Returns the changes that rolled back an unfinished write. */
  private async settle(id: string, entry: Entry): Promise<FileChange[]> {
    let restored: FileChange[] = [];
    if (!entry.finished) {
      const changes = await loadChanges(this.store, this.repository, entry);
      for (const { path } of changes) await removeFile(this.repository.root, temporaryPathFor(path, id));
      // A file that is not as we wrote it was either never reached or has been edited since. Both stay as they are.
      const untouched = new Set<string>();
      await this.move(id, reversed(changes), entry.newFolders, (path) => void untouched.add(path));
      restored = reversed(changes).filter(({ path }) => !untouched.has(path));
    } else if (entry.undoes === undefined) {
      return restored;
    } else {
      const undone = await this.store.read(JOURNAL, entry.undoes);
      if (undone && entry.remains?.length)
        await this.setAside({ id: entry.undoes, entry: { ...undone, files: entry.remains } });
      else await this.store.remove(JOURNAL, entry.undoes);
    }
    await this.store.remove(JOURNAL, id);
    return restored;
  }

  /** Deletions go first, so that a file can take a folder's place or the reverse. */
  private async move(
    id: string,
    changes: readonly FileChange[],
    pruned: readonly string[],
    onUnexpected: (path: string) => void,
  ): Promise<void> {
    const { root } = this.repository;
    for (const { path, before, after } of changes.toSorted((a, b) => Number(!!a.after) - Number(!!b.after))) {
      const entry = (await this.repository.workingTree().read([path])).get(path);
      const current = isFile(entry) ? entry : undefined;
      // The mode is not compared, since some file systems do not keep it.
      if (!sameState(current && before ? { ...current, mode: before.mode } : current, before)) onUnexpected(path);
      else if (after) await writeFileState(root, path, after, id);
      else await removeFile(root, path);
    }
    await removeEmptyFolders(root, pruned);
  }
}

function isUnfinishedUndo({ finished, undoes }: Entry): boolean {
  return !finished && undoes !== undefined;
}

function resultOfSettling({ entry, restored }: Interrupted, notes: string[]): WriteResult {
  const { candidate, taken, write, finished } = entry;
  if (!finished && restored.length === 0) {
    throw new InputError(
      `Nothing was changed: an interrupted apply of ${candidate} left no file to restore. The next undo goes on to the apply before.`,
    );
  }
  return { candidate, files: filesOf({ changes: finished ? entry.files : restored }), notes, taken, write };
}

/** An id alone is given out again after an undo. */
function nameOf(id: string, { time }: Pick<Entry, 'time'>): string {
  return `${id}@${time}`;
}

function withoutPatches(taken: readonly Taken[]): Entry['taken'] {
  return taken.map(({ candidate, whole, files }) => ({ candidate, whole, files }));
}

export function filesOf(plan: {
  changes: readonly { path: string; before?: unknown; after?: unknown }[];
}): WrittenFile[] {
  return plan.changes.map(({ path, before, after }) => ({
    path: readable(path),
    change: !before ? 'add' : !after ? 'delete' : 'modify',
  }));
}

function resultOf(
  { candidate, taken }: Pick<Entry, 'candidate' | 'taken'>,
  plan: Plan,
  notes: readonly string[],
): WriteResult {
  return {
    candidate,
    taken,
    files: filesOf(plan),
    notes: [...notes, ...plan.merged.map((path) => `Other edits in ${readable(path)} were kept.`)],
  };
}
