import { open, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../support/errors';
import type { Store } from './store';

// A blob's hash, a trace's id, or a generated candidate's. Going by text, damaged and newer records keep theirs too.
const REFERENCE = /[\da-f]{64}|\d{14}-[\da-f]{8}|gen-\d+/g;
const BLOB = /^([\da-f]{64})$/;
// Each may refer to those after it. A generated patch names its trace in its first lines.
const SWEPT = { generated: /^(gen-\d+)\.json$/, blobs: BLOB, traces: /^(\d{14}-[\da-f]{8})\.json$/ };
const HEADER_BYTES = 1024;

export interface SweepRequest {
  /** Whether a trace or a generated candidate goes, if nothing refers to it. A blob always does. */
  mayGo: (id: string, modified: number) => boolean;
  /** Files outside the store that refer into it. */
  outside?: readonly string[];
  /** A folder of the store whose records do not count. */
  without?: string;
}

/** Removes what no record refers to. It is safe beside other processes, and at a kill. False if it ran out of time. */
export function sweep(store: Store, { mayGo, outside = [], without }: SweepRequest): Promise<boolean> {
  return store.holds.sweep(async (pinned, isInTime) => {
    const needed = new Set(pinned);
    const records = await recordsIn(store.folder, without);
    for (const path of [...records, ...outside]) await addReferences(needed, path);
    const unneeded: string[] = [];
    for (const [kind, pattern] of Object.entries(SWEPT)) {
      const entries = await entriesOf(join(store.folder, kind), pattern);
      const hasTraces = kind !== 'traces' && (await entriesOf(join(store.folder, 'traces'), SWEPT.traces)).length > 0;
      for (const { id, path } of entries) {
        const isKept =
          needed.has(id) || (kind !== 'blobs' && !mayGo(id, (await unlessMissing(stat(path)))?.mtimeMs ?? Infinity));
        if (!isKept) unneeded.push(path);
        else if (hasTraces) for (const name of await namedInHeader(path)) needed.add(name);
      }
    }
    // What is referred to goes first, so that the next sweep can still find it after a kill.
    for (const path of unneeded.reverse()) {
      if (!isInTime()) return false;
      await rm(path, { force: true });
    }
    return true;
  });
}

/** For a store whose writers all hold a lock, which the caller holds. */
export async function sweepBlobs(store: Store): Promise<void> {
  const needed = new Set<string>();
  for (const path of await recordsIn(store.folder)) await addReferences(needed, path);
  for (const { id, path } of await entriesOf(join(store.folder, 'blobs'), BLOB))
    if (!needed.has(id)) await rm(path, { force: true });
}

/** All that these records refer to, with the traces of the patches among it. */
export async function referredBy(store: Store, records: readonly string[]): Promise<Set<string>> {
  const names = new Set<string>();
  for (const path of records) await addReferences(names, path);
  for (const name of [...names]) {
    const path = join(store.folder, BLOB.test(name) ? `blobs/${name}` : `generated/${name}.json`);
    for (const trace of await namedInHeader(path)) names.add(trace);
  }
  return names;
}

async function recordsIn(folder: string, without?: string): Promise<string[]> {
  const paths: string[] = [];
  for (const entry of (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? []) {
    const path = join(folder, entry.name);
    if (entry.name in SWEPT || entry.name === 'locks' || path === without) continue;
    const isFolder = entry.isDirectory() || (entry.isSymbolicLink() && (await stat(path)).isDirectory());
    paths.push(...(isFolder ? await recordsIn(path, without) : [path]));
  }
  return paths;
}

async function entriesOf(folder: string, pattern: RegExp): Promise<{ id: string; path: string }[]> {
  return ((await unlessMissing(readdir(folder))) ?? []).flatMap((name) => {
    const id = pattern.exec(name)?.[1];
    return id ? { id, path: join(folder, name) } : [];
  });
}

async function addReferences(names: Set<string>, path: string): Promise<void> {
  for await (const line of (await unlessMissing(open(path)))?.readLines() ?? []) {
    for (const [name] of line.matchAll(REFERENCE)) names.add(name);
  }
}

async function namedInHeader(path: string): Promise<string[]> {
  const file = await unlessMissing(open(path));
  try {
    // In a generated candidate's record, the issue comes before the patch.
    const start = path.endsWith('.json')
      ? await file?.readFile()
      : (await file?.read(Buffer.alloc(HEADER_BYTES)))?.buffer;
    return Array.from(start?.toString().matchAll(/# trace: ([\w-]+)/g) ?? [], ([, id = '']) => id);
  } finally {
    await file?.close();
  }
}
