import { KIND } from '../index/terms';
import type { Query, QueryTerm } from '../issue/query';

const damped = (count: number): number => (count * 4) / (count + 3);
const emphasis = ({ title, prose, code, trace }: QueryTerm): number =>
  damped(3 * title + prose + 0.6 * code + 0.3 * trace);
const isWord = ({ kind }: QueryTerm): boolean => kind === KIND.word || kind === KIND.compound;
const isName = ({ kind }: QueryTerm): boolean => kind === KIND.name;

/** Ways to weigh an issue's terms. Each gives a score of its own, and the model learns what each is worth. */
const CHANNELS = {
  plain: (term) => Number(isWord(term)) * damped(term.title + term.prose + term.code + term.trace),
  all: (term) => Number(isWord(term)) * emphasis(term),
  title: (term) => Number((isWord(term) || term.kind === KIND.pair) && term.title > 0),
  prose: (term) => Number(isWord(term)) * damped(term.title + term.prose),
  code: (term) => Number(isWord(term)) * damped(term.code + 0.3 * term.trace),
  compounds: (term) => Number(term.kind === KIND.compound) * emphasis(term),
  pairs: (term) => Number(term.kind === KIND.pair) * emphasis(term),
  triples: (term) => Number(term.kind === KIND.triple) * (term.title + term.prose + term.code > 0 ? 1 : 0.3),
  names: (term) => Number(isName(term) && term.isCodeName) * emphasis(term),
  titleNames: (term) => Number(isName(term) && term.title > 0) * (term.isCodeName ? 1 : 0.4),
  proseNames: (term) => Number(isName(term) && term.isCodeName) * damped(term.title + term.prose),
  plainNames: (term) => Number(isName(term) && !term.isCodeName) * emphasis(term),
} satisfies Record<string, (term: QueryTerm) => number>;

export type Weights = Record<keyof typeof CHANNELS, Float32Array>;

export function weightsOf({ terms }: Query): Weights {
  const entries = Object.entries(CHANNELS).map(([name, weigh]) => [name, Float32Array.from(terms, weigh)]);
  return Object.fromEntries(entries) as Weights;
}
