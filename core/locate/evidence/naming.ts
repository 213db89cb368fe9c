import type { IndexedFile } from '../index/snapshot';
import { KIND, termOfName, wordTermsOf } from '../index/terms';
import type { Mention } from './mentions';
import { coverageOf } from './passages';
import type { Survey } from './survey';

const AUXILIARY =
  /(^|\/)(examples?|bench\w*|scripts?|tools?|demos?|samples?|docs?|website|fixtures?|test\w*|fuzz\w*)\//i;

type OwnSignal =
  | `${'path' | 'module' | 'folder' | 'line' | 'stem' | 'member'}Named`
  | `stem${'Words' | 'InTitle'}`
  | 'titleCoverage'
  | 'inTrace'
  | 'innermost'
  | 'nearInnermost'
  | 'size'
  | 'depth'
  | 'isFolderEntry'
  | 'isAuxiliary'
  | 'isDeclaration'
  | 'issueLength'
  | 'issueHasTrace'
  | 'issueProposesFix'
  | 'issueAsksForFeature';

/** What a file's path and size say, and how the issue names it. */
export function ownSignals(
  { facts, document }: IndexedFile,
  mention: Mention | undefined,
  survey: Survey,
  index: number,
): Record<OwnSignal, number> {
  const { query, matches, weights } = survey;
  const frames = mention?.frames.filter(({ number }) => number !== undefined) ?? [];
  const name =
    facts.path
      .replace(/(\.d)?\.\w+$/, '')
      .split('/')
      .at(facts.isFolderEntry ? -2 : -1) ?? '';
  const words = wordTermsOf(name);
  const places = matches.placesIn(index);
  const worth = (place: number): number =>
    query.terms[place]?.kind === KIND.word ? (weights.title[place] ?? 0) * (matches.rarities[place] ?? 0) : 0;
  const total = (list: Iterable<number>): number => [...list].reduce((sum, place) => sum + worth(place), 0);
  const defined = new Set(places.map((place) => query.terms[place]?.term));
  const definesBoth = (pair: string): boolean => pair.split('.').every((part) => defined.has(termOfName(part)));
  const stem = query.termFor(termOfName(name));
  return {
    pathNamed: mention?.path ?? 0,
    moduleNamed: mention?.module ?? 0,
    folderNamed: mention?.folder ?? 0,
    lineNamed: Math.max(0, ...(mention?.frames ?? []).map(({ number, certainty }) => (number ? 0 : certainty))),
    stemNamed: stem ? (stem.isCodeName ? 1 : 0.5) + Number(stem.title > 0) : 0,
    memberNamed: Math.log1p([...query.members].filter(definesBoth).length),
    stemWords: coverageOf(words, query),
    stemInTitle: coverageOf(words, query, true),
    titleCoverage: total(places) / (total(query.terms.keys()) || 1),
    inTrace: Math.log1p(frames.reduce((sum, { certainty }) => sum + certainty, 0)),
    innermost: Math.max(0, ...frames.map(({ depth, certainty }) => certainty / (1 + depth))),
    nearInnermost: Math.max(0, ...frames.map(({ depth, certainty }) => certainty / (1 + depth / 5))),
    size: Math.log1p(document[0] ?? 0),
    depth: Math.log1p(facts.segments.length),
    isFolderEntry: Number(facts.isFolderEntry),
    isAuxiliary: Number(AUXILIARY.test(facts.path)),
    isDeclaration: Number(/\.(d\.[cm]?ts|pyi)$/.test(facts.path)),
    issueLength: Math.log1p(query.terms.length),
    issueHasTrace: Number([...survey.mentions.values()].some((other) => other.frames.some(({ number }) => number))),
    issueProposesFix: Number(query.proposesFix),
    issueAsksForFeature: Number(query.asksForFeature),
  };
}
