import { createHash } from 'node:crypto';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { isAbandonedDraft, writeAtomically } from '../support/atomic-file';
import { messageOf, unlessMissing } from '../support/errors';

const MOST_PACKS = 12;
/** Records that nothing uses are dropped once the store is past this, and past its own slack. */
const TIMES_THE_LIVE = 3;

type Records = Map<string, Int32Array>;

/**
 * Records that never change, by key. They are kept in packs, each written once and named by its own checksum, so
 * processes need no lock, a kill leaves no half of a pack, and a damaged one is known and made again.
 */
export class PackStore {
  /** Why records could not be kept on disk. They are then held in memory only. */
  problem?: string;
  private records: Records = new Map();
  private unsaved: Records = new Map();
  private readonly packs = new Map<string, { keys: string[]; bytes: number }>();
  private readonly turns = pLimit(1);

  constructor(
    readonly folder: string,
    private readonly slackBytes = 64 * 2 ** 20,
  ) {}

  get(key: string): Int32Array | undefined {
    return this.records.get(key);
  }

  put(key: string, record: Int32Array): Int32Array {
    this.records.set(key, record);
    this.unsaved.set(key, record);
    return record;
  }

  /** Takes in the packs that are new since the last call, including those of other processes. */
  load(): Promise<void> {
    return this.inTurn(async () => {
      const names = new Set(await unlessMissing(readdir(this.folder)));
      for (const name of this.packs.keys()) if (!names.has(name)) this.packs.delete(name);
      for (const name of names) {
        if (name.endsWith('.pack') && !this.packs.has(name)) await this.loadPack(name);
        else if (isAbandonedDraft(name)) await rm(join(this.folder, name), { force: true });
      }
    });
  }

  save(): Promise<void> {
    return this.inTurn(async () => {
      const { unsaved } = this;
      this.unsaved = new Map();
      if (unsaved.size > 0) await this.replace([], unsaved);
      if (this.packs.size <= MOST_PACKS) return;
      // Leaving the large ones alone keeps the cost of a saved file small.
      const bySize = [...this.packs].sort(([, first], [, second]) => second.bytes - first.bytes);
      const small = bySize.slice(MOST_PACKS / 4);
      const keys = small.flatMap(([, pack]) => pack.keys);
      await this.replace(
        small.map(([name]) => name),
        this.subset(keys),
      );
    });
  }

  /** Keeps only the live records, if the others have come to outweigh them. */
  collect(liveKeys: () => string[]): Promise<void> {
    return this.inTurn(async () => {
      const total = [...this.packs.values()].reduce((sum, { bytes }) => sum + bytes, 0);
      if (total < this.slackBytes) return;
      const live = this.subset(liveKeys());
      if (total < TIMES_THE_LIVE * [...live.values()].reduce((sum, { byteLength }) => sum + byteLength, 0)) return;
      this.records = new Map(this.unsaved);
      await this.replace([...this.packs.keys()], live);
    });
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    return this.turns(work).catch((error: unknown) => {
      this.problem = messageOf(error);
    });
  }

  private subset(keys: readonly string[]): Records {
    const found: Records = new Map();
    for (const key of keys) {
      const record = this.records.get(key);
      if (record) found.set(key, record);
    }
    return found;
  }

  private async loadPack(name: string): Promise<void> {
    const pack = await unlessMissing(readFile(join(this.folder, name)));
    if (!pack) return;
    if (nameOf(pack) === name) this.adopt(name, pack);
    else await rm(join(this.folder, name), { force: true });
  }

  private adopt(name: string, pack: Buffer): void {
    const records = decode(pack);
    for (const [key, record] of records) this.records.set(key, record);
    this.packs.set(name, { keys: [...records.keys()], bytes: pack.length });
  }

  private async replace(oldNames: readonly string[], records: Records): Promise<void> {
    const pack = encode(records);
    const name = nameOf(pack);
    for (const old of oldNames) this.packs.delete(old);
    this.adopt(name, pack);
    await writeAtomically(join(this.folder, name), pack);
    for (const old of oldNames) if (old !== name) await rm(join(this.folder, old), { force: true });
  }
}

function nameOf(pack: Buffer): string {
  return `${createHash('sha1').update(pack).digest('hex')}.pack`;
}

/** The number of records, the length of each, the records, and last the keys, one to a line. */
function encode(records: Records): Buffer {
  const lengths = Int32Array.from([records.size, ...[...records.values()].map(({ length }) => length)]);
  return Buffer.concat([...[lengths, ...records.values()].map(bytesOf), Buffer.from([...records.keys()].join('\n'))]);
}

function decode(pack: Buffer): Records {
  const aligned = pack.byteOffset % 4 === 0 ? pack : new Uint8Array(pack);
  const numbers = new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length >> 2);
  let end = 1 + (numbers[0] ?? 0);
  const records = Array.from(numbers.subarray(1, end), (length) => numbers.subarray(end, (end += length)));
  const keys = pack.toString('latin1', end * 4).split('\n');
  return new Map(records.map((record, index) => [keys[index] ?? '', record]));
}

function bytesOf(record: Int32Array): Buffer {
  return Buffer.from(record.buffer, record.byteOffset, record.byteLength);
}

export function recordOfText(text: string): Int32Array {
  const record = new Int32Array(Math.ceil(Buffer.byteLength(text) / 4));
  bytesOf(record).fill(' ').write(text);
  return record;
}

export function textOfRecord(record: Int32Array): string {
  return bytesOf(record).toString().trimEnd();
}
