import { lstatSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { writeAtomically } from '../../support/atomic-file';
import { codeOf } from '../../support/errors';
import { sha256 } from '../../support/hash';
import type { Control } from '../../support/progress';
import { asUtf8, documentOfFile } from './document';
import { LARGEST_FILE } from '../../support/limits';
import { blobIdOf } from '../../repo/blobs';
import { checkFileCount } from '../../repo/listing';
import type { PackStore } from '../../repo/pack-store';
import { pathFactsOf, type PathFacts } from './paths';
import { documentKey, SnapshotBuilder, type IndexedFile, type Snapshot } from './snapshot';
import type { Listing } from './watched-listing';

/** Some file systems tell the time in steps of two seconds, so a file this fresh could change again unnoticed. */
const SETTLED_MS = 2000;

type Seen = [stamp: number, id: string];

/** The files of one folder. Those whose size and times are as they were are not read again. */
export class DiskSnapshots {
  private seen?: Map<string, Seen>;
  private hasNews = false;
  private latest?: { paths: string[]; snapshot: Snapshot };
  /** The files that have several hard links. */
  private readonly linked = new Set<string>();
  private readonly seenFile: string;

  constructor(
    private readonly root: string,
    private readonly store: PackStore,
  ) {
    this.seenFile = join(store.folder, `${sha256(root).slice(0, 16)}.json`);
  }

  /** `onStale` is called when a file that is read turns out to differ from what was indexed. */
  async take(
    { paths: listing, changed }: Listing,
    unsaved: ReadonlyMap<string, string>,
    control: Control,
    onStale: () => void,
  ): Promise<Snapshot> {
    listing.catch(() => undefined);
    // A write through a link from elsewhere is reported there, and not here.
    const isVouchedFor = (path: string): boolean => !!changed && !changed.has(path) && !this.linked.has(path);
    const { latest } = this;
    this.latest = undefined;
    if (
      latest &&
      changed?.size === 0 &&
      this.linked.size === 0 &&
      unsaved.size === 0 &&
      latest.paths === (await listing)
    )
      return (this.latest = latest).snapshot;
    const before = (this.seen ??= await this.loadSeen());
    // While git lists the folder, the files of last time are looked at.
    const unchanged = new Map<string, Seen>();
    for (const [path, last] of before) {
      const stats = isVouchedFor(path) ? undefined : this.statOf(path);
      if (!stats || (typeof stats !== 'string' && stampOf(stats) === last[0])) unchanged.set(path, last);
    }
    const paths = await listing;
    checkFileCount(paths.length, this.root);

    const builder = new SnapshotBuilder(this.store, control);
    const seen = new Map<string, Seen>();
    for (const [done, path] of paths.entries()) {
      const facts = pathFactsOf(path);
      if (!facts.kind) continue;
      const text = unsaved.get(path);
      const last = unchanged.get(path);
      const document = last && this.store.get(documentKey(facts, last[1]));
      if (text !== undefined && text.length <= LARGEST_FILE) this.index(builder, facts, Buffer.from(text));
      else if (document) {
        builder.add(facts, last[1], document);
        seen.set(facts.path, last);
      } else {
        const entry = this.addFile(builder, facts);
        if (entry) seen.set(facts.path, entry);
      }
      if (done % 16 === 0 && builder.needsPause) await builder.pause(done, paths.length);
    }
    this.seen = seen;
    const contentOf = ({ facts: { path }, id }: IndexedFile): Buffer => {
      const text = unsaved.get(path);
      const content = text === undefined ? (this.read(path) ?? Buffer.alloc(0)) : Buffer.from(text);
      if (text === undefined && blobIdOf(content) !== id) onStale();
      return asUtf8(content);
    };
    const snapshot = await builder.finish((files) => Promise.resolve(files.map(contentOf)));
    if (unsaved.size === 0) this.latest = { paths, snapshot };
    return snapshot;
  }

  /** Losing this costs only a second reading, so a failure is no error. */
  async save(): Promise<void> {
    if (!this.hasNews) return;
    this.hasNews = false;
    const text = JSON.stringify([...(this.seen ?? [])]);
    await writeAtomically(this.seenFile, sha256(text) + text).catch(() => undefined);
  }

  private async loadSeen(): Promise<Map<string, Seen>> {
    const stored = await readFile(this.seenFile, 'utf8').catch(() => '');
    const text = stored.slice(64);
    return new Map(stored.startsWith(sha256(text)) ? (JSON.parse(text) as [string, Seen][]) : []);
  }

  private addFile(builder: SnapshotBuilder, facts: PathFacts): Seen | undefined {
    const { path } = facts;
    const stats = this.statOf(path);
    if (path.endsWith('/?')) builder.passOver('unreadable', path.slice(0, -1));
    else if (typeof stats === 'string') {
      if (stats !== 'ENOENT' && stats !== 'ENOTDIR') builder.passOver('unreadable', path);
    } else if (stats.isSymbolicLink()) builder.passOver('link', path);
    else if (stats.isDirectory()) builder.passOver('nested', path.replace(/\/$/, ''));
    else if (stats.size > LARGEST_FILE) builder.passOver('large', path);
    else if (stats.isFile()) {
      const content = this.read(path);
      const isSettled = Date.now() - stats.ctimeMs > SETTLED_MS;
      this.hasNews ||= isSettled;
      if (content) return [isSettled ? stampOf(stats) : 0, this.index(builder, facts, content)];
      builder.passOver('unreadable', path);
    }
    return undefined;
  }

  private index(builder: SnapshotBuilder, facts: PathFacts, content: Buffer): string {
    const id = blobIdOf(content);
    const key = documentKey(facts, id);
    builder.add(facts, id, this.store.get(key) ?? this.store.put(key, documentOfFile(content, facts.isCode)));
    return id;
  }

  /** The code of the failure, if there is one. */
  private statOf(path: string): Stats | string {
    try {
      const stats = lstatSync(this.root + sep + path);
      if (stats.nlink > 1 && stats.isFile()) this.linked.add(path);
      return stats;
    } catch (error) {
      return codeOf(error) ?? 'EIO';
    }
  }

  private read(path: string): Buffer | undefined {
    try {
      const location = realpathSync.native(join(this.root, path));
      // A tracked folder may since have become a link that leads outside.
      return location.startsWith(join(this.root, sep)) ? readFileSync(location) : undefined;
    } catch {
      return undefined;
    }
  }
}

function stampOf({ ctimeMs, mtimeMs, size, ino }: Stats): number {
  return ctimeMs + mtimeMs / 3 + size * 1009 + (ino % 2 ** 32);
}
