import type { Traces } from '../execution';
import type { View } from '../index/code-index';
import type { PathFacts } from '../index/paths';
import type { IndexedFile } from '../index/snapshot';
import type { Query } from '../issue/query';
import { weightsOf, type Weights } from './channels';
import { Matches, topOf } from './matches';
import { mentionsOf, PathFinder, type Mention } from './mentions';
import { Past } from './past';
import { precedentsOf, type Precedents } from './precedents';

/** A first, rough order. It only picks the files that are read closely, and the model does the ranking. */
const ROUGH = {
  all: 1,
  allUnscaled: 0.5,
  title: 0.7,
  compounds: 0.3,
  pairs: 0.4,
  triples: 0.3,
  defines: 0.5,
  definesInTitle: 0.3,
  pathWords: 0.4,
  pathInTitle: 0.4,
  similar: 0.6,
  similarByTitle: 0.3,
  churn: 0.3,
  named: 1,
};

/** Above zero, so that a short list of matches is filled up with other files. */
const ALWAYS_LISTED = 1e-6;

/** What the index alone says about every file. */
export class Survey {
  readonly files: IndexedFile[];
  readonly weights: Weights;
  readonly matches: Matches;
  readonly finder: PathFinder;
  readonly mentions: Map<number, Mention>;
  readonly past: Past;
  readonly precedents: Precedents;
  readonly scores;
  readonly rough: Float32Array;
  /** In a folder with no code, every file counts as code. */
  readonly isCode: (index: number) => boolean;

  constructor(
    readonly view: View,
    readonly query: Query,
    readonly traces: Traces,
  ) {
    const files = (this.files = view.files);
    const hasCode = files.some(({ facts }) => facts.kind === 'code');
    const isCode = (this.isCode = (index) => !hasCode || files[index]?.facts.kind === 'code');
    const weights = (this.weights = weightsOf(query));
    const terms = query.terms.map(({ term }) => term);
    const documents = files.map(({ document }) => document);
    const matches = (this.matches = new Matches(terms, documents, isCode));
    const pathDocuments = files.map(({ facts }) => facts.document);
    const paths = new Matches(terms, pathDocuments, isCode);
    const { finder, past } = layoutOf(view);
    [this.finder, this.past] = [finder, past];
    this.mentions = mentionsOf(query, finder);
    const precedents = (this.precedents = precedentsOf(past, query, weights));

    const named = new Float32Array(files.length);
    for (const [index, { path, module, folder, frames }] of this.mentions) {
      named[index] = Math.max(path, module, folder / 2, ...frames.map(({ certainty }) => certainty));
    }
    this.scores = {
      all: matches.bm25(weights.all),
      allUnscaled: matches.bm25(weights.all, 0.25),
      title: matches.bm25(weights.title),
      prose: matches.bm25(weights.prose, 0.9),
      code: matches.bm25(weights.code),
      compounds: matches.bm25(weights.compounds, 0.5),
      pairs: matches.bm25(weights.pairs, 0.5),
      triples: matches.shared(weights.triples),
      defines: matches.shared(weights.names),
      definesInTitle: matches.shared(weights.titleNames),
      definesInProse: matches.shared(weights.proseNames),
      definesWord: matches.shared(weights.plainNames),
      pathWords: paths.bm25(weights.all),
      pathInTitle: paths.bm25(weights.title),
      pathPairs: paths.bm25(weights.pairs),
      similar: precedents.similar,
      similarByTitle: precedents.similarByTitle,
      churn: past.churn,
      recentChurn: past.recentChurn,
      fixes: past.fixes,
      named,
      associated: precedents.associated,
      associatedByTitle: precedents.associatedByTitle,
      associatedByNames: precedents.associatedByNames,
      cited: precedents.cited,
      latestChurn: past.latestChurn,
      spread: past.company,
    };

    const rough = (this.rough = new Float32Array(files.length).fill(ALWAYS_LISTED));
    for (const [name, weight] of Object.entries(ROUGH)) {
      const scores = this.scores[name as keyof typeof ROUGH];
      const [leader = -1] = [...topOf(scores, 1, isCode), ...topOf(scores, 1)];
      const best = name === 'named' ? 1 : (scores[leader] ?? Infinity);
      scores.forEach((score, index) => (rough[index] = (rough[index] ?? 0) + weight * Math.min(1.5, score / best)));
    }
  }

  /** History alone would name the busiest files for any issue at all. */
  get matchesAnything(): boolean {
    const { all, pathWords, named, defines } = this.scores;
    const matches = [all, pathWords, named, defines].some((scores) => scores.some((score) => score > 0));
    return matches || this.files.some(({ facts }) => this.traces.of(facts.path).weight > 0);
  }
}

let latest: { paths: PathFacts[]; finder: PathFinder; past: Past } | undefined;

/** What depends only on the paths and the commits, which seldom change between two questions. */
function layoutOf({ files, commits }: View): { finder: PathFinder; past: Past } {
  const paths = files.map(({ facts }) => facts);
  const isSame = latest?.paths.length === paths.length && latest.paths.every((facts, index) => facts === paths[index]);
  if (!isSame || latest?.past.commits !== commits)
    latest = { paths, finder: new PathFinder(paths), past: new Past(commits, paths) };
  return latest;
}
