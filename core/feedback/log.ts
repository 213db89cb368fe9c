import { randomUUID } from 'node:crypto';
import { mkdir, open } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { Store } from '../store/store';
import { unlessMissing } from '../support/errors';
import { sha256 } from '../support/hash';
import { entrySchema, FORMAT, type Decision, type Entry } from './decision';

export interface Decisions {
  /** Oldest first, without the withdrawn ones. */
  decisions: Decision[];
  withdrawn: Decision[];
  /** Each line that was passed over, and why. */
  problems: string[];
}

type Unstamped<T> = T extends Entry ? Omit<T, 'id' | 'time'> : never;
export type NewEntry = Unstamped<Entry>;

const envelope = z.object({ format: z.int(), data: z.unknown() });
const HEAD_LENGTH = headOf('').length;

/** All that is recorded lies in one folder with blobs of its own, so that it can be deleted whole. */
export function decisionStore(store: Store): Store {
  return new Store(store.folder, 'decisions', store);
}

export function logPath(store: Store): string {
  return join(decisionStore(store).folder, 'log.jsonl');
}

/** Held for every write, so that a deletion never falls between a record and its patches. */
export function withLogLock<T>(store: Store, work: () => Promise<T>): Promise<T> {
  return store.withLock('decisions', work);
}

/** Returns once the record is on the disk. The caller holds the lock. */
export async function append(store: Store, entry: NewEntry): Promise<string> {
  const stamped = { id: randomUUID().replaceAll('-', '').slice(0, 12), time: new Date().toISOString(), ...entry };
  const data = entrySchema.parse(stamped);
  await mkdir(decisionStore(store).folder, { recursive: true });
  const file = await open(logPath(store), 'a+', 0o600);
  try {
    const { size } = await file.stat();
    const { buffer: last } = await file.read(Buffer.alloc(1, '\n'), 0, 1, Math.max(0, size - 1));
    // A writer that was killed may have left half a line, which must not swallow this one.
    await file.appendFile(`${last.toString() === '\n' ? '' : '\n'}${lineOf(data)}\n`);
    await file.sync();
  } finally {
    await file.close();
  }
  return data.id;
}

/** Takes no lock, and never fails over a bad record. */
export async function readDecisions(store: Store): Promise<Decisions> {
  const path = logPath(store);
  const file = await unlessMissing(open(path));
  const all: Decision[] = [];
  const undone = new Set<string>();
  const problems: string[] = [];
  let line = 0;
  for await (const text of file?.readLines({ highWaterMark: 2 ** 20 }) ?? []) {
    line++;
    if (text.trim() === '') continue;
    const entry = parse(text.trim());
    if (typeof entry === 'string') problems.push(`Line ${line} of ${path} ${entry}, and was passed over.`);
    else if (entry.kind === 'undo') for (const id of entry.withdraws) undone.add(id);
    else all.push(entry);
  }
  return {
    decisions: all.filter(({ id }) => !undone.has(id)),
    withdrawn: all.filter(({ id }) => undone.has(id)),
    problems,
  };
}

export function lineOf(data: Entry): string {
  const json = JSON.stringify(data);
  return `${headOf(json)}${json}}`;
}

function headOf(json: string, format = FORMAT): string {
  return `{"format":${format},"sum":"${sha256(json).slice(0, 8)}","data":`;
}

function parse(text: string): Entry | string {
  try {
    // Checking the shape takes most of the time of a read, and a line with its sum was checked when it was written.
    const json = text.slice(HEAD_LENGTH, -1);
    const head = headOf(json, text.startsWith('{"format":1,') ? 1 : FORMAT);
    if (text.startsWith(head) && text.endsWith('}')) return JSON.parse(json) as Entry;
    const { format, data } = envelope.parse(JSON.parse(text));
    return format > FORMAT ? `was written by a newer Patchjury (format ${format})` : entrySchema.parse(data);
  } catch {
    return 'is damaged or was cut short';
  }
}
