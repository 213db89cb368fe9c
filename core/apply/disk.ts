import { chmod, mkdir, readdir, rm, rmdir, symlink } from 'node:fs/promises';
import { SYMLINK } from '../patch/model';
import { ancestorsOf } from '../patch/safe-path';
import type { FileState } from '../patch/tree';
import { diskPath, WorkingTree } from '../repo/working-tree';
import { renamePatiently, writeDurably } from '../support/atomic-file';
import { InputError, unlessMissing } from '../support/errors';

/** Everything below a folder of the working tree that is not itself a folder. */
export async function filesBelow(root: string, folder: string): Promise<string[]> {
  const files: string[][] = [];
  for (const entry of await readdir(diskPath(root, folder), { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    files.push(entry.isDirectory() ? await filesBelow(root, path) : [path]);
  }
  return files.flat();
}

/** Beside the file, since a rename is atomic only within one file system. */
export function temporaryPathFor(path: string, writeId: string): string {
  return `${path.slice(0, path.lastIndexOf('/') + 1)}.patchjury-${writeId}.tmp`;
}

/** Replaces a file in one step, so that no moment shows half of it. */
export async function writeFileState(root: string, path: string, state: FileState, writeId: string): Promise<void> {
  const folders = ancestorsOf(path);
  const existing = await new WorkingTree(root).read([...folders, path]);
  for (const folder of folders) {
    const mode = existing.get(folder)?.mode;
    // Checked again here: on a disk that ignores case, a link written a moment ago can go by another spelling.
    if (mode === undefined) await mkdir(diskPath(root, folder));
    else if (mode !== 'directory') throw new InputError(`${path} lies behind ${folder}, which is not a folder`);
  }
  const temporary = diskPath(root, temporaryPathFor(path, writeId));
  if (state.mode === SYMLINK) {
    await symlink(state.content, temporary);
  } else {
    const isExecutable = state.mode === '100755';
    await writeDurably(temporary, state.content, state.permissions ?? (isExecutable ? 0o777 : 0o666));
    if (state.permissions !== undefined) await chmod(temporary, withExecutable(state.permissions, isExecutable));
  }
  if (existing.get(path)?.mode === 'directory' && (await filesBelow(root, path)).length === 0) {
    await rm(diskPath(root, path), { recursive: true });
  }
  await renamePatiently(temporary, diskPath(root, path));
}

function withExecutable(permissions: number, isExecutable: boolean): number {
  if (Boolean(permissions & 0o100) === isExecutable) return permissions;
  return isExecutable ? permissions | ((permissions & 0o444) >> 2) : permissions & ~0o111;
}

export async function removeFile(root: string, path: string): Promise<void> {
  await unlessMissing(rm(diskPath(root, path)));
}

/** Removes those of the folders that are empty, deepest first. */
export async function removeEmptyFolders(root: string, folders: readonly string[]): Promise<void> {
  for (const folder of [...new Set(folders)].sort((a, b) => b.length - a.length)) {
    // Failing is the usual way to learn that a folder is not empty.
    await rmdir(diskPath(root, folder)).catch(() => undefined);
  }
}
