import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { InputError, unlessMissing } from '../support/errors';
import { sha256 } from '../support/hash';
import { parseWith } from '../support/schema';
import { isAbandonedDraft, writeAtomically } from '../support/atomic-file';
import { Holds } from './holds';
import { withLock } from './lock';

/** A kind of record. To change its shape, raise `format` and add a migration from the one before. */
export interface Collection<T> {
  name: string;
  format: number;
  schema: z.ZodMiniType<T>;
  /** `migrations[n]` turns the data of format n into that of format n + 1. */
  migrations?: Record<number, (data: unknown) => unknown>;
}

const envelope = z.object({ format: z.int(), data: z.unknown() });

/** Versioned JSON records and content-addressed blobs, in the repository's common git directory. */
export class Store {
  readonly folder: string;
  readonly holds: Holds;

  /** A store inside an `outer` one may refer to its blobs. Its own are kept by a lock, and are not pinned. */
  constructor(
    commonGitDirectory: string,
    name = 'patchjury',
    private readonly outer?: Store,
  ) {
    this.folder = join(commonGitDirectory, name);
    this.holds = outer?.holds ?? new Holds(join(this.folder, 'locks'));
  }

  async read<T>(collection: Collection<T>, id: string): Promise<T | undefined> {
    const path = this.pathOf(collection, id);
    const text = await unlessMissing(readFile(path, 'utf8'));
    if (text === undefined) return undefined;
    const damaged = (): InputError => new InputError(`${path} is damaged. Move it away to go on without it.`);

    let record: z.infer<typeof envelope>;
    try {
      record = envelope.parse(JSON.parse(text));
    } catch {
      throw damaged();
    }
    if (record.format > collection.format) {
      throw new InputError(`${path} was written by a newer Patchjury (format ${record.format}). Please upgrade.`);
    }
    let { data } = record;
    for (let format = record.format; format < collection.format; format++) {
      const migrate = collection.migrations?.[format];
      if (!migrate) throw damaged();
      data = migrate(data);
    }
    return parseWith(collection.schema, data, `${path} is damaged`);
  }

  async write<T>(collection: Collection<T>, id: string, data: T): Promise<void> {
    const [path, text] = [this.pathOf(collection, id), JSON.stringify({ format: collection.format, data })];
    await this.holds.waitForSweeps();
    await writeAtomically(path, text);
    // The record is written, and a pin that stays only holds its blob a little longer.
    await this.holds.unpinNamedIn(text).catch(() => undefined);
  }

  async remove<T>(collection: Collection<T>, id: string): Promise<void> {
    await this.holds.waitForSweeps();
    await rm(this.pathOf(collection, id), { force: true });
  }

  /** Sorted. */
  async ids<T>(collection: Collection<T>): Promise<string[]> {
    const names = (await unlessMissing(readdir(join(this.folder, collection.name)))) ?? [];
    return names.flatMap((name) => /^([\w-]+)\.json$/.exec(name)?.[1] ?? []).sort();
  }

  /** It is kept from pruning until this process writes a record that names it, or ends. */
  async putBlob(content: Buffer): Promise<string> {
    const hash = sha256(content);
    const path = join(this.folder, 'blobs', hash);
    if (!this.outer) await this.holds.pin(hash);
    if (!(await unlessMissing(readFile(path)))?.equals(content)) await writeAtomically(path, content);
    return hash;
  }

  async getBlob(hash: string): Promise<Buffer> {
    const path = join(this.folder, 'blobs', checked(hash));
    const content = await unlessMissing(readFile(path));
    if (!content || sha256(content) !== hash) throw new InputError(`${path} is missing or damaged.`);
    return content;
  }

  async removeAbandonedDrafts(): Promise<void> {
    const names = (await unlessMissing(readdir(this.folder, { recursive: true }))) ?? [];
    for (const name of names.filter(isAbandonedDraft)) await rm(join(this.folder, name), { force: true });
  }

  withLock<T>(name: string, work: () => Promise<T>): Promise<T> {
    return withLock(join(this.folder, 'locks', checked(name)), work);
  }

  pathOf<T>(collection: Collection<T>, id: string): string {
    return join(this.folder, collection.name, `${checked(id)}.json`);
  }
}

function checked(id: string): string {
  if (!/^[\w-]+$/.test(id)) throw new InputError(`"${id}" is not the name of a stored record.`);
  return id;
}
