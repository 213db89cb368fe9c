import type { SyntaxReader } from '../../core/repo/syntax';
import type { Checks } from './checks';
import type { Proposal } from './proposal';

export const SOURCES = ['history', 'mutation', 'model'] as const;
export type SourceName = (typeof SOURCES)[number];

/** What every source of tasks works with. */
export interface Workshop {
  checks: Checks;
  syntax: SyntaxReader;
  test: string;
  setup?: string;
  seed: number;
}

/** A commit to mine, or a function to break. Following it runs tests or a model, and may give nothing. */
export type Lead = () => Promise<Proposal[]>;

/** The first of each list, then the second of each, and so on. */
export function inTurns<T>(lists: readonly (readonly T[])[]): T[] {
  const length = Math.max(0, ...lists.map((list) => list.length));
  return Array.from({ length }, (_, index) => lists.flatMap((list) => list.slice(index, index + 1))).flat();
}
