import { KIND, LOW_BITS } from '../index/terms';
import type { Query } from '../issue/query';
import type { Weights } from './channels';
import { saturated, TermLookup } from './matches';
import { scanOf } from './scans';

const USUAL_SPAN_BYTES = 900;
const MOST_TERMS_OF_THREE_NAMES = 100;

/** How well a stretch of a file matches the issue. */
export interface SpanScore extends Record<'all' | 'title' | 'code' | 'pairs' | 'names', number> {
  /** The weight of the three-word runs that it shares with the issue. */
  quoted: number;
}

/** The longest run of words that a stretch shares with the issue. */
export interface Quotation {
  /** About its length in words, less where other files hold them too. */
  worth: number;
  text: string;
  isRaised: boolean;
}

const RAISES = /\b(raise|throw|panic|errorf|bail|warn|fatal)|errors\.New|(Error|Exception)\(|\bErr\(/i;

/** Reads files closely: every place where one of the terms stands. */
export class Reader {
  private readonly lookup: TermLookup;
  private readonly holders: Int32Array;
  private readonly counts: Float32Array;

  constructor(
    readonly query: Query,
    private readonly weights: Weights,
    private readonly rarities: Float32Array,
  ) {
    this.lookup = new TermLookup(query.terms.map(({ term }) => term));
    this.holders = new Int32Array(query.terms.length);
    this.counts = new Float32Array(query.terms.length);
  }

  /** Read all files before scoring any: a term that many of them hold counts for less. */
  read(id: string, bytes: Buffer): Reading {
    const reading = new Reading(bytes, scanOf(id, bytes));
    const { scan } = reading;
    for (let at = 0, furthest = 0; at < scan.length; at += 2) {
      const place = this.lookup.placeOf(scan[at] ?? 0);
      if (place === undefined) continue;
      reading.places.push(place);
      // A triple starts before the terms that came just ahead of it. This keeps the offsets in order.
      reading.offsets.push((furthest = Math.max(furthest, scan[at + 1] ?? 0)));
    }
    for (const place of new Set(reading.places)) this.holders[place] = (this.holders[place] ?? 0) + 1;
    return reading;
  }

  score(reading: Reading, start: number, end: number): SpanScore {
    const score = { all: 0, title: 0, code: 0, pairs: 0, names: 0, quoted: 0 };
    const { counts, weights } = this;
    const distinct: number[] = [];
    for (let at = firstAt(reading, start); (reading.offsets[at] ?? end) < end; at++) {
      const place = reading.places[at] ?? 0;
      if (counts[place] === 0) distinct.push(place);
      counts[place] = (counts[place] ?? 0) + 1;
    }
    for (const place of distinct) {
      const holders = this.holders[place] ?? 1;
      // The index knows only some of the pairs and names, so it takes a common one for rare.
      const rarity = Math.min(this.rarities[place] ?? 0, 1 + 8 / Math.sqrt(holders));
      const value = rarity * saturated(counts[place] ?? 0, (end - start) / USUAL_SPAN_BYTES, 0.6);
      score.all += value * (weights.all[place] ?? 0);
      score.title += value * (weights.title[place] ?? 0);
      score.code += value * (weights.code[place] ?? 0);
      score.pairs += value * (weights.pairs[place] ?? 0);
      score.names += value * (weights.names[place] ?? 0);
      score.quoted += (weights.triples[place] ?? 0) / holders;
      counts[place] = 0;
    }
    return score;
  }

  quotation(reading: Reading, start: number, end: number): Quotation {
    let [best, run] = [
      { length: 0, first: 0, at: 0, worth: 0 },
      { length: 0, first: 0, at: 0, worth: 0 },
    ];
    let [lastPosition, lastOffset] = [-1, 0];
    for (let at = firstAt(reading, start); (reading.offsets[at] ?? end) < end; at++) {
      const [place = 0, offset = 0] = [reading.places[at], reading.offsets[at]];
      const term = this.query.terms[place];
      if (term?.kind !== KIND.triple) continue;
      const continues = term.position === lastPosition + 1 && offset - lastOffset < 120;
      if (!continues) run = { length: 0, first: term.offset, at: offset, worth: 0 };
      run.length++;
      run.worth += (this.weights.triples[place] ?? 0) / (this.holders[place] ?? 1);
      if (run.worth > best.worth) best = run;
      [lastPosition, lastOffset] = [term.position, offset];
    }
    if (best.length === 0) return { worth: 0, text: '', isRaised: false };
    const from = this.query.bytes.toString('utf8', best.first, best.first + 200);
    const before = reading.bytes.toString('utf8', Math.max(start, best.at - 160), best.at);
    const last = [...from.matchAll(/[\p{L}\d_]+/gu)].slice(0, best.length + 2).at(-1);
    const text = from.slice(0, last && last.index + last[0].length).replace(/\s+/g, ' ');
    return { worth: best.worth, text, isRaised: RAISES.test(before) && /["'`]/.test(before) };
  }
}

/** A file's hits: the place of each in the query's terms, and its offset. */
export class Reading {
  readonly places: number[] = [];
  readonly offsets: number[] = [];
  private lineStarts?: number[];

  constructor(
    readonly bytes: Buffer,
    readonly scan: Int32Array,
  ) {}

  /** The names that are called or defined in a stretch that starts and ends with a line. */
  namesIn(start: number, end: number): Set<number> {
    const { scan } = this;
    // Only a triple's offset is out of order, so a search by halves ends at or just after the start.
    let [low, high] = [0, scan.length / 2];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((scan[2 * middle + 1] ?? 0) < start) low = middle + 1;
      else high = middle;
    }
    const names = new Set<number>();
    for (let at = 2 * Math.max(0, low - MOST_TERMS_OF_THREE_NAMES); at < scan.length; at += 2) {
      const [term = 0, offset = 0] = [scan[at], scan[at + 1]];
      if (offset >= end) break;
      if ((term & LOW_BITS) === KIND.name && offset >= start) names.add(term);
    }
    return names;
  }

  spanOf(firstLine: number, lastLine: number): [start: number, end: number] {
    const { bytes } = this;
    if (!this.lineStarts) {
      this.lineStarts = [0];
      for (let end = bytes.indexOf(10); end !== -1; end = bytes.indexOf(10, end + 1)) this.lineStarts.push(end + 1);
    }
    return [this.lineStarts[firstLine - 1] ?? bytes.length, this.lineStarts[lastLine] ?? bytes.length];
  }
}

function firstAt({ offsets }: Reading, offset: number): number {
  let [low, high] = [0, offsets.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((offsets[middle] ?? 0) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
