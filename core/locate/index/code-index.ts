import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { GitError } from '../../repo/git';
import { grammarOf } from '../../repo/grammars';
import { indexFolderOf, removeUnusedBeside } from '../../repo/index-folder';
import type { Repository } from '../../repo/repository';
import type { SyntaxReader } from '../../repo/syntax';
import { InputError } from '../../support/errors';
import type { Control } from '../../support/progress';
import { decodeSource } from '../../support/text';
import type { LocateRequest } from '../localization';
import { symbolsOf, type CodeSymbol } from '../symbols';
import { snapshotOfCommit } from './commit-snapshot';
import { DiskSnapshots } from './disk-snapshot';
import { History, type Commit } from './history';
import { listFolder } from '../../repo/listing';
import { PackStore, recordOfText, textOfRecord } from '../../repo/pack-store';
import { documentKey, type IndexedFile, type Snapshot } from './snapshot';
import { WatchedListing } from './watched-listing';

type ViewRequest = Pick<LocateRequest, 'base' | 'unsaved'> & { willRepeat?: boolean };

/** A snapshot with the commits that led to it. */
export interface View extends Snapshot {
  commits: Commit[];
}

/** The index of a repository or a plain folder. The worktrees of a repository share their records on disk. */
export class CodeIndex {
  /** Counts the times that a file was not as the index had it. */
  surprises = 0;
  private readonly listing: WatchedListing;
  private readonly store: PackStore;
  private readonly disk: DiskSnapshots;
  private readonly history: History;
  private files: IndexedFile[] = [];
  private readonly inTurn = pLimit(1);

  constructor(
    readonly root: string,
    private readonly repository: Repository | undefined,
    private readonly syntax: SyntaxReader,
  ) {
    this.store = new PackStore(indexFolderOf(repository?.commonDirectory ?? root));
    this.disk = new DiskSnapshots(root, this.store);
    this.listing = new WatchedListing(root);
    this.history = new History(root, this.store);
    this.inTurn(removeUnusedBeside, this.store.folder).catch(() => undefined);
  }

  /** One at a time, so that two requests never index the same files. */
  view(request: ViewRequest, control: Control): Promise<View> {
    return this.inTurn(() =>
      this.take(request, control).catch((error: unknown) => {
        this.listing.distrust();
        throw error;
      }),
    );
  }

  stopWatching(): void {
    this.listing.distrust();
  }

  hasSymbols(file: IndexedFile): boolean {
    return !grammarOf(file.facts.path) || this.store.get(symbolsKey(file)) !== undefined;
  }

  /** Undefined if the file cannot be parsed. */
  async symbols(file: IndexedFile, content: Buffer): Promise<CodeSymbol[] | undefined> {
    if (!grammarOf(file.facts.path)) return [];
    const stored = this.store.get(symbolsKey(file));
    if (stored) return JSON.parse(textOfRecord(stored)) as CodeSymbol[];
    const symbols = await symbolsOf(this.syntax, file.facts.path, decodeSource(content));
    if (symbols) this.store.put(symbolsKey(file), recordOfText(JSON.stringify(symbols)));
    return symbols;
  }

  async save(): Promise<void> {
    await this.store.save();
    await this.disk.save();
    await this.store.collect(() => [
      ...this.files.flatMap((file) => [documentKey(file.facts, file.id), symbolsKey(file)]),
      ...this.history.keys,
    ]);
  }

  private async take({ base, unsaved, willRepeat = false }: ViewRequest, control: Control): Promise<View> {
    const { root, repository, store } = this;
    if (!repository && base !== undefined)
      throw new InputError(`${root} is in no git repository, so it has no ${base}.`);
    const isOnDisk = base === undefined && !repository?.isBare;
    const finding = repository?.commitOf(base ?? 'HEAD');
    finding?.catch(() => undefined);
    const listing = !isOnDisk
      ? undefined
      : repository
        ? await this.listing.list(control, willRepeat)
        : { paths: listFolder(root, control) };
    listing?.paths.catch(() => undefined);
    const onStale = (): void => {
      this.surprises++;
      this.listing.distrust();
    };
    await store.load();

    const notes: string[] = [];
    const readingHistory = Promise.resolve(finding).then((commit) => this.commitsUpTo(commit, notes, control));
    const takingFiles = async (): Promise<Snapshot> => {
      if (listing) return this.disk.take(listing, unsaved ?? new Map(), control, onStale);
      const commit = await finding;
      if (!commit) throw new InputError(`${base ?? 'HEAD'} is not a commit of ${root}.`);
      return snapshotOfCommit(root, commit, store, control);
    };
    const [snapshot, commits] = await Promise.all([takingFiles(), readingHistory]);
    this.files = snapshot.files;
    await store.save();
    if (store.problem) notes.push(`The index cannot be kept on disk, so each run builds it anew: ${store.problem}`);
    return { ...snapshot, commits, notes: [...snapshot.notes, ...notes] };
  }

  private async commitsUpTo(commit: string | undefined, notes: string[], control: Control): Promise<Commit[]> {
    if (!commit || !this.repository) return [];
    if (existsSync(join(this.repository.commonDirectory, 'shallow'))) {
      notes.push('This is a shallow clone, so its older history was passed over.');
    }
    try {
      return await this.history.upTo(commit, control);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      notes.push('The history was passed over, as this clone lacks part of it.');
      return [];
    }
  }
}

function symbolsKey({ facts, id }: IndexedFile): string {
  return `s${id}${grammarOf(facts.path) ?? ''}`;
}
