import type { Answer } from '../evidence/distinction';
import type { EvidenceKind, Observed } from '../evidence/kind';
import type { RankedCandidate } from './ranking';

/** What reading and applying a candidate showed, before any evidence. */
export type Entry = Pick<
  RankedCandidate,
  'id' | 'hash' | 'status' | 'error' | 'errorLine' | 'checked' | 'recovered' | 'maker' | 'does' | 'notes' | 'files'
> & {
  /** Findings that were dismissed, and that the case's first format did not keep. */
  dismissed?: number;
};

/** What one kind of evidence observed, as it is stored. */
export interface Statement {
  kind: string;
  ofGroup: unknown;
  of: {
    /** Absent while the case has no candidate that this holds for. */
    id?: string;
    /** The patch, the base and whatever else it rests on. Absent for a kind that is gathered anew each time. */
    basis?: string;
    value: unknown;
  }[];
  isKept?: boolean;
}

/** All that a verdict is made from, apart from the user's own word. It is stored with the case. */
export interface Testimony {
  entries: Entry[];
  statements: Statement[];
  notes: string[];
}

export interface UsersWord {
  /** Fingerprints of findings. */
  dismissed: ReadonlySet<string>;
  /** Hashes of candidates. */
  rejected: ReadonlySet<string>;
  answers: readonly Answer[];
}

export const NO_WORD: UsersWord = { dismissed: new Set(), rejected: new Set(), answers: [] };

export function observedIn({ ofGroup, of, isKept }: Statement): Observed<unknown, unknown> {
  return { ofGroup, isKept, of: new Map(of.flatMap(({ id, value }) => (id === undefined ? [] : [[id, value]]))) };
}

/** The kinds that have something to say of these candidates. */
export function heardIn(
  { statements }: Testimony,
  kinds: readonly EvidenceKind[],
): [EvidenceKind, Observed<unknown, unknown>][] {
  return kinds.flatMap((kind) => {
    const statement = statements.find((one) => one.kind === kind.name);
    const observed = statement && observedIn(statement);
    return observed && (observed.of.size > 0 || !observed.isKept) ? [[kind, observed]] : [];
  });
}

/**
 * `own` was gathered from `start`, and so was `other`. Adds what only the other has gathered anew, of the kinds that
 * outlast a ranking. Undefined if there is none.
 */
export function withNewsOf(own: Testimony, start?: Testimony, other?: Testimony): Testimony | undefined {
  const ofKind = (kind: string, from?: Testimony): Statement | undefined =>
    from?.statements.find((one) => one.kind === kind);
  const seen = (one?: Statement): string => JSON.stringify([one?.ofGroup, one?.of.map(({ value }) => value)]);
  const news = (other?.statements ?? []).filter((one) => {
    const mine = ofKind(one.kind, own);
    const lasts = one.of.some(({ basis }) => basis !== undefined);
    return lasts && (!mine || mine.isKept) && seen(one) !== seen(ofKind(one.kind, start));
  });
  const rest = own.statements.filter(({ kind }) => !news.some((one) => one.kind === kind));
  return news.length > 0 ? { ...own, statements: [...rest, ...news] } : undefined;
}

export function basisOf(hash: string, base: string, restsOn: string): string {
  return `${hash} ${base} ${restsOn}`;
}
