export interface Example {
  isRight: boolean;
  /** The verifier's log-odds. */
  offset: number;
  signs: number[];
}

const PRIOR_VARIANCE = 1;
const STEPS = 3000;
const STEP = 0.02;

const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);

function subsets<T>(items: T[], size: number): T[][] {
  if (size === 0) return [[]];
  return items.flatMap((item, at) => subsets(items.slice(at + 1), size - 1).map((rest) => [item, ...rest]));
}

/**
 * Logistic weights, given how many of each group are right. A plain fit would be misled by a sample of mixed groups
 * only. A normal prior at 0 keeps the weight of a rare sign small.
 */
export function fitWeights(groups: Example[][]): number[] {
  let weights = groups[0][0].signs.map(() => 0);
  const totalOf = (some: Example[]) => ({
    offset: sum(some.map(({ offset }) => offset)),
    signs: weights.map((_, sign) => sum(some.map(({ signs }) => signs[sign]))),
  });
  const choices = groups.map((group) => {
    const right = group.filter(({ isRight }) => isRight);
    return { actual: totalOf(right), possible: subsets(group, right.length).map(totalOf) };
  });
  for (let step = 0; step < STEPS; step++) {
    const now = weights;
    const gradient = now.map((weight) => -weight / PRIOR_VARIANCE);
    for (const { actual, possible } of choices) {
      const odds = possible.map(({ offset, signs }) => Math.exp(offset + sum(signs.map((one, at) => one * now[at]))));
      for (const sign of now.keys())
        gradient[sign] += actual.signs[sign] - sum(possible.map(({ signs }, at) => signs[sign] * odds[at])) / sum(odds);
    }
    weights = now.map((weight, sign) => weight + STEP * gradient[sign]);
  }
  return weights;
}
