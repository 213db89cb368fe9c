import { applyPatch, type AppliedPatch } from '../patch/apply';
import { isBinary } from '../patch/from-changes';
import { CutOffError, PatchError, SYMLINK, type Patch } from '../patch/model';
import { describeLines, gapBetween, runsOf } from '../patch/runs';
import { isFile, sameState, type FileChange, type Tree } from '../patch/tree';
import { listOf, splitLines } from '../support/text';
import { readBlobs } from './blobs';
import { mergeContents } from './merge-file';

/** Where in `ours` a failed merge conflicts, as " (lines 3-5)". Empty for files that have no lines. */
export function conflictingLines(ours: Buffer, base: Buffer, theirs: Buffer): string {
  if ([ours, base, theirs].some(isBinary)) return '';
  const linesOf = (content: Buffer): string[] => splitLines(content.toString('latin1'));
  const wanted = runsOf(linesOf(base), linesOf(theirs));
  const places = runsOf(linesOf(base), linesOf(ours))
    .filter((run) => wanted.some((other) => gapBetween(run, other) <= 0))
    .map(({ start, end }) => describeLines(start, end));
  return places.length > 0 ? ` (${listOf(places)})` : '';
}

/**
 * For a patch that no longer fits: as `git apply --3way` does, lays it over the versions that its `index` lines name and
 * merges the result into the tree. Undefined if that does not help, and a `PatchError` if the merge conflicts.
 */
export async function applyThreeWays(patch: Patch, root: string, tree: Tree): Promise<AppliedPatch | undefined> {
  const named = patch.files.filter(
    ({ kind, oldBlob = '' }) => kind === 'modify' && /^(?!0+$)[\da-f]{7,}$/.test(oldBlob),
  );
  if (named.length === 0) return undefined;
  const ids = named.map(({ oldBlob = '' }) => `${oldBlob}^{blob}`);
  const [blobs, now] = await Promise.all([readBlobs(root, ids), tree.read(named.map(({ path }) => path))]);
  const then = new Map(now);
  // Reversed, so that in a series the first version of a file stands.
  for (const [index, { path }] of [...named.entries()].reverse()) {
    const [entry, content] = [now.get(path), blobs[index]];
    if (content && isFile(entry) && entry.mode !== SYMLINK) then.set(path, { ...entry, content });
  }
  const earlier: Tree = { read: async (paths) => new Map([...(await tree.read(paths)), ...then]) };
  const applied = await applyPatch(patch, earlier).catch((error: unknown) => {
    if (!(error instanceof PatchError) || error instanceof CutOffError) throw error;
  });
  if (!applied) return undefined;

  const changes: FileChange[] = [];
  for (const change of applied.changes) {
    const { path, before, after } = change;
    const current = now.get(path);
    if (!before || !isFile(current) || sameState(before, current)) {
      changes.push(change);
      continue;
    }
    const line = named.find((file) => file.path === path)?.patchLine ?? 1;
    const content = after && (await mergeContents(current.content, before.content, after.content));
    if (!content) {
      const where = after ? conflictingLines(current.content, before.content, after.content) : '';
      throw new PatchError(`${path} has changed since the patch was made, in the same place${where}`, line);
    }
    applied.recoveries.push({ message: `merged ${path} three ways, as it has changed since the patch was made`, line });
    const merged = { ...after, content };
    if (!sameState(current, merged)) changes.push({ ...change, before: current, after: merged });
  }
  if (changes.length === 0) throw new PatchError('the files already have all the changes of the patch');
  return { changes, recoveries: applied.recoveries };
}
