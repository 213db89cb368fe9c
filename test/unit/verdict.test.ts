import { expect, test } from 'vitest';
import type { RankedCandidate } from '../../core';
import { verdictOf } from '../../core/verdict/headline';

const group = (...rows: [string, number][]) =>
  rows.map(
    ([hash, probability], index) =>
      ({ id: `c${index}`, hash, approach: hash, probability, status: 'ranked' }) as RankedCandidate,
  );

test.each([
  [group(['a', 0.8], ['b', 0.5]), 'c0 is the most likely to be right.', false, false],
  [group(['a', 0.8], ['b', 0.78]), 'The top is a toss-up between c0 and c1.', true, false],
  [group(['a', 0.8], ['a', 0.8], ['b', 0.5]), 'c0 is the most likely to be right.', false, false],
  [group(['a', 0.8], ['a', 0.8]), 'All 2 candidates are identical.', false, false],
  [group(['a', 0.2], ['b', 0.1]), 'None looks right: the best has 20%.', false, true],
])('verdict %#', (candidates, summary, tossUp, noneLooksRight) => {
  expect(verdictOf(candidates)).toEqual({ summary, tossUp, noneLooksRight });
});
