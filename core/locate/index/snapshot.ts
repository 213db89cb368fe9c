import { setImmediate as nextTurn } from 'node:timers/promises';
import ignore from 'ignore';
import type { Control } from '../../support/progress';
import { listOf, plural } from '../../support/text';
import { SKIPPED, type Document } from './document';
import { LARGEST_FILE_MB } from '../../support/limits';
import type { PackStore } from '../../repo/pack-store';
import type { PathFacts } from './paths';

export interface IndexedFile {
  facts: PathFacts;
  /** Git's id for the content, so that the disk and commits share records. */
  id: string;
  document: Document;
}

/** The indexed files of a commit or a folder. */
export interface Snapshot {
  files: IndexedFile[];
  notes: string[];
  /** As UTF-8. A file that has gone meanwhile is empty. */
  read(files: readonly IndexedFile[]): Promise<Buffer[]>;
}

const REASONS = {
  large: ['file', ` over ${LARGEST_FILE_MB} MB`],
  link: ['symbolic link', ''],
  nested: ['folder', ' of another repository (a submodule or a nested worktree)'],
  unreadable: ['unreadable file', ''],
  absent: ['file', ' whose content this clone lacks'],
} as const;
const SAVE_EVERY_MS = 3000;
const YIELD_EVERY_MS = 50;

export function documentKey(facts: PathFacts, id: string): string {
  return (facts.isCode ? 'c' : 't') + id;
}

/** Collects a snapshot's files, and what was passed over. */
export class SnapshotBuilder {
  private readonly files: IndexedFile[] = [];
  private readonly passed = new Map<keyof typeof REASONS, string[]>();
  private yielded = performance.now();
  private saved = this.yielded;

  constructor(
    private readonly store: PackStore,
    private readonly control: Control,
  ) {}

  add(facts: PathFacts, id: string, document: Document): void {
    const [length = 0] = document;
    if (length === SKIPPED.large) this.passOver('large', facts.path);
    else if (length >= 0) this.files.push({ facts, id, document });
  }

  passOver(reason: keyof typeof REASONS, path: string): void {
    const paths = this.passed.get(reason) ?? [];
    paths.push(path);
    this.passed.set(reason, paths);
  }

  get needsPause(): boolean {
    return performance.now() - this.yielded > YIELD_EVERY_MS;
  }

  /** Lets a cancel arrive, and keeps what is done so far in case of a kill. */
  async pause(done: number, total: number): Promise<void> {
    this.control.onProgress?.(`Indexing file ${done + 1} of ${total}`);
    if (performance.now() - this.saved > SAVE_EVERY_MS) {
      await this.store.save();
      this.saved = performance.now();
    }
    await nextTurn();
    this.control.signal?.throwIfAborted();
    this.yielded = performance.now();
  }

  async finish(read: Snapshot['read']): Promise<Snapshot> {
    const notes = [...this.passed].map(([reason, paths]) => {
      const [noun, detail] = REASONS[reason];
      return `Passed over ${plural(paths.length, noun)}${detail}: ${listOf(paths.sort())}.`;
    });
    const [attributes] = await read(this.files.filter(({ facts }) => facts.path === '.gitattributes'));
    const isMarked = markedAsNotOurs(attributes?.toString() ?? '');
    const files = this.files.filter(({ facts }) => !isMarked(facts.path));
    return { files: files.sort((first, second) => (first.facts.path < second.facts.path ? -1 : 1)), notes, read };
  }
}

function markedAsNotOurs(attributes: string): (path: string) => boolean {
  const patterns = [...attributes.matchAll(/^([^\s#]\S*)\s.*?(?<![-!])linguist-(?:generated|vendored)(?!=false)/gm)];
  if (patterns.length === 0) return () => false;
  const rules = ignore({ allowRelativePaths: true }).add(patterns.map(([, pattern = '']) => pattern));
  return (path) => rules.ignores(path);
}
