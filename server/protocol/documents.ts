import { URI } from 'vscode-uri';
import type { CaseView, RankedCandidate } from '../../core';
import { distinctIn } from './evidence';

export const SCHEME = 'patchjury';

/** A document of a candidate: one of its files before or after it, or its patch where there are no files. */
export interface CandidateAddress {
  id: string;
  side: 'before' | 'after' | 'patch';
  path: string;
}

export function candidateUri({ id, side, path }: CandidateAddress): string {
  return URI.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify({ id, side }) }).toString();
}

export function patchUri(id: string): string {
  return candidateUri({ id, side: 'patch', path: `${id.replace(/^.*[\\/]|\.(patch|diff)$/g, '')}.diff` });
}

export function addressOf({ path, query }: { path: string; query: string }): CandidateAddress | undefined {
  try {
    const { id, side } = JSON.parse(query) as CandidateAddress;
    return typeof id === 'string' ? { id, side, path: path.slice(1) } : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a candidate was laid over files. If not, only its patch can be shown. */
export function hasFiles({ checked, status }: RankedCandidate): boolean {
  return checked && (status === 'ranked' || status === 'breaks-syntax');
}

/** The ranked candidates, with only the first of each set of identical ones. */
export function distinctCandidates({ ranking }: CaseView): RankedCandidate[] {
  return ranking ? distinctIn(ranking) : [];
}

/** Any file of the repository, as a candidate leaves it. Lines of a deleted file are counted before the patch. */
export function fileUri({ id, files }: RankedCandidate, path: string): string {
  const isDeleted = files.some((file) => file.path === path && file.change === 'delete');
  return candidateUri({ id, side: isDeleted ? 'before' : 'after', path });
}
