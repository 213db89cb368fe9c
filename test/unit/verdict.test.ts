import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Weight } from '../../core/evidence/kind';
import type { Finding } from '../../core/evidence/review/finding';
import { headlineOf } from '../../core/verdict/headline';
import { inOrder } from '../../core/verdict/order';
import { NO_WORD, type Entry } from '../../core/verdict/testimony';

const UNTIDY = { reports: { findings: [{ rule: 'naming', severity: 'warning', criterion: 'approach' } as Finding] } };

/** The first weight stands for the verifier's, and the second for that of another kind. */
const one = (id: string, logOdds: number, other: Weight = {}, entry: Partial<Entry> = {}) => ({
  entry: { id, hash: id, status: 'ranked', checked: true, recovered: false, notes: [], files: [], ...entry } as Entry,
  weights: [{ logOdds }, other],
});

test.each([
  ['applying comes first', [one('a', 2, {}, { status: 'does-not-apply' }), one('b', -2)], 'b1 a2'],
  ['a lower standing stays below', [one('a', 5, { standing: -1 }), one('b', -2, { standing: 0 })], 'b1 a2'],
  ['a candidate that was not run has no standing', [one('a', 1), one('b', 0, { standing: 0 })], 'a1 b2'],
  ['evidence adds up', [one('a', 1, { logOdds: -2 }), one('b', 0)], 'b1 a2'],
  ['the chance comes before quality', [one('a', 0.8, UNTIDY), one('b', 0.7)], 'a1 b2'],
  ['quality decides among the equally likely', [one('a', 0.8, UNTIDY), one('b', 0.7995)], 'b1 a2'],
  ['equals share a rank', [one('b', 0.8), one('a', 0.8), one('c', 0.799)], 'a1 b1 c3'],
  [
    'no contender comes after all that are, and before the unusable',
    [one('a', 3, { isOut: 'changes no code' }), one('b', -3), one('c', 4, {}, { status: 'breaks-syntax' })],
    'b1 a2 c3',
  ],
])('%s', (_, group, expected) => {
  expect(
    inOrder(group, NO_WORD)
      .map(({ id, rank }) => id + rank)
      .join(' '),
  ).toBe(expected);
});

test('the order follows the chance, whatever the evidence and the order given', () => {
  const logOdds = fc.integer({ min: -60, max: 60 }).map((tenths) => tenths / 10);
  const standing = fc.option(fc.integer({ min: -2, max: 0 }), { nil: undefined });
  fc.assert(
    fc.property(fc.array(fc.tuple(logOdds, logOdds, standing, fc.boolean()), { minLength: 1 }), (rows) => {
      const group = rows.map(([first, second, own], at) => one(`c${at}`, first, { logOdds: second, standing: own }));
      const word = { ...NO_WORD, rejected: new Set(rows.flatMap((row, at) => (row[3] ? `c${at}` : []))) };
      const ranked = inOrder(group, word);
      const chances = ranked.map(({ probability }) => probability);
      expect(chances).toEqual(chances.toSorted((a, b) => b - a));
      expect(chances[0]).toBeLessThan(1);
      for (const { id, probability } of ranked) if (word.rejected.has(id)) expect(probability).toBe(0);
      expect(inOrder(group.toReversed(), word)).toEqual(ranked);
    }),
    { seed: 1 },
  );
});

test('a chance is a number only if that of every contender was measured', () => {
  const chances = (other: Weight) =>
    inOrder([one('a', 2), one('b', 1.9), one('c', 1), one('d', -1, other)], NO_WORD).map(({ chance }) => chance);
  expect(chances({})).toEqual(['88%', '87%', '73%', '27%']);
  expect(chances({ uncalibratedBecause: 'why' })).toEqual([
    'likeliest',
    'about as likely',
    'less likely',
    'much less likely',
  ]);
  expect(chances({ uncalibratedBecause: 'why', isOut: 'changes no code' }).slice(2)).toEqual([
    '73%',
    'changes no code',
  ]);
});

const WRONG = { refutes: true, logOdds: -1 };

test.each([
  [[one('a', 1), one('b', 0.99)], 'a is the most likely to be right.', false, false],
  [[one('a', 1), one('b', 1)], 'Nothing tells a and b apart.', true, false],
  [[one('a', 1), one('b', 1, {}, { hash: 'a' })], 'All 2 candidates are identical.', false, false],
  [[one('a', -4), one('b', -5)], 'a is the most likely to be right.', false, false],
  [[one('a', 1), one('b', 1, WRONG)], 'a is the only one with no evidence against it.', false, false],
  [[one('a', 1, WRONG), one('b', 0, WRONG)], 'None looks right: the evidence is against every contender.', false, true],
  [[one('a', 1, { isOut: 'changes no code' }), one('b', 0)], 'b is the only contender.', false, false],
  [
    [one('a', 1, { isOut: 'changes no code' })],
    'No usable candidate changes any code, so none is recommended.',
    false,
    false,
  ],
])('headline %#', (group, summary, tossUp, noneLooksRight) => {
  expect(headlineOf(inOrder(group, NO_WORD))).toEqual({ summary, tossUp, noneLooksRight });
});
