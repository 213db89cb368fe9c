import type { Seen, SeenPatch } from '../feedback/shown';
import { identityOfChanges } from '../patch/identity';
import { tryReadPatch } from '../patch/read';
import type { FileChange } from '../patch/tree';
import { fitToBase, type Base } from '../evidence/examine';
import type { Repository } from '../repo/repository';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { textOf } from '../evidence/probes/script';
import { distinctionsIn } from '../verdict/decide';
import { Baseline } from '../sources/baseline';
import { rankedPatch, type RankedCase } from '../case/case-record';

/** The commit that was the base when the case was ranked. */
export function baseOf({ result }: RankedCase): string | undefined {
  return result.patches[0]?.rankedOn;
}

/** A stored ranking with each patch laid on the files that it was ranked against, though HEAD may have moved since. */
export async function seenIn(store: Store, repository: Repository | undefined, record: RankedCase): Promise<Seen> {
  const { ranking, time } = record.result;
  const baseline = await Baseline.resolve(repository, baseOf(record) ?? record.base);
  const base = baseline.git?.target;
  const uncommitted = repository?.isBare === false && {
    tree: repository.workingTree(),
    origin: { root: repository.root },
  };
  const patches = new Map<string, SeenPatch>();
  for (const { id, hash } of ranking.candidates) {
    const loaded = await rankedPatch(store, record, id);
    if (!loaded) continue;
    const text = String(loaded.patch);
    const changes = await changesWithHash(
      text,
      [...baseline.basesOf(loaded), ...(uncommitted ? [uncommitted] : [])],
      hash,
    );
    patches.set(id, { text, changes, base: loaded.baseCommit ?? base });
  }
  return { issue: record.issue, time, ranking, base, patches };
}

/** By id, the text of what each candidate did on the inputs with these keys. */
export function outcomesIn({ result }: RankedCase, keys: readonly string[]): Seen['outcomes'] {
  const byId = new Map<string, Record<string, string>>();
  for (const { key, outcomes } of keys.length > 0 ? distinctionsIn(result.testimony) : []) {
    if (!keys.includes(key)) continue;
    for (const [id, outcome] of outcomes) byId.set(id, { ...byId.get(id), [key]: textOf(outcome) });
  }
  return byId;
}

/** Failing that, the first fit: uncommitted files may have been edited since. */
async function changesWithHash(text: string, bases: Base[], hash?: string): Promise<FileChange[] | undefined> {
  const patch = tryReadPatch(text);
  if (!patch) return undefined;
  let first: FileChange[] | undefined;
  for (const base of bases) {
    try {
      const { changes } = await fitToBase(patch, [base]);
      if (identityOfChanges(changes) === hash) return changes;
      first ??= changes;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  return first;
}
