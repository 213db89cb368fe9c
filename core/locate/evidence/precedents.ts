import type { Commit } from '../index/history';
import type { Query } from '../issue/query';
import type { Weights } from './channels';
import { Matches, topOf } from './matches';
import type { Past } from './past';

const SIMILAR_COMMITS = 60;

/** Scores for each file, from the commits whose messages read most like the issue. */
export interface Precedents {
  similar: Float32Array;
  similarByTitle: Float32Array;
  mostSimilar: Float32Array;
  /** From all commits: how much of the use of each of the terms went with a change to the file. */
  associated: Float32Array;
  associatedByTitle: Float32Array;
  associatedByNames: Float32Array;
  /** From the commits that the issue refers to. */
  cited: Float32Array;
  /** By age, from 0 to 1. */
  likeness: (age: number) => number;
  /** The commit behind `mostSimilar`. */
  witnesses: Map<number, Commit>;
}

export function precedentsOf(past: Past, { terms, citations }: Query, weights: Weights): Precedents {
  const { commits, changed } = past;
  const matches = new Matches(
    terms.map(({ term }) => term),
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
  const all = [...commits.keys()];
  const associatedBy = (channel: Float32Array): Float32Array => {
    const portions = matches.portions(channel);
    return past.spread(all, (age) => portions[age] ?? 0);
  };
  const isCited = ({ id, subject }: Commit): boolean =>
    citations.some(
      (one) => id.startsWith(one) || (subject.includes(one) && subject.split(/(?=#)|[^#\d]/).includes(one)),
    );
  return {
    similar: past.spread(top, likeness),
    similarByTitle,
    mostSimilar,
    associated: associatedBy(weights.all),
    associatedByTitle: associatedBy(weights.title),
    associatedByNames: associatedBy(weights.compounds),
    cited: past.spread(citations.length > 0 ? all : [], (age) => Number(!!commits[age] && isCited(commits[age]))),
    likeness,
    witnesses,
  };
}
