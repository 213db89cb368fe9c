import { git, GitError } from './git';
import { fetchWhatIsRead } from './user-git';

/** Reads many blobs through one process. One that this clone lacks is undefined. */
export async function readBlobs(root: string, ids: readonly string[]): Promise<(Buffer | undefined)[]> {
  if (ids.length === 0) return [];
  const output = await git(root, ['cat-file', '--batch', '--buffer'], { input: ids.map((id) => `${id}\n`).join('') });
  let position = 0;
  return ids.map(() => {
    const start = output.indexOf('\n', position) + 1;
    const size = Number(output.toString('latin1', position, start).split(' ')[2]);
    position = Number.isNaN(size) ? start : start + size + 1;
    return Number.isNaN(size) ? undefined : output.subarray(start, start + size);
  });
}

/** For the user's own repository: a partial clone first fetches the blobs that it lacks. */
export async function readFetchedBlobs(root: string, ids: readonly string[]): Promise<(Buffer | undefined)[]> {
  const blobs = await readBlobs(root, ids).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
  });
  if (blobs?.every(Boolean)) return blobs;
  await fetchWhatIsRead(root, ['cat-file', '--batch-check'], { input: ids.map((id) => `${id}\n`).join('') });
  return readBlobs(root, ids);
}

export async function sizesOf(root: string, ids: readonly string[]): Promise<number[]> {
  if (ids.length === 0) return [];
  const output = await git(root, ['cat-file', '--batch-check=%(objectsize)', '--buffer'], { input: ids.join('\n') });
  return output.toString().split('\n').map(Number);
}
