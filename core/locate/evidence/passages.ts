import type { Document } from '../index/document';
import { headingsOf, type Heading } from '../index/headings';
import type { IndexedFile } from '../index/snapshot';
import { termOfName, wordTermsOf } from '../index/terms';
import type { Query } from '../issue/query';
import type { Reader, Reading, SpanScore } from './reading';

const LONGEST_PASSAGE = 3000;
const NAMED_PASSAGES = 8;

const knownHeadings = new WeakMap<Document, Heading[]>();

/** From one definition to the next: a function, near enough, without parsing. */
export interface Passage extends SpanScore {
  name: string;
  start: number;
  end: number;
}

/** Best first. */
export function passagesOf(reader: Reader, reading: Reading, file: IndexedFile): Passage[] {
  const headings = knownHeadings.get(file.document) ?? [{ name: '', offset: 0 }, ...headingsOf(reading.bytes)];
  knownHeadings.set(file.document, headings);
  const passages: Passage[] = [];
  headings.forEach(({ name, offset }, index) => {
    const last = headings[index + 1]?.offset ?? reading.bytes.length;
    for (let start = offset; start < last; start += LONGEST_PASSAGE) {
      const end = Math.min(last, start + LONGEST_PASSAGE);
      passages.push(Object.assign(reader.score(reading, start, end), { name, start, end }));
    }
  });
  return passages.sort((first, second) => second.all - first.all);
}

/** The share of some words that the issue has. Having all of several counts for more than having the only one. */
export function coverageOf(words: readonly number[], query: Query, inTitle = false): number {
  const held = words.filter((word) => {
    const term = query.termFor(word);
    return term && (!inTitle || term.title > 0);
  });
  return held.length / (words.length + 0.5);
}

/** Evidence from the names of a file's best passages. */
export function namedPassages(
  passages: readonly Passage[],
  query: Query,
): Record<'namedPassage' | 'passageName' | 'passageNameInTitle', number> {
  const named = passages.slice(0, NAMED_PASSAGES).filter(({ name }) => name);
  const isNamed = ({ name }: Passage): boolean => query.termFor(termOfName(name))?.isCodeName ?? false;
  return {
    namedPassage: Math.max(0, ...named.filter(isNamed).map(({ all }) => all)),
    passageName: Math.max(0, ...named.map(({ name, all }) => all * coverageOf(wordTermsOf(name), query))),
    passageNameInTitle: Math.max(0, ...named.map(({ name }) => coverageOf(wordTermsOf(name), query, true))),
  };
}
