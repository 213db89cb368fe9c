import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Repository } from '../repo/repository';
import { Store, type Collection } from '../store/store';

const schema = z.object({ issue: z.string(), patch: z.string() });
export type KeptCandidate = z.infer<typeof schema>;

const GENERATED: Collection<KeptCandidate> = { name: 'generated', format: 1, schema };
const ID = /^gen-(\d+)$/;

/** Stores a candidate under the next free id, by which every command can then name it. */
export async function keepCandidate(repository: Repository, candidate: KeptCandidate): Promise<string> {
  if (repository.isBare) throw new Error('a bare repository is never written to');
  const store = new Store(repository.commonDirectory);
  return store.withLock(GENERATED.name, async () => {
    const ids = await store.ids(GENERATED);
    for (let number = ids.reduce((most, id) => Math.max(most, Number(ID.exec(id)?.[1] ?? 0)), 0) + 1; ; number++) {
      const id = `gen-${number}`;
      // A file or a branch of that name would be taken for it.
      if (existsSync(join(repository.root, id)) || (await repository.commitOf(id))) continue;
      await store.write(GENERATED, id, candidate);
      return id;
    }
  });
}

export async function keptCandidate(repository: Repository, id: string): Promise<KeptCandidate | undefined> {
  return ID.test(id) ? new Store(repository.commonDirectory).read(GENERATED, id) : undefined;
}
