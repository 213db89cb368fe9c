import type { EvidenceKind } from '../evidence/kind';
import { KINDS } from '../evidence/kinds';
import type { GroupReports } from '../evidence/reports';
import type { Section } from '../evidence/section';
import { headlineOf } from './headline';
import { inOrder } from './order';
import type { RankedCandidate, Ranking } from './ranking';
import { heardIn, type Testimony, type UsersWord } from './testimony';

export function candidatesIn(testimony: Testimony, word: UsersWord): RankedCandidate[] {
  const heard = heardIn(testimony, KINDS);
  const weighed = testimony.entries.map((entry) => ({
    entry,
    weights: heard.map(([kind, observed]) => kind.weigh(observed.of.get(entry.id), observed)),
  }));
  return inOrder(weighed, word);
}

/** The verdict. It is a pure function, so a rejection or a dismissal needs nothing to be read or run again. */
export function decide(testimony: Testimony, word: UsersWord, { isBare = false } = {}): Ranking {
  const heard = heardIn(testimony, KINDS);
  const candidates = candidatesIn(testimony, word);
  const reports = heard.map(([kind, observed]) => kind.report?.(observed, candidates) ?? {});
  const shown = {
    candidates,
    ...(Object.assign({}, ...reports) as GroupReports),
    ...headlineOf(candidates),
    notes: [...reports.flatMap(({ notes = [] }) => notes), ...testimony.notes],
  };
  const describe = (kind: EvidenceKind): Section | undefined => {
    const observed = heard.find(([one]) => one === kind)?.[1];
    return observed ? kind.describe(shown, observed) : kind.describeMissing?.(shown);
  };
  return { ...shown, evidence: isBare ? [] : KINDS.flatMap((kind) => describe(kind) ?? []) };
}
