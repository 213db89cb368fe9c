import type { FileSignals } from '../features';
import { KIND, wordTermsOf } from '../index/terms';
import type { Passage } from './passages';
import type { Reading } from './reading';
import type { Survey } from './survey';

const WINDOW_BYTES = 240;

type Detail = Pick<FileSignals, 'headings' | 'headingsInTitle' | 'window' | 'definesFirst' | 'definesRarest'>;

/** Where in a file the terms stand: in the names that it defines, or close together. */
export function detailOf(index: number, reading: Reading, passages: readonly Passage[], survey: Survey): Detail {
  const { query, weights, matches } = survey;
  const worth = (place: number, channel = weights.all): number =>
    (channel[place] ?? 0) * (matches.rarities[place] ?? 0);
  const inHeadings = new Set<number>();
  for (const { name } of passages) for (const word of wordTermsOf(name)) inHeadings.add(query.placeOf(word));
  const headingsBy = (channel: Float32Array): number =>
    [...inHeadings].reduce((sum, place) => sum + worth(place, channel), 0) / (1 + Math.log1p(passages.length));

  const counts = new Int32Array(query.terms.length);
  let [window, sum, first] = [0, 0, 0];
  const { places, offsets } = reading;
  for (let at = 0; at < places.length; at++) {
    const place = places[at] ?? 0;
    if ((counts[place] = (counts[place] ?? 0) + 1) === 1) sum += worth(place);
    for (; (offsets[first] ?? 0) < (offsets[at] ?? 0) - WINDOW_BYTES; first++) {
      const old = places[first] ?? 0;
      if ((counts[old] = (counts[old] ?? 0) - 1) === 0) sum -= worth(old);
    }
    window = Math.max(window, sum);
  }

  const defined = matches.placesIn(index).flatMap((place) => {
    const term = query.terms[place];
    const holders = matches.holders[place] ?? 0;
    return term?.kind === KIND.name && term.isCodeName ? { place, term, holders: Math.max(1, holders) } : [];
  });
  return {
    headings: headingsBy(weights.all),
    headingsInTitle: headingsBy(weights.title),
    window,
    definesFirst: Math.max(0, ...defined.map(({ term, holders }) => 1 / holders / (1 + term.offset / 200))),
    definesRarest: Math.max(0, ...defined.map(({ place, holders }) => (weights.names[place] ?? 0) / holders)),
  };
}
