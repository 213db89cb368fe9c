import type { Commit } from '../index/history';
import type { Query } from '../issue/query';
import type { Weights } from './channels';
import { Matches, topOf } from './matches';

const SIMILAR_COMMITS = 60;
const HALF_LIVES = { short: 60, long: 800 };
const FIX = /\b(fix|bug|crash|regression)/i;

/** What the commits before the base say about each file. */
export class Past {
  readonly churn: Float32Array;
  readonly recentChurn: Float32Array;
  readonly fixes: Float32Array;
  /** From the commits whose messages read most like the issue. */
  readonly similar: Float32Array;
  readonly similarByTitle: Float32Array;
  readonly mostSimilar: Float32Array;
  /** For each file, the commit behind `mostSimilar`. */
  readonly witnesses = new Map<number, Commit>();
  private readonly changed: number[][];

  constructor(
    commits: readonly Commit[],
    query: Query,
    weights: Weights,
    private readonly indexOf: ReadonlyMap<string, number>,
  ) {
    this.changed = commits.map(({ paths }) => {
      const files: number[] = [];
      for (const path of paths) files.push(indexOf.get(path) ?? -1);
      return files;
    });
    const all = [...commits.keys()];
    this.churn = this.spread(all, (age) => 0.5 ** (age / HALF_LIVES.long));
    this.recentChurn = this.spread(all.slice(0, 8 * HALF_LIVES.short), (age) => 0.5 ** (age / HALF_LIVES.short));
    this.fixes = this.spread(all, (age) => Number(FIX.test(commits[age]?.subject ?? '')));

    const matches = new Matches(
      query.terms.map(({ term }) => term),
      commits.map(({ document }) => document),
    );
    const likest = (scores: Float32Array): [number[], (age: number) => number] => {
      const top = topOf(scores, SIMILAR_COMMITS, (age) => this.changed[age]?.some((file) => file >= 0) ?? false);
      return [top, (age) => ((scores[age] ?? 0) / (scores[top[0] ?? 0] ?? 1)) ** 3];
    };
    const [top, likeness] = likest(matches.bm25(weights.all));
    this.similar = this.spread(top, likeness);
    this.similarByTitle = this.spread(...likest(matches.bm25(weights.title)));
    this.mostSimilar = new Float32Array(indexOf.size);
    for (const age of top.toReversed()) {
      const commit = commits[age];
      for (const file of this.changed[age] ?? []) {
        if (file < 0 || !commit) continue;
        this.mostSimilar[file] = likeness(age);
        this.witnesses.set(file, commit);
      }
    }
  }

  /** For each file, the share of the seeds' commits that changed it too, and the seed that it follows most. */
  changedWith(seeds: ReadonlyMap<number, number>): [Float32Array, Map<number, number>] {
    const scores = new Float32Array(this.indexOf.size);
    const leaders = new Map<number, number>();
    const strongest = new Float32Array(scores.length);
    for (const [seed, weight] of seeds) {
      const commits = this.changed.filter((files) => files.includes(seed));
      const shares = new Map<number, number>();
      for (const file of commits.flat()) shares.set(file, (shares.get(file) ?? 0) + weight / (commits.length + 2));
      for (const [file, share] of shares) {
        if (file < 0 || file === seed) continue;
        scores[file] = (scores[file] ?? 0) + share;
        if (share <= (strongest[file] ?? 0)) continue;
        strongest[file] = share;
        leaders.set(file, seed);
      }
    }
    return [scores, leaders];
  }

  /** Shares each commit's weight among its files. */
  private spread(ages: readonly number[], weigh: (age: number) => number): Float32Array {
    const scores = new Float32Array(this.indexOf.size);
    for (const age of ages) {
      const files = this.changed[age] ?? [];
      const share = weigh(age) / Math.sqrt(files.length);
      for (const file of files) if (file >= 0) scores[file] = (scores[file] ?? 0) + share;
    }
    return scores;
  }
}
