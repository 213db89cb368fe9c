import { git } from './git';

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
