import { expect, test } from 'vitest';
import { inRankOrder, type Merits } from '../../core/verdict/order';

const one = (id: string, logOdds: number, score = 5, more: Partial<Merits> = {}) =>
  ({
    id,
    status: 'ranked',
    standing: 0,
    logOdds,
    quality: { tier: score === 5 ? 1 : 2, score },
    ...more,
  }) as Merits;

test.each([
  [
    'applying comes before tests',
    [one('a', 0.9, 5, { status: 'does-not-apply', standing: 1 }), one('b', 0.1)],
    'b1 a2',
  ],
  ['tests come before probability', [one('a', 0.9, 5, { standing: -1 }), one('b', 0.1)], 'b1 a2'],
  ['probability comes before quality', [one('a', 0.8, 3), one('b', 0.7)], 'a1 b2'],
  ['quality decides among the equally likely', [one('a', 0.8, 3), one('b', 0.79)], 'b1 a2'],
  ['"equally likely" does not chain', [one('a', 0.8, 3), one('b', 0.785, 4), one('c', 0.77)], 'b1 a2 c3'],
  ['equals share a rank', [one('b', 0.8), one('a', 0.8), one('c', 0.799)], 'a1 b1 c3'],
])('%s', (_, candidates, expected) => {
  expect(
    inRankOrder(candidates)
      .map(({ id, rank }) => id + rank)
      .join(' '),
  ).toBe(expected);
});
