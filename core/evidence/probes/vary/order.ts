import { sha256 } from '../../../support/hash';
import { together, type Step } from './steps';

/** Numbers from 0 to 1 that depend on the seed alone. */
function drawing(seed: string): () => number {
  let [block, offset] = ['', 64];
  return () => {
    if (offset === 64) [block, offset] = [sha256(block || seed), 0];
    return parseInt(block.slice(offset, (offset += 4)), 16) / 0x10000;
  };
}

interface Priced {
  step: Step;
  price: number;
}

const cheapestFirst = (a: Priced, b: Priced): number => a.price - b.price;

/** Near and well-aimed steps first. Each step of a family makes its next dearer, so that no family crowds out the rest. */
function priced(steps: readonly Step[], draw: () => number, crowding: number): Priced[] {
  const turns = new Map<string, number>();
  return steps
    .map((step) => ({ step, price: step.distance - (step.aim ?? 0) + 0.4 * draw() }))
    .sort(cheapestFirst)
    .map(({ step, price }) => {
      const turn = turns.get(step.family) ?? 0;
      turns.set(step.family, turn + 1);
      return { step, price: price + crowding * Math.log2(1 + turn) };
    })
    .sort(cheapestFirst);
}

/** The steps, and about `combinations` of two or three of them, the most promising first. */
export function inOrder(steps: readonly Step[], combinations: number, seed: string): Step[] {
  const draw = drawing(seed);
  const single = priced(steps, draw, 0.25);
  const pick = (): Step | undefined => single[Math.floor(draw() ** 2 * single.length)]?.step;
  const combined = Array.from({ length: combinations }, (_, turn) => {
    const [first, second, third] = [pick(), pick(), turn % 4 === 3 ? pick() : undefined];
    const pair = first && second && together(first, second);
    return pair && third ? together(pair, third) : pair;
  }).filter((step) => step !== undefined);
  const several = priced(combined, draw, 0.05).map(({ step, price }) => ({ step, price: price - 0.2 }));
  return [...single, ...several].sort(cheapestFirst).map(({ step }) => step);
}
