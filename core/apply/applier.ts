import { isFrozenWork } from '../authors/freeze';
import type { FileChange, Tree } from '../patch/tree';
import { askGit, splitOnNul } from '../repo/git';
import { isAboutLeftOut } from '../repo/left-out';
import { pathsOf } from '../repo/listing';
import type { Repository } from '../repo/repository';
import { submoduleAbove } from '../repo/submodules';
import { InputError } from '../support/errors';
import { listOf, readable } from '../support/text';
import { Baseline } from '../sources/baseline';
import { checkNewBranch, commitChanges } from './branch';
import { combine, type Combination, type Part } from './combine';
import { filtersBroughtIn, fromDiskForm, toCommitForm, toDiskForm } from './conversions';
import { fit, type Fitted } from '../sources/fit';
import { filesOf, type Journal, type WriteResult } from './journal';
import { ConflictError, draftPlan, onCommit, onDisk, type Plan } from './plan';
import type { WantedChange } from './reconcile';
import { regressionTestsOf, type Expected, type RegressionTests } from './regression';
import type { AnswerTests, Choice, Destination, Preview, Taken } from './selection';
import type { Loaded } from '../sources/source';
import { treeWithHiddenFiles } from './sparse';

/** A candidate, and what to take of it. */
export interface Chosen extends Omit<Choice, 'candidate'> {
  loaded: Loaded;
  /** The revision that the user named as the base. */
  base?: string;
  notes?: readonly string[];
}

type FittedPart = Part & Fitted & { loaded: Loaded; isOnUncommitted: boolean; isFromGit: boolean };

type Prepared = Combination & AnswerTests & { notes: string[]; conflicts: string[] };

/** What the user's answers want of these candidates. */
export type Expecting = (candidates: readonly Loaded[]) => Promise<Expected>;

const NO_TESTS = 'No test is written, as no answer has chosen an outcome and the issue states none.';
const NOT_RUN = 'This very change was not run on the input of every test, so run them.';
const NO_PLAN: Plan = { changes: [], newFolders: [], merged: [] };

/** Takes parts of candidates to the working tree, or to a new branch that starts at `start`. */
export class Applier {
  private constructor(
    private readonly repository: Repository,
    private readonly journal: Journal,
    private readonly parts: readonly FittedPart[],
    private readonly start: string | undefined,
    private readonly expecting: Expecting,
  ) {}

  static async of(journal: Journal, chosen: readonly Chosen[], expecting: Expecting): Promise<Applier> {
    const { repository } = journal;
    const parts: FittedPart[] = [];
    const baseline = await Baseline.resolve(repository, chosen[0]?.base);
    for (const { loaded, base, files, hunks, notes = [] } of chosen) {
      const candidate = loaded.source.id;
      if (parts.some((part) => part.candidate === candidate)) throw new InputError(`${candidate} is named twice.`);
      const fitted = await fit(loaded, base === chosen[0]?.base ? baseline : await Baseline.resolve(repository, base));
      const isOnUncommitted = !fitted.commit || (await isFrozenWork(repository, fitted.commit));
      parts.push({
        ...fitted,
        changes: fitted.isOnDisk ? await fromDiskForm(repository, fitted.changes) : fitted.changes,
        candidate,
        loaded,
        files,
        hunks,
        notes: [...loaded.notes.filter(isAboutLeftOut), ...fitted.notes, ...notes],
        isOnUncommitted,
        isFromGit: loaded.baseCommit !== undefined && !isOnUncommitted,
      });
    }
    return new Applier(repository, journal, parts, baseline.git?.target, expecting);
  }

  async preview({ branch, withTests }: Destination): Promise<Preview> {
    const { changes, overlaps, taken, notes, conflicts, ...tests } = await this.prepare(branch, withTests);
    const { plan, problems } = await this.draft(changes, branch);
    conflicts.push(...problems);
    if (branch !== undefined) {
      await checkNewBranch(this.repository, branch).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        conflicts.push(error.message);
      });
    }
    const canApply = conflicts.length === 0;
    notes.push(...plan.merged.map((path) => `Other edits in ${readable(path)} will be kept.`));
    return { canApply, overlaps, conflicts, files: canApply ? filesOf(plan) : [], taken, notes, ...tests };
  }

  /** What `apply` takes, for the record of decisions. */
  async taking(chosen: readonly Chosen[], { branch }: Destination): Promise<Taking> {
    const { changes, taken } = await combine(this.parts);
    const candidates = chosen.map(({ loaded }) => loaded);
    return {
      candidates: candidates.filter(({ source }) => taken.some(({ candidate }) => candidate === source.id)),
      part: taken.every(({ whole }) => whole) ? undefined : changes,
      branch,
    };
  }

  async apply({ branch, message, withTests }: Destination): Promise<WriteResult> {
    if (branch !== undefined) await checkNewBranch(this.repository, branch);
    const { changes, overlaps, taken, notes, conflicts, ...tests } = await this.prepare(branch, withTests);
    refuse(conflicts);
    const label = labelOf(taken);
    let result: WriteResult;
    if (branch === undefined) {
      result = await this.journal.apply(label, changes, taken);
    } else {
      const { plan, problems } = await this.draft(changes, branch);
      refuse(problems);
      const text = message?.trim() ? message : `Apply ${label}`;
      const commit = await commitChanges(this.repository, this.start, plan.changes, text, this.submoduleMoves(taken));
      result = await this.journal.addBranch(label, { name: branch, commit }, plan, taken);
    }
    const warnings = overlaps.filter(({ kind }) => kind === 'touching').map((overlap) => overlap.message);
    return { ...result, ...tests, taken, overlaps, notes: [...notes, ...warnings, ...result.notes] };
  }

  private async prepare(branch: string | undefined, withTests = false): Promise<Prepared> {
    const { parts } = this;
    const combination = await combine(parts);
    const used = parts.filter((part) => combination.taken.some(({ candidate }) => candidate === part.candidate));
    const moved = branch === undefined ? [] : [...this.submoduleMoves(combination.taken).keys()];
    const isCarried = (note: string): boolean => moved.some((path) => note.includes(`submodule ${path},`));
    const notes = used.flatMap(({ candidate, notes: own, isOnUncommitted }) => [
      ...own.filter((note) => !isCarried(note)).map((note) => (parts.length > 1 ? `${candidate}: ${note}` : note)),
      ...(isOnUncommitted && branch !== undefined
        ? [`${candidate} was written on top of uncommitted changes, which the branch does not hold.`]
        : []),
    ]);
    const tree = branch === undefined ? this.repository.workingTree() : onCommit(this.repository, this.start).tree;
    const changes = await this.followRenames(combination.changes, used, tree, notes);
    const unfiltered = branch === undefined ? await filtersBroughtIn(this.repository, changes) : [];
    if (unfiltered.length > 0)
      notes.push(`The change sets a git filter for ${listOf(unfiltered.map(readable))}, which was not run.`);
    const conflicts = combination.overlaps.filter(({ kind }) => kind === 'conflict').map(({ message }) => message);
    const prepared = { ...combination, changes, notes, conflicts };
    if (conflicts.length > 0) return prepared;
    const testing = this.testsOf(combination.taken, changes, tree, branch);
    if (!withTests) {
      // An offer never stops an apply.
      const offered = await testing.catch(() => undefined);
      return offered?.files.length ? { ...prepared, testsOnOffer: offered.files } : prepared;
    }
    const tests = await testing;
    notes.push(...(tests.files.length + tests.notes.length > 0 ? tests.notes : [NO_TESTS]));
    return { ...prepared, changes: [...changes, ...tests.changes], tests: tests.files };
  }

  private async testsOf(
    taken: readonly Taken[],
    changes: readonly FileChange[],
    tree: Tree,
    branch: string | undefined,
  ): Promise<RegressionTests> {
    const used = this.parts.filter((part) => taken.some(({ candidate }) => candidate === part.candidate));
    const expected = await this.expecting(used.map(({ loaded }) => loaded));
    if (expected.outcomes.length === 0) return { files: [], changes: [], notes: expected.notes };
    const paths = await pathsOf(this.repository.root, branch === undefined ? undefined : this.start);
    const tests = await regressionTestsOf(expected, { tree, paths, changes });
    const wasRun = taken.length === 1 && taken[0]?.whole && expected.outcomes.every((one) => one.wasRun);
    return wasRun || tests.files.length === 0 ? tests : { ...tests, notes: [...tests.notes, NOT_RUN] };
  }

  private async draft(
    changes: readonly WantedChange[],
    branch: string | undefined,
  ): Promise<{ plan: Plan; problems: string[] }> {
    if (changes.length === 0) return { plan: NO_PLAN, problems: [] };
    const { plan, conflicts } = await (
      branch === undefined ? this.draftOnDisk(changes) : this.draftCommit(changes)
    ).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      return { plan: NO_PLAN, conflicts: [error.message] };
    });
    const place = branch === undefined ? 'the working tree' : 'the commit that the branch would start from';
    const problems = conflicts.map((conflict) => `In ${place}, ${readable(conflict)}.`);
    if (problems.length > 0 && branch !== undefined && this.parts.some((part) => part.isOnUncommitted))
      problems.unshift('This builds on changes that were not committed. Commit them, or apply to the working tree.');
    if (problems.length === 0 && plan.changes.length === 0) problems.push(`All these changes are already in ${place}.`);
    return { plan, problems };
  }

  private async draftOnDisk(changes: readonly WantedChange[]): ReturnType<typeof draftPlan> {
    const { repository } = this;
    const tree = await treeWithHiddenFiles(repository, changes);
    return draftPlan({ ...onDisk(repository), tree }, await toDiskForm(repository, changes, tree));
  }

  private async draftCommit(changes: readonly WantedChange[]): ReturnType<typeof draftPlan> {
    const { repository } = this;
    const target = onCommit(repository, this.start);
    const { plan, conflicts } = await draftPlan(target, changes);
    for (const { path } of plan.changes) {
      const submodule = submoduleAbove(repository.root, path);
      if (submodule)
        conflicts.push(`${path} is in the submodule ${submodule}, whose files only the working tree can take`);
    }
    if (conflicts.length > 0) return { plan, conflicts };
    const isFromGit = this.parts.every((part) => part.isFromGit);
    return {
      plan: { ...plan, changes: await toCommitForm(repository, target.tree, plan.changes, isFromGit) },
      conflicts,
    };
  }

  /** They go with a candidate that is taken whole. */
  private submoduleMoves(taken: readonly Taken[]): Fitted['submodules'] {
    const whole = this.parts.filter((part) => taken.some((one) => one.whole && one.candidate === part.candidate));
    return new Map(whole.flatMap((part) => [...part.submodules]));
  }

  /** An edit goes to the file under the name that later commits have given it. */
  private async followRenames(
    changes: readonly WantedChange[],
    parts: readonly FittedPart[],
    tree: Tree,
    notes: string[],
  ): Promise<WantedChange[]> {
    const isEdit = ({ before, after }: FileChange): boolean => !!before && !!after;
    const present = await tree.read(changes.filter(isEdit).map(({ path }) => path));
    const isLost = (change: FileChange): boolean => isEdit(change) && !present.has(change.path);
    const names = new Map<string, string>();
    for (const commit of changes.some(isLost) ? new Set(parts.map((part) => part.commit)) : []) {
      if (!commit || !this.start) continue;
      const args = ['diff-tree', '-r', '-z', '-M', '--diff-filter=R', '--name-status', commit, this.start];
      const fields = splitOnNul(await askGit(this.repository.root, args));
      for (let at = 0; at < fields.length; at += 3) names.set(fields[at + 1] ?? '', fields[at + 2] ?? '');
    }
    return changes.map((change) => {
      const path = isLost(change) ? names.get(change.path) : undefined;
      if (path) notes.push(`${change.path} has since been renamed, so its changes go to ${path}.`);
      return path ? { ...change, path } : change;
    });
  }
}

function refuse(conflicts: readonly string[], most = 5): void {
  const more = conflicts.length > most ? [`There are ${conflicts.length - most} more conflicts.`] : [];
  if (conflicts.length > 0)
    throw new ConflictError(['Nothing was changed.', ...conflicts.slice(0, most), ...more].join(' '));
}

function labelOf(taken: readonly Taken[]): string {
  return listOf(taken.map(({ candidate, whole }) => (whole ? candidate : `part of ${candidate}`)));
}

export interface Taking {
  /** The candidates that are applied, whole or in part. */
  candidates: readonly Loaded[];
  /** All that is written, if some candidate is taken only in part. */
  part?: readonly FileChange[];
  /** The new branch that it goes to, in place of the working tree. */
  branch?: string;
}
