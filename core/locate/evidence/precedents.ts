import type { Commit } from '../index/history';
import type { Weights } from './channels';
import { Matches, topOf } from './matches';
import type { Past } from './past';

const SIMILAR_COMMITS = 60;

/** Scores for each file, from the commits whose messages read most like the issue. */
export interface Precedents {
  similar: Float32Array;
  similarByTitle: Float32Array;
  mostSimilar: Float32Array;
  /** The commit behind `mostSimilar`. */
  witnesses: Map<number, Commit>;
}

export function precedentsOf(past: Past, terms: readonly number[], weights: Weights): Precedents {
  const { commits, changed } = past;
  const matches = new Matches(
    terms,
    commits.map(({ document }) => document),
  );
  const likest = (scores: Float32Array): [number[], (age: number) => number] => {
    const top = topOf(scores, SIMILAR_COMMITS, (age) => changed[age]?.some((file) => file >= 0) ?? false);
    return [top, (age) => ((scores[age] ?? 0) / (scores[top[0] ?? 0] ?? 1)) ** 3];
  };
  const [top, likeness] = likest(matches.bm25(weights.all));
  const mostSimilar = new Float32Array(past.fileCount);
  const witnesses = new Map<number, Commit>();
  for (const age of top.toReversed()) {
    const commit = commits[age];
    for (const file of changed[age] ?? []) {
      if (file < 0 || !commit) continue;
      mostSimilar[file] = likeness(age);
      witnesses.set(file, commit);
    }
  }
  const similarByTitle = past.spread(...likest(matches.bm25(weights.title)));
  return { similar: past.spread(top, likeness), similarByTitle, mostSimilar, witnesses };
}
