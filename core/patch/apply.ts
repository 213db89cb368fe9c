import { createHash } from 'node:crypto';
import { applyHunks } from './apply-hunks';
import { applyBinary } from './binary';
import { mayBeCut } from './cut-off';
import { withoutFolder } from './header-paths';
import {
  AlreadyAppliedError,
  CutOffError,
  PatchError,
  SUBMODULE,
  SYMLINK,
  type FilePatch,
  type Patch,
  type Recovery,
} from './model';
import { ancestorsOf } from './safe-path';
import { isFile, sameState, type FileChange, type FileState, type Tree, type TreeEntry } from './tree';

export interface AppliedPatch {
  changes: FileChange[];
  recoveries: Recovery[];
}

const EMPTY = Buffer.alloc(0);

/** Every path that applying the patch may look at. */
export function pathsNeededBy(patch: Patch): string[] {
  const named = patch.files.flatMap((file) => [file.path, file.oldPath, withoutFolder(file.oldPath)]);
  return [...new Set(named.flatMap((path) => [...ancestorsOf(path), path]))];
}

/** Works out what a patch does to a tree, writing nothing. Throws a `PatchError` if any part cannot be applied. */
export async function applyPatch(patch: Patch, tree: Tree): Promise<AppliedPatch> {
  const overlay = new Overlay(await tree.read(pathsNeededBy(patch)));
  const recoveries: Recovery[] = [];
  for (const file of patch.files) {
    if (file.oldMode === SUBMODULE || file.newMode === SUBMODULE) {
      recoveries.push({ message: `left out the submodule ${file.path}, as git apply does`, line: file.patchLine });
    } else {
      applyFile(relocated(file, overlay, recoveries), overlay, recoveries);
    }
  }
  for (const file of patch.files) overlay.checkFoldersAbove(file);
  const changes = overlay.changes();
  if (changes.length === 0) throw new PatchError('the patch changes nothing');
  return { changes, recoveries };
}

/** A header that has the same prefix on both sides hides it until the tree is at hand. */
function relocated(file: FilePatch, overlay: Overlay, recoveries: Recovery[]): FilePatch {
  const path = withoutFolder(file.path);
  const folder = ancestorsOf(file.path)[0];
  if (file.kind !== 'modify' || folder === undefined || overlay.get(folder) || !isFile(overlay.get(path))) return file;
  if (overlay.get(file.path) || createsFile(file)) return file;
  recoveries.push({ message: `read ${file.path} as ${path}`, line: file.patchLine });
  return { ...file, oldPath: path, path };
}

function createsFile(file: FilePatch): boolean {
  const onlyAdds = file.hunks.length > 0 && file.hunks.every((hunk) => hunk.lines.every((line) => line.kind === '+'));
  return file.kind === 'add' || (file.kind === 'modify' && onlyAdds && file.hunks.every((hunk) => !hunk.oldStart));
}

function applyFile(file: FilePatch, overlay: Overlay, recoveries: Recovery[]): void {
  const fail = (reason: string): PatchError => new PatchError(reason, file.patchLine);
  const entry = file.kind === 'add' ? undefined : overlay.sourceOf(file);
  if (entry && !isFile(entry)) throw fail(`${file.oldPath} is a ${entry.mode}, not a file`);
  if (!entry && !createsFile(file)) {
    overlay.checkFoldersAbove({ ...file, kind: 'modify', path: file.oldPath });
    const isDone = file.kind === 'delete' || (file.kind === 'rename' && isFile(overlay.get(file.path)));
    throw fail(`${file.oldPath} does not exist${isDone ? '; the patch may already have been applied' : ''}`);
  }
  const content = newContent(file, entry, recoveries);
  if (file.kind === 'delete') {
    if (content.length > 0 && file.hunks.length > 0)
      throw fail(`${file.path} has lines that its deletion does not list`);
    overlay.set(file.path, undefined);
    return;
  }
  if (file.kind === 'rename') overlay.moveAway(file.oldPath);
  if (file.kind !== 'modify') overlay.claim(file);
  const mode = file.newMode === SUBMODULE ? undefined : file.newMode;
  overlay.set(file.path, { mode: mode ?? entry?.mode ?? '100644', content }, file.oldPath);
}

function newContent(file: FilePatch, before: FileState | undefined, recoveries: Recovery[]): Buffer {
  const content = before?.content ?? EMPTY;
  const fail = (reason: string): PatchError => new PatchError(reason, file.patchLine);
  const isOtherVersion = before && file.oldBlob !== undefined && !hasBlobId(content, file.oldBlob);
  if (file.kind === 'delete' && file.hunks.length === 0 && isOtherVersion) {
    throw fail(`${file.path} is not the version that the patch deletes`);
  }
  if (isOtherVersion && file.kind === 'modify' && isNamedBy(content, file.newBlob))
    throw new AlreadyAppliedError(file.path, file.patchLine);
  if (!file.binary || file.kind === 'delete') {
    if (file.hunks.length === 0) return content;
    const isOriginal = !!before && !isOtherVersion && isBlobId(file.oldBlob) && isBlobId(file.newBlob);
    const result = applyHunks(file.oldPath, content, file.hunks, recoveries, isOriginal);
    // Models make up the ids of new files. Where the counts are exact, the text is more likely git's own.
    if (isOriginal || (file.kind === 'add' && file.hunks.every((hunk) => !hunk.shortfall)))
      refuseOtherResult(file, result);
    return result;
  }
  if (file.binary.method === 'missing') {
    throw fail(`the patch lacks the content of the binary file ${file.path}; make it with "git diff --binary"`);
  }
  if (isOtherVersion) throw fail(`the binary file ${file.oldPath} is not the version that the patch changes`);
  return applyBinary(file.binary, content, file.patchLine);
}

/** Git's id of the result shows a cut that counts cannot, as in the middle of the last line. */
function refuseOtherResult({ hunks, newBlob, path }: FilePatch, result: Buffer): void {
  const last = hunks.at(-1);
  const endsWithAddition = last?.lines.at(-1)?.kind === '+';
  const doubtful = hunks.find(mayBeCut);
  if (!last || !(doubtful ?? endsWithAddition) || !isBlobId(newBlob) || hasBlobId(result, newBlob)) return;
  const lostNewlineMarker = endsWithAddition && hasBlobId(result.subarray(0, -1), newBlob);
  if (doubtful ?? lostNewlineMarker)
    throw new CutOffError(
      `this hunk does not give the ${path} that the "index" line names`,
      (doubtful ?? last).patchLine,
    );
}

/** Long enough to name a version, and none of the stand-ins that models write. */
function isBlobId(id: string | undefined): id is string {
  return id !== undefined && id.length >= 7 && !/^(.)\1*$|^0?1234|^abcd|^abc123|^a1b2c3/.test(id);
}

function isNamedBy(content: Buffer, id: string | undefined): boolean {
  return isBlobId(id) && hasBlobId(content, id);
}

function hasBlobId(content: Buffer, id: string): boolean {
  return ['sha1', 'sha256'].some((algorithm) =>
    createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest('hex').startsWith(id),
  );
}

/** A tree with the patch's changes so far laid over it. */
class Overlay {
  private readonly written = new Map<string, { state?: FileState; origin?: string }>();
  /** Existing files that the patch wrote over. That is fine if it also moves them away, as in a swap. */
  private readonly overwritten = new Map<string, FilePatch>();

  constructor(private readonly base: ReadonlyMap<string, TreeEntry>) {}

  get(path: string): TreeEntry | undefined {
    const written = this.written.get(path);
    return written ? written.state : this.base.get(path);
  }

  /** Git's copies and swaps refer to the old tree, whatever the same diff has done to the source since. */
  sourceOf(file: FilePatch): TreeEntry | undefined {
    const current = this.get(file.oldPath);
    const original = this.base.get(file.oldPath);
    if (file.kind !== 'copy' && file.kind !== 'rename') return current;
    const namesOriginal = isFile(original) && file.oldBlob !== undefined && hasBlobId(original.content, file.oldBlob);
    const isPlainCopy = file.kind === 'copy' && file.oldBlob === undefined;
    return namesOriginal || isPlainCopy || this.overwritten.has(file.oldPath) ? (original ?? current) : current;
  }

  set(path: string, state: FileState | undefined, from = path): void {
    const origin = this.written.get(from)?.origin ?? from;
    this.written.set(path, { state, origin });
  }

  claim(file: FilePatch): void {
    if (isFile(this.get(file.path))) this.overwritten.set(file.path, file);
  }

  moveAway(path: string): void {
    if (!this.overwritten.delete(path)) this.set(path, undefined);
  }

  checkFoldersAbove(file: FilePatch): void {
    if (file.kind === 'delete') return;
    for (const folder of ancestorsOf(file.path)) {
      const mode = this.get(folder)?.mode;
      if (mode === undefined || mode === 'directory') continue;
      const what = mode === SYMLINK ? 'symbolic link' : mode === 'submodule' ? 'submodule' : 'file';
      throw new PatchError(`the path "${file.path}" goes through the ${what} ${folder}`, file.patchLine);
    }
  }

  changes(): FileChange[] {
    for (const { path, patchLine } of this.overwritten.values()) {
      const entry = this.base.get(path);
      const isSame = isFile(entry) && sameState(entry, this.written.get(path)?.state);
      throw new PatchError(`${path} already exists${isSame ? ', and already has this change' : ''}`, patchLine);
    }
    return [...this.written]
      .map(([path, { state, origin }]): FileChange => {
        const entry = this.base.get(path);
        const before = isFile(entry) ? entry : undefined;
        return { path, before, after: state, movedFrom: origin !== path && state && !before ? origin : undefined };
      })
      .filter((change) => !sameState(change.before, change.after));
  }
}
