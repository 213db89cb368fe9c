import { join } from 'node:path';
import pLimit from 'p-limit';
import { languageOf, roleOf } from '../patch/file-roles';
import { giveWay } from '../support/give-way';
import { decodeSource, detached } from '../support/text';
import { readBlobs, sizesOf } from './blobs';
import { CodeFile } from './code-file';
import { CommittedTexts, type Listed } from './committed-texts';
import { git, splitOnNul } from './git';
import { indexFolderOf, removeUnusedBeside } from './index-folder';
import { PackStore, recordOfText, textOfRecord } from './pack-store';
import { Repository } from './repository';
import { wordsIn } from './words';

/** The code of a commit by path, and the files that say how its imports resolve. */
export type SourceFiles = ReadonlyMap<string, CodeFile>;

const MANIFEST = /(^|\/)(package|[tj]sconfig[\w.-]*)\.json$/;
const VENDORED = /(^|\/)(vendor|third[_-]party|dist)\//;
const LARGEST_FILE = 2 ** 20;
const LARGEST_TOTAL_MB = 300;
const SLACK_BYTES = 8 * 2 ** 20;

export function isSearched(path: string): boolean {
  return (
    (languageOf(path) !== undefined || MANIFEST.test(path)) &&
    !VENDORED.test(path) &&
    roleOf({ path, kind: 'modify' }) !== 'generated'
  );
}

/** A file outlives its commit. So it must hold neither the scope that listed the commit, nor the pack of its record. */
function codeFileOf(listed: Listed, texts: CommittedTexts, record?: Int32Array): CodeFile {
  return new CodeFile(listed.path, () => texts.textOf(listed), record?.slice(1));
}

/** Holds the code of the latest commit that was asked for. The next one costs only the files that differ. */
export class SourceCache {
  private latest?: { key: string; files: Promise<SourceFiles | string> };
  private index?: { root: string; words: Promise<WordIndex> };
  private readonly inTurn = pLimit(1);

  /** The files, or why they cannot be had. */
  read(root: string, commit: string): Promise<SourceFiles | string> {
    const key = `${root} ${commit}`;
    if (this.latest?.key !== key) {
      if (this.index?.root !== root) this.index = { root, words: WordIndex.open(root) };
      const { words } = this.index;
      const files = this.inTurn(async () => (await words).filesAt(commit)).catch((error: unknown) => {
        this.latest = this.index = undefined;
        return String(error);
      });
      this.latest = { key, files };
    }
    return this.latest.files;
  }
}

/** The part of a repository's index that says which files hold a name. Each record is a file's size, then its words. */
class WordIndex {
  private readonly texts: CommittedTexts;
  /** By id and path. */
  private byRow = new Map<string, CodeFile>();

  private constructor(
    private readonly root: string,
    private readonly store: PackStore,
    private readonly isBare: boolean,
  ) {
    this.texts = new CommittedTexts(root);
  }

  static async open(root: string): Promise<WordIndex> {
    const repository = await Repository.find(root);
    const folder = indexFolderOf(repository?.commonDirectory ?? root);
    removeUnusedBeside(folder).catch(() => undefined);
    return new WordIndex(root, new PackStore(join(folder, 'words'), SLACK_BYTES), repository?.isBare ?? true);
  }

  async filesAt(commit: string): Promise<SourceFiles | string> {
    const { store, texts } = this;
    await store.load();
    const rows = await this.rowsAt(commit);
    const idOf = (row: string): string => row.slice(0, row.indexOf(' '));
    const ids = rows.map(idOf);
    const unknown = [...new Set(ids.filter((id) => !store.get(id)))];
    const sizes = new Map((await sizesOf(this.root, unknown)).map((size, at) => [unknown[at], size]));
    const sizeOf = (id: string): number => store.get(id)?.[0] ?? sizes.get(id) ?? NaN;
    const total = ids.reduce((sum, id) => sum + (sizeOf(id) <= LARGEST_FILE ? sizeOf(id) : 0), 0);
    if (total > LARGEST_TOTAL_MB * 2 ** 20) return `it holds over ${LARGEST_TOTAL_MB} MB of code`;
    for (const id of unknown) if (sizeOf(id) > LARGEST_FILE) store.put(id, Int32Array.of(LARGEST_FILE + 1));
    await this.add(unknown.filter((id) => sizeOf(id) <= LARGEST_FILE));

    const [byRow, files, fresh] = [new Map<string, CodeFile>(), new Map<string, CodeFile>(), [] as string[]];
    for (const row of rows) {
      let file = this.byRow.get(row);
      if (!file) {
        const id = detached(idOf(row));
        const record = store.get(id);
        const listed: Listed = { id, path: detached(row.slice(id.length + 1)), size: record?.[0] ?? Infinity };
        if (listed.size > LARGEST_FILE) continue;
        file = codeFileOf(listed, texts, record);
        fresh.push(id);
      }
      byRow.set(row, file);
      files.set(file.path, file);
    }
    this.byRow = byRow;
    await texts.expect(
      ids.filter((id) => sizeOf(id) <= LARGEST_FILE),
      this.isBare ? fresh : [],
    );
    await store.save();
    await store.collect(() => [commit, ...ids]);
    return files;
  }

  /** The id and the path of each file that is searched. */
  private async rowsAt(commit: string): Promise<string[]> {
    const stored = this.store.get(commit);
    if (stored) return splitOnNul(textOfRecord(stored));
    const listing = await git(this.root, ['ls-tree', '-r', '-z', '--full-tree', commit]);
    const rows = splitOnNul(listing).flatMap((row) => {
      const [, id = '', path = ''] = /^100\d+ blob (\w+)\t(.*)$/s.exec(row) ?? [];
      return this.byRow.has(`${id} ${path}`) || isSearched(path) ? `${id} ${path}` : [];
    });
    // A name such as HEAD moves.
    if (/^[\da-f]{40,}$/.test(commit)) this.store.put(commit, recordOfText(rows.map((row) => `${row}\0`).join('')));
    return rows;
  }

  private async add(ids: readonly string[]): Promise<void> {
    for (const [at, content] of (await readBlobs(this.root, ids)).entries()) {
      if (!content) continue;
      const words = wordsIn(decodeSource(content));
      const record = new Int32Array(words.length + 1).fill(content.length, 0, 1);
      record.set(words, 1);
      this.store.put(ids[at] ?? '', record);
      await giveWay();
    }
  }
}
