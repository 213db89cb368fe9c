import { isBinary } from '../patch/from-changes';
import { SYMLINK } from '../patch/model';
import { ancestorsOf, safePath } from '../patch/safe-path';
import { isFile, sameState, type FileChange, type FileState, type TreeEntry } from '../patch/tree';
import { mergeContents } from '../repo/merge-file';
import type { Repository } from '../repo/repository';
import { InputError } from '../support/errors';
import { listOf } from '../support/text';
import { filesBelow } from './disk';

/** Changes from what is on disk right now, ready to be written. */
export interface Plan {
  changes: FileChange[];
  newFolders: string[];
  /** Files in which the user's own edits were kept beside the change. */
  merged: string[];
}

export class ConflictError extends InputError {
  override name = 'ConflictError';
}

/** Fits changes to the working tree. Edits made since are kept where they do not overlap, and refuse the whole if they do. */
export async function planChanges(repository: Repository, wanted: readonly FileChange[]): Promise<Plan> {
  const paths = wanted.map(({ path }) => safePath(path));
  const disk = await repository.workingTree().read([...new Set(paths.flatMap((path) => [...ancestorsOf(path), path]))]);
  const deleted = new Set(wanted.filter((change) => !change.after).map((change) => change.path));
  const plan: Plan = { changes: [], newFolders: [], merged: [] };
  const conflicts: string[] = [];

  for (const change of wanted) {
    const { path } = change;
    const entry = disk.get(path);
    const current = isFile(entry) ? entry : undefined;
    const obstacle = change.after && (await obstacleTo(repository.root, path, disk, deleted));
    const outcome = obstacle ?? (await reconcile(change, current));
    if (typeof outcome === 'string') {
      conflicts.push(`${path} ${outcome}`);
    } else if (!sameState(current, outcome.after)) {
      plan.changes.push({ ...change, before: current, after: outcome.after });
      if (outcome.merged) plan.merged.push(path);
      if (outcome.after)
        plan.newFolders.push(...ancestorsOf(path).filter((folder) => disk.get(folder)?.mode !== 'directory'));
    }
  }
  if (conflicts.length > 0) throw new ConflictError(`Nothing was changed: ${listOf(conflicts, 5)}.`);
  return { ...plan, newFolders: [...new Set(plan.newFolders)] };
}

async function obstacleTo(
  root: string,
  path: string,
  disk: ReadonlyMap<string, TreeEntry>,
  deleted: ReadonlySet<string>,
): Promise<string | undefined> {
  for (const folder of ancestorsOf(path)) {
    const mode = disk.get(folder)?.mode;
    if (mode === undefined || mode === 'directory' || deleted.has(folder)) continue;
    return `lies behind ${folder}, which is a ${mode === SYMLINK ? 'symbolic link' : mode === 'submodule' ? mode : 'file'}`;
  }
  const mode = disk.get(path)?.mode;
  if (mode === 'submodule') return 'is another repository';
  const staysFolder = mode === 'directory' && (await filesBelow(root, path)).some((file) => !deleted.has(file));
  return staysFolder ? 'is a folder with files in it' : undefined;
}

/** The file's new state, or the conflict in words. */
async function reconcile(
  { before, after }: FileChange,
  current: FileState | undefined,
): Promise<{ after?: FileState; merged?: boolean } | string> {
  if (!current) return before && after ? 'has been deleted' : { after };
  if (after && sameState(current, after)) return { after: current };
  if (!before)
    return after && inEndingsOf(current, after, after).equals(current.content) ? { after: current } : 'already exists';
  if ((current.mode === SYMLINK) !== (before.mode === SYMLINK)) return 'is no longer the same kind of file';

  const base = inEndingsOf(current, before, before);
  const isUnedited = base.equals(current.content);
  if (!after) return isUnedited ? {} : 'has edits that deleting it would lose';
  const theirs = inEndingsOf(current, before, after);
  const isLink = current.mode === SYMLINK || after.mode === SYMLINK;
  const content = isUnedited
    ? theirs
    : base.equals(theirs)
      ? current.content
      : isLink
        ? undefined
        : await mergeContents(current.content, base, theirs);
  if (!content) return 'has other edits in the same place';
  const mode = before.mode === after.mode ? current.mode : after.mode;
  return { after: { mode, content, permissions: current.permissions }, merged: !isUnedited };
}

/** A checkout may have turned LF into CRLF, or an editor the reverse. Neither is an edit. */
function inEndingsOf(current: FileState, before: FileState, state: FileState): Buffer {
  const [now, then] = [endingOf(current.content), endingOf(before.content)];
  return now && then && now !== then ? withEndings(state.content, now) : state.content;
}

/** Undefined for mixed endings, for none, and for files that are not plain bytes of text. */
function endingOf(content: Buffer): '\n' | '\r\n' | undefined {
  const text = content.toString('latin1');
  const [hasCrlf, hasLf] = [text.includes('\r\n'), /(?<!\r)\n/.test(text)];
  return hasCrlf === hasLf || text.includes('\0') ? undefined : hasCrlf ? '\r\n' : '\n';
}

function withEndings(content: Buffer, ending: string): Buffer {
  return Buffer.from(content.toString('latin1').replace(/\r?\n/g, ending), 'latin1');
}

/** New files get the endings that a checkout would give them, as with `git apply`. */
export async function withCheckoutEndings(
  repository: Repository,
  changes: readonly FileChange[],
): Promise<FileChange[]> {
  const created = changes.filter(
    ({ before, after }) =>
      !before && after && after.mode !== SYMLINK && !isBinary(after.content) && endingOf(after.content) === '\n',
  );
  const crlf = await repository.checkedOutWithCrlf(created.map(({ path }) => path));
  return changes.map((change) =>
    change.after && crlf.has(change.path)
      ? { ...change, after: { ...change.after, content: withEndings(change.after.content, '\r\n') } }
      : change,
  );
}
