import { SUBMODULE, SYMLINK } from '../../patch/model';
import { readBlobs, sizesOf } from '../../repo/blobs';
import { git, splitOnNul } from '../../repo/git';
import type { Control } from '../../support/progress';
import { asUtf8, documentOfFile, SKIPPED } from './document';
import { LARGEST_FILE } from '../../support/limits';
import type { PackStore } from '../../repo/pack-store';
import { pathFactsOf, type PathFacts } from './paths';
import { documentKey, SnapshotBuilder, type Snapshot } from './snapshot';

const BYTES_PER_READ = 8 * 2 ** 20;

interface Entry {
  facts: PathFacts;
  id: string;
}

export async function snapshotOfCommit(
  root: string,
  commit: string,
  store: PackStore,
  control: Control,
): Promise<Snapshot> {
  const builder = new SnapshotBuilder(store, control);
  const unknown: Entry[] = [];
  for (const row of splitOnNul(await git(root, ['ls-tree', '-r', '-z', '--full-tree', commit], control))) {
    const tab = row.indexOf('\t');
    const facts = pathFactsOf(row.slice(tab + 1));
    if (!facts.kind) continue;
    const id = row.slice(row.lastIndexOf(' ', tab) + 1, tab);
    const document = store.get(documentKey(facts, id));
    if (row.startsWith(SYMLINK)) builder.passOver('link', facts.path);
    else if (row.startsWith(SUBMODULE)) builder.passOver('nested', facts.path);
    else if (document) builder.add(facts, id, document);
    else unknown.push({ facts, id });
  }

  const idsOf = (entries: readonly Entry[]): string[] => entries.map(({ id }) => id);
  const sizes = await sizesOf(root, idsOf(unknown));
  const batches: Entry[][] = [];
  let room = 0;
  for (const [index, entry] of unknown.entries()) {
    const size = sizes[index] ?? NaN;
    if (size > LARGEST_FILE) {
      builder.add(entry.facts, entry.id, store.put(documentKey(entry.facts, entry.id), Int32Array.of(SKIPPED.large)));
      continue;
    }
    if (room <= 0) {
      batches.push([]);
      room = BYTES_PER_READ;
    }
    room -= size || 0;
    batches.at(-1)?.push(entry);
  }

  let done = 0;
  let reading = readBlobs(root, idsOf(batches[0] ?? []));
  for (const [number, batch] of batches.entries()) {
    const contents = await reading;
    // Git inflates the next batch while this one is scanned.
    reading = readBlobs(root, idsOf(batches[number + 1] ?? []));
    reading.catch(() => undefined);
    for (const [index, { facts, id }] of batch.entries()) {
      const content = contents[index];
      if (content) builder.add(facts, id, store.put(documentKey(facts, id), documentOfFile(content, facts.isCode)));
      else builder.passOver('absent', facts.path);
      if (builder.needsPause) await builder.pause(done, unknown.length);
      done++;
    }
  }
  return builder.finish(async (files) =>
    (await readBlobs(root, idsOf(files))).map((content) => asUtf8(content ?? Buffer.alloc(0))),
  );
}
