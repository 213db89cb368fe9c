import { sha256 } from '../support/hash';
import type { Control } from '../support/progress';
import { decodeExactly, encodeExactly } from '../support/text';
import { capturedIn, type CaseRecord, type StoredRevision } from '../case/case-record';
import { SourceGone, type Loaded } from '../sources/source';
import type { Assessed, RankRequest, Workspace } from './workspace';

const OUTDATED = 'Its source has changed since you edited it, so your edits were left behind.';
const GONE = 'Its source is gone, so this is the patch as it was last ranked.';

/**
 * Ranks with each revised patch in place of its source's, and with the last ranked one where the source is gone.
 * `standing` are the revisions that still hold.
 */
export async function assessRevised(
  workspace: Workspace,
  request: RankRequest,
  record: CaseRecord,
  control: Control,
): Promise<Assessed & { standing: StoredRevision[] }> {
  const { revisions = [] } = record;
  const outdated = new Set<StoredRevision>();
  const revised = async (candidate: Loaded): Promise<Loaded> => {
    const last = capturedIn(record).find(({ id }) => id === candidate.source.id);
    if (candidate.patch instanceof SourceGone && last && workspace.store) {
      const { blob, baseCommit, baseRepository } = last;
      const patch = decodeExactly(await workspace.store.getBlob(blob));
      return { ...candidate, patch, baseCommit, baseRepository, notes: [GONE] };
    }
    const revision = revisions.find(({ id }) => id === candidate.source.id);
    // A source that cannot be read just now may come back as it was.
    if (!revision || typeof candidate.patch !== 'string' || !workspace.store) return candidate;
    if (sha256(encodeExactly(candidate.patch)) === revision.original)
      return { ...candidate, patch: decodeExactly(await workspace.store.getBlob(revision.blob)) };
    outdated.add(revision);
    return { ...candidate, notes: [...candidate.notes, OUTDATED] };
  };
  // A source given as text would lose the commit that it starts from, so the patch is swapped once it is loaded.
  const assessed = await workspace.assess({ ...request, amend: revised }, control);
  return { ...assessed, standing: revisions.filter((revision) => !outdated.has(revision)) };
}
