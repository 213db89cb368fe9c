import { easeOf, isExample, keyOf, splitOf, splits, type Input } from './input';
import { textOf } from './script';
import { kindOf } from './side-effects';
import { Tracks } from './tracks';

/** Of the inputs that split the candidates in one way. More would only repeat the point. */
const KEPT_OF_A_SPLIT = 3;
const MOST_EXAMPLES = 6;

/** The confirmed inputs that a search will report. */
export class Findings {
  readonly tracks = new Tracks();
  private readonly kept = new Map<string, { input: Input; isPinned: boolean }>();

  get all(): Input[] {
    return [...this.kept.values()].map(({ input }) => input);
  }

  /** Those that a simpler input may take the place of. */
  get replaceable(): Input[] {
    return [...this.kept.values()].flatMap(({ input, isPinned }) => (isPinned || isExample(input) ? [] : input));
  }

  /** A pinned input stays whatever it shows. Returns whether it is the first to split the candidates in its way. */
  add(input: Input, isPinned = false): boolean {
    const isNew = splits(input) && this.ofSplit(input).length === 0;
    const key = keyOf(input);
    const known = this.kept.get(key);
    if (known?.isPinned || !(isPinned || splits(input) || this.wantsExample(input))) return false;
    this.kept.set(key, { input: known && easeOf(known.input) > easeOf(input) ? known.input : input, isPinned });
    for (const surplus of this.ofSplit(input).slice(KEPT_OF_A_SPLIT))
      if (this.replaceable.includes(surplus)) this.kept.delete(keyOf(surplus));
    return isNew;
  }

  remove(input: Input): void {
    this.kept.delete(keyOf(input));
  }

  wantsExample(input: Input): boolean {
    return isExample(input) && this.all.filter(isExample).length < MOST_EXAMPLES;
  }

  /** The ease that an input with this split must beat to be worth confirming. */
  barFor(input: Input): number {
    const last = this.ofSplit(input)[KEPT_OF_A_SPLIT - 1];
    return last ? easeOf(last) + 0.02 : 0;
  }

  /** The pairs of candidates that no input of this ease tells apart. */
  pairsAlike(count: number, leastEase: number): [number, number][] {
    const easy = this.all.filter((input) => easeOf(input) >= leastEase).map(({ outcomes }) => outcomes.map(textOf));
    const places = Array.from({ length: count }, (_, at) => at);
    return places.flatMap((first) =>
      places
        .slice(first + 1)
        .flatMap((second): [number, number][] =>
          easy.every((texts) => texts[first] === texts[second]) ? [[first, second]] : [],
        ),
    );
  }

  /** A lone candidate has no rivals to split, so its differences are told apart by their sort and their line. */
  splitOf(input: Input): string {
    return input.outcomes.length > 1
      ? splitOf(input.outcomes)
      : `${kindOf(input)} ${this.tracks.culpritOf(input) ?? ''}`;
  }

  /** Easiest first. */
  ofSplit(input: Input): Input[] {
    const split = this.splitOf(input);
    return this.all.filter((one) => splits(one) && this.splitOf(one) === split).sort((a, b) => easeOf(b) - easeOf(a));
  }
}
