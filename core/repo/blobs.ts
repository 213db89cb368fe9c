import { createHash } from 'node:crypto';
import { git, GitError, gitNow } from './git';
import { fetchWhatIsRead } from './user-git';

const BATCH = ['cat-file', '--batch', '--buffer'];
const linesOf = (ids: readonly string[]): string => ids.map((id) => `${id}\n`).join('');

export function blobIdOf(content: Buffer, algorithm = 'sha1'): string {
  return createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest('hex');
}

/** Reads many blobs through one process. One that this clone lacks is undefined. */
export async function readBlobs(root: string, ids: readonly string[]): Promise<(Buffer | undefined)[]> {
  return ids.length === 0 ? [] : blobsIn(await git(root, BATCH, { input: linesOf(ids) }), ids);
}

export function readBlobsNow(root: string, ids: readonly string[]): (Buffer | undefined)[] {
  return blobsIn(gitNow(root, BATCH, linesOf(ids)), ids);
}

function blobsIn(output: Buffer, ids: readonly string[]): (Buffer | undefined)[] {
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
  await fetchWhatIsRead(root, ['cat-file', '--batch-check'], { input: linesOf(ids) });
  return readBlobs(root, ids);
}

export async function sizesOf(root: string, ids: readonly string[]): Promise<number[]> {
  if (ids.length === 0) return [];
  const output = await git(root, ['cat-file', '--batch-check=%(objectsize)', '--buffer'], { input: ids.join('\n') });
  return output.toString().split('\n').map(Number);
}
