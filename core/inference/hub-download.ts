import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, open, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { renamePatiently } from '../support/atomic-file';
import { InputError, unlessMissing } from '../support/errors';
import { sha256 } from '../support/hash';
import { networkProblem, requestHubFile, type HubFile } from './hub';

const MOST_FRUITLESS_TRIES = 3;

export async function sizeOf(path: string): Promise<number | undefined> {
  return (await unlessMissing(stat(path)))?.size;
}

/** Named by the digest, so that the start of one version is never joined to the end of another. */
export function partPath(folder: string, { path, digest }: HubFile): string {
  return join(folder, `${path}.${sha256(digest).slice(0, 12)}.part`);
}

async function isIntact(path: string, { size, digest }: HubFile, signal?: AbortSignal): Promise<boolean> {
  if ((await sizeOf(path)) !== size) return false;
  if (!/^([\da-f]{40}|[\da-f]{64})$/.test(digest)) return true;
  const hash = digest.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
  for await (const chunk of createReadStream(path, { signal })) hash.update(chunk as Buffer);
  return hash.digest('hex') === digest;
}

/** Returns why the connection broke, if it did. A failure of the disk is thrown. */
async function receive(
  response: Response,
  part: string,
  [offset, size]: [number, number],
  onBytes: (count: number) => void,
): Promise<string | undefined> {
  const reader = (response.body as ReadableStream<Uint8Array> | null)?.getReader();
  const file = await open(part, offset ? 'a' : 'w');
  try {
    for (let count = offset; count <= size;) {
      const chunk = await reader?.read().catch(networkProblem);
      if (typeof chunk === 'string') return chunk;
      if (!chunk?.value) break;
      await file.appendFile(chunk.value);
      onBytes((count += chunk.value.length));
    }
    await file.sync();
    return undefined;
  } finally {
    await file.close();
    await reader?.cancel().catch(() => undefined);
  }
}

/** A file gets its name only once it is whole and matches its digest. What arrived before a cut is kept. */
export async function downloadHubFile(
  model: string,
  file: HubFile,
  folder: string,
  onBytes: (count: number) => void,
  signal?: AbortSignal,
): Promise<void> {
  const [target, part] = [join(folder, file.path), partPath(folder, file)];
  if (await isIntact(target, file, signal)) return;
  await rm(target, { force: true });
  await mkdir(dirname(target), { recursive: true });
  let count = await sizeOf(part);
  for (let fruitless = 0, furthest = count ?? 0; count === undefined || count < file.size;) {
    const response = await requestHubFile(model, file.path, count ?? 0, signal);
    const problem = await receive(response, part, [response.status === 206 ? (count ?? 0) : 0, file.size], onBytes);
    signal?.throwIfAborted();
    count = (await sizeOf(part)) ?? 0;
    if (count > furthest) [furthest, fruitless] = [count, 0];
    else if (count < file.size && ++fruitless === MOST_FRUITLESS_TRIES) {
      throw new InputError(`The download of ${model} was cut (${problem ?? 'it ended early'}). Try again to resume.`);
    }
  }
  if (await isIntact(part, file, signal)) return renamePatiently(part, target);
  await rm(part);
  throw new InputError(`${file.path} of ${model} arrived damaged. Try again.`);
}
