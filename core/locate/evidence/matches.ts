import { COUNTS, type Document } from '../index/document';
import { LOW_BITS } from '../index/terms';

const SATURATION = 1.2;

/** Finds a term's place in a list. A bit map turns nearly all other terms away before the map is asked. */
export class TermLookup {
  private readonly mayHold = new Uint8Array(2 ** 17);
  private readonly places = new Map<number, number>();

  constructor(terms: readonly number[]) {
    terms.forEach((term, place) => {
      this.mayHold[term >>> 15] = 1;
      this.places.set(term >> 5, place);
    });
  }

  placeOf(term: number): number | undefined {
    return this.mayHold[term >>> 15] ? this.places.get(term >> 5) : undefined;
  }
}

export function saturated(count: number, relativeLength: number, lengthMatters = 0.75): number {
  return (count * (SATURATION + 1)) / (count + SATURATION * (1 - lengthMatters + lengthMatters * relativeLength));
}

export function rarity(holders: number, total: number): number {
  return Math.log(1 + (Math.max(0, total - holders) + 0.5) / (holders + 0.5));
}

/** Which documents hold which of some terms. Reading every document is fast enough, and needs no inverted index. */
export class Matches {
  /** For each term, how many of the counted documents hold it. */
  readonly holders: Int32Array;
  readonly rarities: Float32Array;
  private readonly ends: Int32Array;
  /** A term's place above the low bits, and its count in them. */
  private readonly hits: number[] = [];
  private readonly meanLength: number;

  constructor(
    terms: readonly number[],
    private readonly documents: readonly Document[],
    isCounted: (index: number) => boolean = () => true,
  ) {
    const lookup = new TermLookup(terms);
    const holders = (this.holders = new Int32Array(terms.length));
    this.ends = new Int32Array(documents.length + 1);
    let [counted, totalLength] = [0, 0];
    documents.forEach((document, index) => {
      const counts = Number(isCounted(index));
      for (let at = 1; at < document.length; at++) {
        const entry = document[at] ?? 0;
        const place = lookup.placeOf(entry);
        if (place === undefined) continue;
        this.hits.push((place << 5) | (entry & LOW_BITS));
        holders[place] = (holders[place] ?? 0) + counts;
      }
      this.ends[index + 1] = this.hits.length;
      counted += counts;
      totalLength += counts * (document[0] ?? 0);
    });
    this.meanLength = totalLength / counted || 1;
    this.rarities = Float32Array.from(holders, (count) => rarity(count, counted));
  }

  placesIn(index: number): number[] {
    return this.hits.slice(this.ends[index], this.ends[index + 1]).map((hit) => hit >> 5);
  }

  bm25(weights: Float32Array, lengthMatters?: number): Float32Array {
    const { hits, ends, meanLength } = this;
    const worth = weights.map((weight, place) => weight * (this.rarities[place] ?? 0));
    const scores = new Float32Array(this.documents.length);
    for (let index = 0; index < scores.length; index++) {
      const length = (this.documents[index]?.[0] ?? 0) / meanLength;
      let score = 0;
      for (let at = ends[index] ?? 0, end = ends[index + 1] ?? 0; at < end; at++) {
        const hit = hits[at] ?? 0;
        const value = worth[hit >> 5] ?? 0;
        if (value !== 0) score += value * saturated(COUNTS[hit & LOW_BITS] ?? 0, length, lengthMatters);
      }
      scores[index] = score;
    }
    return scores;
  }

  /** Each document's terms, weighed so that a term gives its rarity once, in shares among its holders. */
  portions(weights: Float32Array): Float32Array {
    return this.summed(
      weights.map((weight, place) => (weight * (this.rarities[place] ?? 0)) / ((this.holders[place] ?? 0) + 2)),
    );
  }

  /** The summed weights of the terms that each document holds, each shared among its holders. */
  shared(weights: Float32Array): Float32Array {
    return this.summed(weights.map((weight, place) => weight / Math.max(1, this.holders[place] ?? 0) ** 0.8));
  }

  private summed(worth: Float32Array): Float32Array {
    const scores = new Float32Array(this.documents.length);
    for (let index = 0; index < scores.length; index++) {
      let score = 0;
      for (let at = this.ends[index] ?? 0, end = this.ends[index + 1] ?? 0; at < end; at++) {
        score += worth[(this.hits[at] ?? 0) >> 5] ?? 0;
      }
      scores[index] = score;
    }
    return scores;
  }
}

/** The indexes of the highest positive scores, best first. */
export function topOf(scores: ArrayLike<number>, most: number, accepts?: (index: number) => boolean): number[] {
  const top: number[] = [];
  for (let index = 0, least = 0; index < scores.length; index++) {
    const score = scores[index] ?? 0;
    if (score <= least || accepts?.(index) === false) continue;
    top.splice(top.findLastIndex((other) => (scores[other] ?? 0) >= score) + 1, 0, index);
    if (top.length > most) top.pop();
    if (top.length === most) least = scores[top[most - 1] ?? 0] ?? 0;
  }
  return top;
}
