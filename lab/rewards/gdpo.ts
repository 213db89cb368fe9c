import { InputError } from '../../core/support/errors';
import { centred, checkNumbers, checkSameLength, sum } from './numbers';

const EPSILON = 1e-4;

/** As TRL does it: by the sample's standard deviation, plus a little. */
function standardised(values: readonly number[]): number[] {
  const deviations = centred(values);
  const spread = Math.sqrt(sum(deviations.map((deviation) => deviation ** 2)) / Math.max(1, values.length - 1));
  return deviations.map((deviation) => deviation / (spread + EPSILON));
}

/** Standardises each component within its group, weights and adds them, then standardises over all groups. */
export function gdpoAdvantages(
  groups: readonly (readonly (readonly number[])[])[],
  weights: readonly number[],
): number[][] {
  checkNumbers('weights', weights);
  if (groups.length === 0) throw new InputError('"groups" is empty');
  const totals = groups.map((group, at) => {
    if (group.length === 0) throw new InputError(`"groups.${at}" is empty`);
    for (const [index, rollout] of group.entries()) {
      checkSameLength({ [`groups.${at}.${index}`]: rollout, weights });
      checkNumbers(`groups.${at}.${index}`, rollout);
    }
    const parts = weights.map((weight, part) =>
      standardised(group.map((rollout) => rollout[part] ?? 0)).map((value) => weight * value),
    );
    return group.map((_, index) => sum(parts.map((values) => values[index] ?? 0)));
  });
  const advantages = standardised(totals.flat());
  let start = 0;
  return totals.map(({ length }) => advantages.slice(start, (start += length)));
}
