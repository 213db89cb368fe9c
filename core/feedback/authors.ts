import type { ShownCandidate } from './decision';
import { testVerdict, type Round } from './rounds';
import type { SurvivalReader } from './survival';

/** How often something happened, with Wilson's 95% interval. */
export interface Rate {
  count: number;
  of: number;
  low: number;
  high: number;
}

/** How one agent or model has done in a repository. Each issue counts once, by the author's best attempt at it. */
export interface AuthorRecord {
  author: string;
  /** Of the issues where it had a candidate and the user took or rejected one. */
  chosen: Rate;
  /** Of those where its tests told something. */
  passed: Rate;
  /** Of its accepted patches that were committed. */
  survived: Rate;
  /** In US dollars, the mean of the attempts whose agent said. */
  cost?: number;
}

const Z = 1.96;
/** The share of a patch's lines that must be committed, and then still be there. */
const MOSTLY = 0.8;

export function authorOf({ model, maker }: ShownCandidate): string | undefined {
  return model ?? maker;
}

export function rateOf(outcomes: readonly boolean[]): Rate {
  const [count, of] = [outcomes.filter(Boolean).length, outcomes.length];
  if (of === 0) return { count, of, low: 0, high: 1 };
  const spread = Z * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4);
  const bound = (side: number): number =>
    Math.min(1, Math.max(0, (count + Z ** 2 / 2 + side * spread) / (of + Z ** 2)));
  return { count, of, low: bound(-1), high: bound(1) };
}

/** Those that are surest to be chosen first. Identical candidates share their fate, so each of their authors counts. */
export async function authorRecords(rounds: readonly Round[], survival?: SurvivalReader): Promise<AuthorRecord[]> {
  const tallies = new Map<string, Record<'chosen' | 'passed' | 'survived', boolean[]> & { costs: number[] }>();
  for (const { decisions, contenders } of rounds) {
    const shown = new Map(
      decisions.flatMap((one) => one.shown?.candidates ?? []).map((one) => [`${one.id} ${one.hash ?? ''}`, one]),
    );
    const isDecided = contenders.some(({ outcome }) => outcome !== 'undecided');
    for (const author of new Set([...shown.values()].flatMap((one) => authorOf(one) ?? []))) {
      const attempts = [...shown.values()].filter((one) => authorOf(one) === author);
      const own = contenders.filter(({ candidate }) => attempts.some(({ hash }) => hash === candidate.hash));
      const tally = tallies.get(author) ?? { chosen: [], passed: [], survived: [], costs: [] };
      tallies.set(author, tally);
      tally.costs.push(...attempts.flatMap(({ cost }) => cost ?? []));
      const taken = own.find(({ outcome }) => outcome === 'accepted');
      if (isDecided) tally.chosen.push(taken !== undefined);
      const tested = own.filter(
        ({ candidate: { tests } }) => tests && !tests.checksOnly && tests.outcome !== 'not-run',
      );
      if (tested.length > 0) tally.passed.push(tested.some(({ candidate }) => testVerdict(candidate) !== false));
      const fate = taken?.decision && (await survival?.of(taken.decision, taken.candidate.edit));
      if (fate && fate.committed >= MOSTLY) tally.survived.push(fate.present >= MOSTLY);
    }
  }
  return [...tallies]
    .map(([author, { chosen, passed, survived, costs }]) => ({
      author,
      chosen: rateOf(chosen),
      passed: rateOf(passed),
      survived: rateOf(survived),
      cost: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) / costs.length : undefined,
    }))
    .sort((first, second) => second.chosen.low - first.chosen.low || first.author.localeCompare(second.author));
}
