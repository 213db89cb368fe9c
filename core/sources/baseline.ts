import { provenanceOf } from '../patch/provenance';
import type { Base, Candidate } from '../evidence/examine';
import { StoredWorkingTree } from '../repo/checkout-form';
import { CommitTree } from '../repo/commit-tree';
import type { Repository } from '../repo/repository';
import { InputError } from '../support/errors';
import type { LoadContext } from './load-sources';
import type { Loaded } from './source';

/** What the candidates of one request are compared with. */
export class Baseline {
  private readonly bases = new Map<string, Base>();

  private constructor(readonly git: LoadContext['git']) {}

  static async resolve(repository: Repository | undefined, revision: string | undefined): Promise<Baseline> {
    if (!repository) {
      if (revision !== undefined)
        throw new InputError(`The base ${revision} needs a git repository, and this is none.`);
      return new Baseline(undefined);
    }
    const target = await repository.commitOf(revision ?? 'HEAD');
    if (!target && revision !== undefined)
      throw new InputError(`The base ${revision} is not a commit of this repository.`);
    return new Baseline({ repository, target, targetWasNamed: revision !== undefined });
  }

  toCandidates(all: readonly Loaded[]): Candidate[] {
    const startOf = (loaded: Loaded): string | undefined => loaded.baseCommit ?? this.git?.target;
    const startsDiffer = new Set(all.filter(({ patch }) => typeof patch === 'string').map(startOf)).size > 1;
    return all.map((loaded) => {
      const { source, patch, baseCommit, notes } = loaded;
      const note = `The candidates start from different commits. This one is diffed against its own merge base, ${baseCommit?.slice(0, 10) ?? ''}.`;
      return {
        id: source.id,
        patch,
        traceId: ('traceId' in source ? source.traceId : undefined) ?? provenanceOf(String(patch))?.traceId,
        bases: this.basesOf(loaded),
        notes: startsDiffer && baseCommit ? [...notes, note] : notes,
      };
    });
  }

  /** A patch file does not say what it was made against, so it may fit HEAD or the uncommitted state. */
  basesOf({ baseCommit, baseRepository }: Loaded): Base[] {
    const root = baseRepository ?? this.git?.repository.root;
    const commit = baseCommit ?? this.git?.target;
    const committed = root && commit ? [this.commitBase(root, commit)] : [];
    if (!this.git || baseCommit || this.git.targetWasNamed || this.git.repository.isBare) return committed;
    const note = commit && 'It was read against your uncommitted changes, which it fits better than HEAD.';
    const { repository } = this.git;
    // A model writes against the files on disk, and git against what its filters and encodings make of them.
    const trees = [repository.workingTree(), new StoredWorkingTree(repository)];
    return [...committed, ...trees.map((tree) => ({ tree, origin: { root: repository.root }, note }))];
  }

  /** A patch file is first tried on the commit that it was ranked on, if the base has moved since. */
  async basesOfRanked(loaded: Loaded): Promise<Base[]> {
    const { baseCommit, rankedOn } = loaded;
    const { repository, target } = this.git ?? {};
    const earlier = !baseCommit && rankedOn && rankedOn !== target && (await repository?.commitOf(rankedOn));
    return [...(repository && earlier ? [this.commitBase(repository.root, earlier)] : []), ...this.basesOf(loaded)];
  }

  private commitBase(root: string, commit: string): Base {
    const isOtherClone = root !== this.git?.repository.root;
    const origin = { root, commit, ...(isOtherClone && { isOtherClone, usersRoot: this.git?.repository.root }) };
    const base = this.bases.get(commit) ?? { tree: new CommitTree(root, commit, !isOtherClone), origin };
    this.bases.set(commit, base);
    return base;
  }
}
