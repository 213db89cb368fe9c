import * as z from 'zod/mini';
import { ancestorsOf } from '../patch/safe-path';
import { isFile, sameState, type FileChange, type FileState } from '../patch/tree';
import type { Repository } from '../repo/repository';
import type { Collection, Store } from '../store/store';
import { InputError, messageOf } from '../support/errors';
import { readable } from '../support/text';
import { createBranch, deleteBranch, type Branch } from './branch';
import { removeEmptyFolders, removeFile, temporaryPathFor, writeFileState } from './disk';
import { ConflictError, planChanges, withCheckoutEndings, type Plan } from './plan';
import type { Overlap, Taken, WrittenFile } from './selection';

const storedState = z.optional(
  z.object({ mode: z.enum(['100644', '100755', '120000']), blob: z.string(), permissions: z.optional(z.int()) }),
);
const entrySchema = z.object({
  candidate: z.string(),
  time: z.string(),
  /** False from before the first write until after the last. Such an entry is rolled back. */
  finished: z.boolean(),
  /** The entry that this one reverses. Both are removed once it has finished. */
  undoes: z.optional(z.string()),
  files: z.array(z.object({ path: z.string(), before: storedState, after: storedState })),
  newFolders: z.array(z.string()),
  taken: z.optional(
    z.array(
      z.object({
        candidate: z.string(),
        whole: z.boolean(),
        files: z.array(z.object({ path: z.string(), whole: z.boolean(), hunks: z.array(z.string()) })),
      }),
    ),
  ),
  /** Made in place of writing files. */
  branch: z.optional(z.object({ name: z.string(), commit: z.string() })),
});
type Entry = z.infer<typeof entrySchema>;

const JOURNAL: Collection<Entry> = { name: 'journal', format: 1, schema: entrySchema };

export interface WriteResult {
  /** A description, if parts or several were taken. */
  candidate: string;
  files: WrittenFile[];
  notes: string[];
  /** Absent from the undo of an apply by an earlier version. */
  taken?: Taken[];
  overlaps?: Overlap[];
  /** The branch that was made, or that an undo deleted. */
  branch?: Branch;
  /** Names the apply. Its undo has the same name. */
  write?: string;
}

/** The only code that writes to a working tree: all or nothing, undoable, and safe against a kill at any point. */
export class Journal {
  constructor(
    readonly repository: Repository,
    private readonly store: Store,
    /** Starts the ids of this worktree's entries. */
    private readonly prefix: string,
  ) {}

  apply(candidate: string, changes: readonly FileChange[], taken?: readonly Taken[]): Promise<WriteResult> {
    return this.exclusively(async (notes) => {
      const plan = await planChanges(this.repository, await withCheckoutEndings(this.repository, changes));
      if (plan.changes.length === 0)
        throw new InputError(`The working tree already has all the changes of ${candidate}.`);
      const emptied = plan.changes.filter(({ after }) => !after).flatMap(({ path }) => ancestorsOf(path));
      const write = await this.write({ candidate, taken: withoutPatches(taken) }, plan, emptied);
      return { ...resultOf(candidate, plan, notes), write };
    });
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
      return { ...resultOf(candidate, plan, notes), branch, write: nameOf(id, entry) };
    });
  }

  /** Reverses the latest apply that has not been undone, keeping edits made since. */
  undo(): Promise<WriteResult> {
    return this.exclusively(async (notes) => {
      const latest = await this.latest();
      if (!latest) throw new InputError(['There is nothing to undo.', ...notes].join(' '));
      const { id, entry } = latest;
      const { candidate, taken, branch } = entry;
      if (branch) {
        const isDeleted = await deleteBranch(this.repository, branch);
        await this.store.remove(JOURNAL, id);
        if (isDeleted) return { candidate, files: [], notes, taken, branch, write: nameOf(id, entry) };
        throw new InputError(
          `The branch ${branch.name} has moved or gone since, so it is left alone. The next undo goes on to the apply before.`,
        );
      }
      const reversed = (await this.changesOf(entry)).map(({ path, before, after }) => ({
        path,
        before: after,
        after: before,
      }));
      const plan = await planChanges(this.repository, reversed);
      await this.write({ candidate, undoes: id }, plan, entry.newFolders);
      return { ...resultOf(candidate, plan, notes), taken, write: nameOf(id, entry) };
    });
  }

  /** Cleans up after a process that was killed while writing. Returns what it did, in words. */
  async recover(): Promise<string[]> {
    return (await this.ids()).length ? this.exclusively((notes) => Promise.resolve(notes)) : [];
  }

  /** What `undo` would reverse. */
  async lastApplied(): Promise<{ candidate: string; paths: string[] } | undefined> {
    const entry = (await this.latest())?.entry;
    return entry && { candidate: entry.candidate, paths: entry.files.map(({ path }) => path) };
  }

  private async ids(): Promise<string[]> {
    return (await this.store.ids(JOURNAL)).filter((id) => id.startsWith(this.prefix));
  }

  private async nextId(): Promise<string> {
    const number = Number((await this.ids()).at(-1)?.slice(this.prefix.length + 1) ?? 0) + 1;
    return `${this.prefix}-${String(number).padStart(8, '0')}`;
  }

  private async latest(): Promise<{ id: string; entry: Entry } | undefined> {
    const id = (await this.ids()).at(-1);
    const entry = id && (await this.store.read(JOURNAL, id));
    return entry ? { id, entry } : undefined;
  }

  /** Every write starts by settling the one before it, so only the latest entry can ever be unsettled. */
  private exclusively<T>(work: (notes: string[]) => Promise<T>): Promise<T> {
    return this.store.withLock(this.prefix, async () => {
      const latest = await this.latest();
      if (latest) await this.settle(latest.id, latest.entry);
      const { candidate, undoes, finished = true } = latest?.entry ?? {};
      return work(
        finished ? [] : [`An interrupted ${undoes ? 'undo' : 'apply'} of ${candidate ?? ''} was rolled back.`],
      );
    });
  }

  private async write(
    what: Pick<Entry, 'candidate' | 'undoes' | 'taken'>,
    plan: Plan,
    pruned: readonly string[],
  ): Promise<string> {
    const keep = async (state: FileState | undefined): Promise<z.infer<typeof storedState>> =>
      state && { mode: state.mode, blob: await this.store.putBlob(state.content), permissions: state.permissions };
    const entry: Entry = {
      ...what,
      time: new Date().toISOString(),
      finished: false,
      files: [],
      newFolders: plan.newFolders,
    };
    for (const { path, before, after } of plan.changes) {
      entry.files.push({ path, before: await keep(before), after: await keep(after) });
    }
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

  private async settle(id: string, entry: Entry): Promise<void> {
    if (entry.finished && entry.undoes === undefined) return;
    if (entry.finished) {
      await this.store.remove(JOURNAL, entry.undoes ?? id);
    } else {
      const changes = await this.changesOf(entry);
      for (const { path } of changes) await removeFile(this.repository.root, temporaryPathFor(path, id));
      const reversed = changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
      // A file that is not as we wrote it was either never reached or has been edited since. Both stay as they are.
      await this.move(id, reversed, entry.newFolders, () => undefined);
    }
    await this.store.remove(JOURNAL, id);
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

  private async changesOf(entry: Entry): Promise<FileChange[]> {
    const load = async (state: z.infer<typeof storedState>): Promise<FileState | undefined> =>
      state && { mode: state.mode, content: await this.store.getBlob(state.blob), permissions: state.permissions };
    const changes: FileChange[] = [];
    for (const { path, before, after } of entry.files)
      changes.push({ path, before: await load(before), after: await load(after) });
    return changes;
  }
}

/** An id alone is given out again after an undo. */
function nameOf(id: string, { time }: Pick<Entry, 'time'>): string {
  return `${id}@${time}`;
}

function withoutPatches(taken: readonly Taken[] | undefined): Entry['taken'] {
  return taken?.map(({ candidate, whole, files }) => ({ candidate, whole, files }));
}

export function filesOf(plan: Plan): WrittenFile[] {
  return plan.changes.map(({ path, before, after }) => ({
    path: readable(path),
    change: !before ? 'add' : !after ? 'delete' : 'modify',
  }));
}

function resultOf(candidate: string, plan: Plan, notes: readonly string[]): WriteResult {
  return {
    candidate,
    files: filesOf(plan),
    notes: [...notes, ...plan.merged.map((path) => `Other edits in ${readable(path)} were kept.`)],
  };
}
