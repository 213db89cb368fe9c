import type { Difference, Distinction, Proposal } from '../evidence/distinction';
import type { EvidenceKind } from '../evidence/kind';
import { KINDS } from '../evidence/kinds';
import type { GroupReports } from '../evidence/reports';
import type { Section } from '../evidence/section';
import { headlineOf } from './headline';
import { inOrder } from './order';
import { answeredQuestions, openQuestions, weightOfAnswers, weightOfProposals } from './questions';
import type { RankedCandidate, Ranking } from './ranking';
import { heardIn, type Testimony, type UsersWord } from './testimony';

export function distinctionsIn(testimony: Testimony): Distinction[] {
  return heardIn(testimony, KINDS).flatMap(([kind, observed]) => kind.distinctions?.(observed) ?? []);
}

function proposalsIn(testimony: Testimony): Proposal[] {
  return heardIn(testimony, KINDS).flatMap(([kind, observed]) => kind.proposals?.(observed) ?? []);
}

export function differencesIn(testimony: Testimony, word: UsersWord): Difference[] {
  const distinctions = distinctionsIn(testimony);
  return openQuestions(distinctions, candidatesIn(testimony, word), word.answers).map((question) => {
    const { id, code, given = [], baseShown: base, options } = question;
    return { key: distinctions.find((one) => one.id === id)?.key ?? '', code, given, base, options };
  });
}

export function candidatesIn(testimony: Testimony, word: UsersWord): RankedCandidate[] {
  const heard = heardIn(testimony, KINDS);
  const proposals = proposalsIn(testimony);
  const distinctions = word.answers.length + proposals.length > 0 ? distinctionsIn(testimony) : [];
  const weighed = testimony.entries.map((entry) => ({
    entry,
    weights: [
      ...heard.map(([kind, observed]) => kind.weigh(observed.of.get(entry.id), observed)),
      weightOfAnswers(entry.id, distinctions, word.answers),
      weightOfProposals(entry.id, distinctions, proposals, word.answers),
    ],
  }));
  return inOrder(weighed, word);
}

/** The verdict. It is a pure function, so a rejection or a dismissal needs nothing to be read or run again. */
export function decide(testimony: Testimony, word: UsersWord, { isBare = false } = {}): Ranking {
  const heard = heardIn(testimony, KINDS);
  const candidates = candidatesIn(testimony, word);
  const reports = heard.map(([kind, observed]) => kind.report?.(observed, candidates) ?? {});
  const distinctions = distinctionsIn(testimony);
  const asking = heard.some(([kind]) => kind.distinctions !== undefined) && {
    questions: openQuestions(distinctions, candidates, word.answers, proposalsIn(testimony)),
    answered: answeredQuestions(distinctions, candidates, word.answers),
  };
  const shown = {
    candidates,
    ...(Object.assign({}, ...reports) as GroupReports),
    ...asking,
    ...headlineOf(candidates),
    notes: [...reports.flatMap(({ notes = [] }) => notes), ...testimony.notes],
  };
  const describe = (kind: EvidenceKind): Section | undefined => {
    const observed = heard.find(([one]) => one === kind)?.[1];
    return observed ? kind.describe(shown, observed) : kind.describeMissing?.(shown);
  };
  const sections = isBare ? [] : KINDS.flatMap((kind) => describe(kind) ?? []);
  return { ...shown, evidence: sections.sort((a, b) => Number(b.leads ?? false) - Number(a.leads ?? false)) };
}
