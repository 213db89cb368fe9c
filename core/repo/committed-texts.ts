import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeSource } from '../support/text';
import { blobIdOf, readBlobs, readBlobsNow } from './blobs';

export interface Listed {
  id: string;
  path: string;
  size: number;
}

/** After this many, the checkout is taken to be unlike the commit. */
const MOST_SINGLE_READS = 6;

/**
 * Gives the texts of a commit's files at once, as the rules that read them cannot wait. Most are on the disk, where a
 * file counts only if git's id of its bytes is the committed one. The others come from git.
 */
export class CommittedTexts {
  private readonly fetched = new Map<string, Buffer | undefined>();
  private unread = new Set<string>();
  private singleReads = 0;

  constructor(private readonly root: string) {}

  /** Takes the files of a commit. Those that no checkout has are read ahead. */
  async expect(ids: readonly string[], ahead: readonly string[]): Promise<void> {
    const wanted = new Set(ids);
    for (const id of this.fetched.keys()) if (!wanted.has(id)) this.fetched.delete(id);
    this.unread = new Set(ids.filter((id) => !this.fetched.has(id)));
    this.singleReads = 0;
    this.keep(ahead, await readBlobs(this.root, ahead));
  }

  textOf(file: Listed): string {
    const { id } = file;
    let content = this.fetched.get(id) ?? this.fromDisk(file);
    if (!content) {
      const ids = ++this.singleReads > MOST_SINGLE_READS ? [...this.unread.add(id)] : [id];
      this.keep(ids, readBlobsNow(this.root, ids));
      content = this.fetched.get(id);
    }
    this.unread.delete(id);
    return decodeSource(content ?? Buffer.alloc(0));
  }

  private keep(ids: readonly string[], contents: readonly (Buffer | undefined)[]): void {
    ids.forEach((id, at) => {
      this.fetched.set(id, contents[at]);
      this.unread.delete(id);
    });
  }

  private fromDisk({ id, path, size }: Listed): Buffer | undefined {
    try {
      const location = join(this.root, path);
      const stats = lstatSync(location);
      const content = stats.isFile() && stats.size === size ? readFileSync(location) : undefined;
      return content && blobIdOf(content, id.length > 40 ? 'sha256' : 'sha1') === id ? content : undefined;
    } catch {
      return undefined;
    }
  }
}
