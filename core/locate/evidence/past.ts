import type { Commit } from '../index/history';
import type { PathFacts } from '../index/paths';

const HALF_LIVES = { shortest: 8, short: 60, long: 800 };
const FIX = /\b(fix|bug|crash|regression)/i;

/** What the commits before the base say about each file, whatever the issue. A commit is known by its age. */
export class Past {
  readonly churn: Float32Array;
  readonly recentChurn: Float32Array;
  readonly latestChurn: Float32Array;
  /** How many other files a change to it usually takes along. */
  readonly company: Float32Array;
  readonly fixes: Float32Array;
  readonly fileCount: number;
  /** Each commit's files, with -1 for one that is gone. */
  readonly changed: number[][];
  /** By file, the commits that changed it. */
  private readonly ages = new Map<number, number[]>();

  constructor(
    readonly commits: readonly Commit[],
    files: readonly PathFacts[],
  ) {
    const indexOf = new Map(files.map(({ path }, index) => [path, index]));
    this.fileCount = files.length;
    this.changed = commits.map(({ paths }) => paths.map((path) => indexOf.get(path) ?? -1));
    const all = [...commits.keys()];
    this.churn = this.spread(all, (age) => 0.5 ** (age / HALF_LIVES.long));
    this.recentChurn = this.spread(all.slice(0, 8 * HALF_LIVES.short), (age) => 0.5 ** (age / HALF_LIVES.short));
    this.latestChurn = this.spread(all.slice(0, 80), (age) => 0.5 ** (age / HALF_LIVES.shortest));
    this.changed.forEach((changed, age) => {
      for (const file of changed) if (!this.ages.get(file)?.push(age)) this.ages.set(file, [age]);
    });
    const codeIn = this.changed.map((changed) => changed.filter((file) => files[file]?.kind === 'code').length);
    this.company = Float32Array.from(files, (_, file) => {
      const ages = this.commitsOf(file);
      return ages.reduce((sum, age) => sum + 1 - 1 / (codeIn[age] || 1), 0) / (ages.length + 1);
    });
    this.fixes = this.spread(all, (age) => Number(FIX.test(commits[age]?.subject ?? '')));
  }

  commitsOf(file: number): readonly number[] {
    return this.ages.get(file) ?? [];
  }

  /** For each file, the share of its own commits that changed a seed too. */
  following(seeds: ReadonlyMap<number, number>): Float32Array {
    const scores = new Float32Array(this.fileCount);
    for (const [seed, weight] of seeds) {
      for (const file of this.commitsOf(seed).flatMap((age) => this.changed[age] ?? [])) {
        if (file >= 0 && file !== seed) scores[file] = (scores[file] ?? 0) + weight / (this.commitsOf(file).length + 3);
      }
    }
    return scores;
  }

  /** For each file, the share of the seeds' commits that changed it too, and the seed that it follows most. */
  changedWith(seeds: ReadonlyMap<number, number>): [Float32Array, Map<number, number>] {
    const scores = new Float32Array(this.fileCount);
    const leaders = new Map<number, number>();
    const strongest = new Float32Array(scores.length);
    for (const [seed, weight] of seeds) {
      const commits = this.commitsOf(seed).map((age) => this.changed[age] ?? []);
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
  spread(ages: readonly number[], weigh: (age: number) => number): Float32Array {
    const scores = new Float32Array(this.fileCount);
    for (const age of ages) {
      const files = this.changed[age] ?? [];
      const share = weigh(age) / Math.sqrt(files.length);
      for (const file of files) if (file >= 0) scores[file] = (scores[file] ?? 0) + share;
    }
    return scores;
  }
}
