import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, join, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { keptCandidate } from '../authors/kept';
import { provenanceOf } from '../patch/provenance';
import { GitError, GitOutputTooLarge } from '../repo/git';
import { Repository, type Worktree } from '../repo/repository';
import { InputError, LimitError, messageOf } from '../support/errors';
import { checkCandidateCount, checkPatchSize, patchTooLarge } from '../support/limits';
import type { Control } from '../support/progress';
import { loadFile, loadText, patchFilesIn } from './file-sources';
import { loadRevision, loadWorktree, type GitContext } from './git-sources';
import { SourceGone, SourceUnchanged, type Loaded, type Source } from './source';

export interface LoadContext extends Control {
  /** What relative paths are relative to. */
  workingFolder: string;
  git?: Omit<GitContext, 'leaveOut' | keyof Control>;
  issueFile?: string;
}

/** Loads every source. One that cannot be loaded stays in the list with its cause; only a limit stops the whole. */
export async function loadSources(sources: readonly Source[], context: LoadContext): Promise<Loaded[]> {
  checkCandidateCount(new Set(sources.map((source) => source.id)).size);
  const leaveOut = new Set<string>();
  const loader = new SourceLoader(context, leaveOut);
  if (context.issueFile) leaveOut.add(await realpath(context.issueFile).catch(() => ''));

  // Files go first, so that a worktree's diff can leave out the patch files that lie in it.
  const results = new Map<Source, Loaded[]>();
  for (const source of sources) results.set(source, await orCause(source, loader.loadFromFiles(source)));
  checkCandidateCount(
    new Set([...results].flatMap(([{ id }, all]) => (all.length ? all.map(({ key }) => key) : id))).size,
  );
  for (const [source, loaded] of results) {
    if (loaded.length === 0) results.set(source, await orCause(source, loader.loadFromGit(source)));
  }
  return Promise.all(withoutRepeats([...results.values()].flat()).map((one) => withRecordedBase(one, context.git)));
}

/** A generated patch names the commit that it starts from, which holds the user's uncommitted work of that time. */
async function withRecordedBase(loaded: Loaded, git: LoadContext['git']): Promise<Loaded> {
  const base = typeof loaded.patch === 'string' ? provenanceOf(loaded.patch)?.base : undefined;
  if (!base || !git || git.targetWasNamed || base === git.target) return loaded;
  const baseCommit = await git.repository.commitOf(base);
  const note = `It starts from the files as they were when it was generated (${base.slice(0, 10)}), not from HEAD.`;
  return baseCommit ? { ...loaded, baseCommit, notes: [...loaded.notes, note] } : loaded;
}

class SourceLoader {
  constructor(
    private readonly context: LoadContext,
    private readonly leaveOut: Set<string>,
  ) {}

  /** Empty if the source is no patch file or folder of them. */
  async loadFromFiles(source: Source): Promise<Loaded[]> {
    this.context.signal?.throwIfAborted();
    if ('text' in source) {
      checkPatchSize(source.id, source.text.length);
      return loadText(source, source.text);
    }
    const path = resolve(this.context.workingFolder, source.location);
    const stats = source.location === '' ? undefined : await stat(path).catch(() => undefined);
    if (!stats) return [];
    if (!stats.isDirectory()) return this.loadOneFile(source.id, path);
    if (['.git', '.jj'].some((marker) => existsSync(join(path, marker)))) return [];

    const loaded: Loaded[] = [];
    for (const name of await patchFilesIn(path, this.leaveOut)) {
      const file = { id: source.id.replace(/[\\/]*$/, '/') + name, location: join(path, name) };
      loaded.push(...(await orCause(file, this.loadOneFile(file.id, file.location))));
    }
    return loaded;
  }

  async loadFromGit(source: Source): Promise<Loaded[]> {
    if ('text' in source) return [];
    const { workingFolder, signal, onProgress } = this.context;
    signal?.throwIfAborted();
    onProgress?.(`Reading ${source.id}`);
    const git = this.context.git && { ...this.context.git, leaveOut: this.leaveOut, signal, onProgress };
    const path = resolve(workingFolder, source.location);
    const worktree = source.location === '' ? undefined : await Repository.at(path);
    if (worktree && !worktree.isBare) {
      // Nobody chose what lies in a worktree, so whatever is wrong there concerns that candidate alone.
      const loaded = await loadWorktree(worktree, git).catch((error: unknown) => {
        signal?.throwIfAborted();
        if (error instanceof SourceUnchanged) throw error;
        const cause = error instanceof GitOutputTooLarge ? patchTooLarge('its change') : error;
        throw new InputError(messageOf(cause).replace(/\.$/, ''));
      });
      return [{ source: { id: source.id, location: path }, notes: [], ...loaded }];
    }
    const revision = git && source.location !== '' ? await loadRevision(source.location, git) : undefined;
    if (revision) return [{ source, notes: [], ...revision }];
    const generated = git && (await keptCandidate(git.repository, source.location));
    if (generated) return loadText(source, generated.patch);
    if (source.location !== '' && (await stat(path).catch(() => undefined))) {
      throw new InputError('this folder holds no .patch or .diff file, and is not the top of a worktree');
    }
    throw new SourceGone(git ? 'there is no such file, folder or git revision' : 'there is no such file or folder');
  }

  private async loadOneFile(id: string, path: string): Promise<Loaded[]> {
    this.leaveOut.add(await realpath(path).catch(() => path));
    return loadFile(id, path);
  }
}

async function orCause(source: Source, loading: Promise<Loaded[]>): Promise<Loaded[]> {
  try {
    return await loading;
  } catch (error) {
    if (error instanceof GitOutputTooLarge) throw patchTooLarge(source.id);
    if (error instanceof LimitError || !(error instanceof InputError || error instanceof GitError)) throw error;
    const patch = error instanceof InputError ? error : new InputError(error.message);
    return [{ source, key: `failed ${source.id}`, patch, notes: [] }];
  }
}

/** A source named twice must not vote twice. */
function withoutRepeats(all: readonly Loaded[]): Loaded[] {
  const byKey = new Map<string, Loaded>();
  for (const loaded of all) {
    const first = byKey.get(loaded.key);
    if (!first) byKey.set(loaded.key, loaded);
    else if (first.source.id !== loaded.source.id)
      first.notes.push(`${loaded.source.id} is the same source, and counts once.`);
  }
  return [...byKey.values()];
}

/** The repository's other worktrees whose folder name, path or branch matches the glob. */
export async function otherWorktrees(
  repository: Repository,
  workingFolder: string,
  glob = '**',
): Promise<(Worktree & { id: string })[]> {
  const matches = picomatch(glob || '**', { dot: true });
  const from = await realpath(workingFolder);
  return (await repository.worktrees())
    .filter(({ path }) => path !== repository.root)
    .map((worktree) => ({ ...worktree, id: relative(from, worktree.path).replaceAll(sep, '/') || '.' }))
    .filter(({ id, path, branch }) => [id, path, basename(path), branch ?? id].some((name) => matches(name)));
}
