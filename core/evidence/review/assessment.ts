import type { Criterion, Finding } from './finding';

/** How good a patch is, apart from whether it is right. */
export interface Quality {
  /** Each from 1 to 5. A criterion that was not examined has none. */
  scores: Partial<Record<Criterion, number>>;
  /** Their weighted mean, in which what was not examined costs nothing. */
  score: number;
  /** 1 is best. */
  tier: 1 | 2 | 3;
}

export interface Reference {
  file: string;
  line: number;
  /** The definition through which it reaches the symbol, if not directly. */
  via?: string;
}

/** One definition that a patch changes, and what depends on it. */
export interface SymbolImpact {
  /** Such as `Cart.total`. */
  symbol: string;
  file: string;
  line: number;
  change: 'added' | 'removed' | 'modified';
  /** The first few of each. Absent where the repository was not searched, which is not the same as none. */
  callers?: Reference[];
  callerCount?: number;
  tests?: Reference[];
  testCount?: number;
}

export interface Assessment {
  /** Gravest first, without the dismissed ones. */
  findings: Finding[];
  dismissed: number;
  /** Absent for a patch that does not parse. */
  quality?: Quality;
  impact: SymbolImpact[];
}
