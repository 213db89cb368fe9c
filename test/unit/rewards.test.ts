import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { codescoutReward, isPerfect } from '../../lab/rewards/codescout';
import { factorsOf, gagarAdvantages, isMixed } from '../../lab/rewards/gagar';
import { gdpoAdvantages } from '../../lab/rewards/gdpo';
import { centred, sum } from '../../lab/rewards/numbers';
import { r4pPrompt, r4pReward } from '../../lab/rewards/r4p';
import { betterQualityFirst } from '../../core/evidence/review/quality';
import { tinyPatch } from '../support/fixtures';

const near = (values: number[]) => values.map((value) => expect.closeTo(value, 4));

describe('Gagar', () => {
  test.each([
    [
      [1, 0.4],
      [0.7143, 0.2857, -0.5, -0.5],
    ],
    [
      [1, 0.2],
      [0.775, 0.175, -0.475, -0.475],
    ],
    [
      [0.85, 0.85],
      [0.5, 0.5, -0.5, -0.5],
    ],
    [
      [1, null],
      [0.5, 0.5, -0.5, -0.5],
    ],
    [
      [null, null],
      [0.5, 0.5, -0.5, -0.5],
    ],
  ])('two passes with the factors %j', (factors, advantages) => {
    expect(gagarAdvantages([1, 1, 0, 0], [...factors, null, null])).toEqual(near(advantages));
  });

  test('without rescaling, passes are only discounted', () => {
    expect(gagarAdvantages([1, 1, 0, 0], [1, 0.4, null, null], { rescale: false })).toEqual([0.5, 0.2, -0.5, -0.5]);
  });

  test('a group that all pass or all fail is dropped, and teaches nothing', () => {
    expect([[1, 1], [0, 0], [1], [1, 0]].map(isMixed)).toEqual([false, false, false, true]);
    expect(gagarAdvantages([0.1, 0.1, 0.1], [1, 0.2, 0.4])).toEqual([0, 0, 0]);
  });

  test('tiers become factors, and ties share', () => {
    const marks = [
      [1, 4.8],
      [1, 4.8],
      [1, 4.2],
      [2, 4.5],
      [2, 3],
      [2, 3.9],
      [2, 3],
      [3, 4.9],
    ] as const;
    const factors = factorsOf([...marks.map(([tier, score]) => ({ tier, score })), null]);
    expect(factors).toEqual([1, 1, 0.9, 0.85, 0.4, 0.625, 0.4, 0.2, null]);
    expect(
      factorsOf([
        { tier: 2, score: 3 },
        { tier: 2, score: 3 },
      ]),
    ).toEqual([0.85, 0.85]);
  });

  const mark = fc.record({
    tier: fc.constantFrom(1 as const, 2 as const, 3 as const),
    score: fc.integer({ min: 1, max: 5 }),
  });
  const mixed = fc
    .array(fc.option(mark, { freq: 2 }), { minLength: 2, maxLength: 32 })
    .filter((grades) => grades.includes(null) && grades.some(Boolean))
    .map((grades) => ({ grades, rewards: grades.map((grade) => Number(grade !== null)), factors: factorsOf(grades) }));

  test("keeps the passes' sum while the scale is below the cap, and never raises it", () => {
    fc.assert(
      fc.property(mixed, ({ rewards, factors }) => {
        const ofPasses = (values: number[]) => sum(values.filter((_, index) => rewards[index]));
        const [plain, moved] = [centred(rewards), gagarAdvantages(rewards, factors)];
        const scale = ofPasses(plain) / ofPasses(plain.map((value, index) => value * (factors[index] ?? 0)));
        if (scale <= 1.5) expect(ofPasses(moved)).toBeCloseTo(ofPasses(plain), 9);
        else expect(ofPasses(moved)).toBeLessThan(ofPasses(plain) + 1e-9);
        expect(sum(moved)).toBeCloseTo(0, 9);
      }),
    );
  });

  test('never inverts the grades, nor puts a pass below a failure', () => {
    fc.assert(
      fc.property(mixed, fc.boolean(), ({ grades, rewards, factors }, rescale) => {
        const moved = gagarAdvantages(rewards, factors, { rescale });
        for (const [a, first] of grades.entries()) {
          for (const [b, second] of grades.entries()) {
            if (first && !second) expect(moved[a]).toBeGreaterThan(moved[b]!);
            if (first && second && betterQualityFirst(first, second) <= 0)
              expect(moved[a]).toBeGreaterThanOrEqual(moved[b]!);
          }
        }
      }),
    );
  });
});

describe('GDPO', () => {
  test('standardises by the sample deviation, within the group and then over the batch', () => {
    const inGroup = 0.5 / (Math.SQRT1_2 + 1e-4);
    const expected = inGroup / (Math.sqrt((2 * inGroup ** 2) / 3) + 1e-4);
    const [mixed, level] = gdpoAdvantages(
      [
        [[1], [0]],
        [[3], [3]],
      ],
      [1],
    );
    expect(mixed![0]).toBeCloseTo(expected, 12);
    expect(level).toEqual([0, 0]);
  });

  test('a small component counts as much as its weight says', () => {
    const [group] = gdpoAdvantages(
      [
        [
          [100, 0],
          [0, 0.5],
        ],
      ],
      [0.3, 0.7],
    );
    expect(group![1]).toBeGreaterThan(0);
  });

  test('a lone rollout gets 0, and groups may differ in size', () => {
    expect(gdpoAdvantages([[[1, 2]]], [1, 1])).toEqual([[0]]);
    expect(gdpoAdvantages([[[1]], [[0], [1], [2]]], [1]).map(({ length }) => length)).toEqual([1, 3]);
  });
});

describe('R4P', () => {
  test.each([
    ['So \\boxed{1, 3}', 1],
    ['\\boxed{1}', 0.75],
    ['\\boxed{}', 0.5],
    ['\\boxed{2,4}', 0],
    ['\\boxed{2} or rather \\boxed{3, 1}', 1],
    ['Patches 1 and 3.', 0],
    ['\\boxed{1, 3', 0],
    ['\\boxed{1, 3, 9}', 0],
    ['', 0],
  ])('%j scores %d', (completion, reward) => {
    expect(r4pReward(completion, [true, false, true, false])).toBe(reward);
  });

  test('the prompt holds source edits alone, and tells when one was cut', () => {
    const patch = tinyPatch('return width * height') + tinyPatch('return "a test"', 'tests/test_calc.py');
    const { messages, fits } = r4pPrompt('Area is wrong', [patch, 'no diff']);
    expect(messages[1]?.text).toContain('+    return width * height');
    expect(messages[1]?.text).not.toContain('a test');
    expect([fits, r4pPrompt('Area is wrong', [patch], 30).fits]).toEqual([true, false]);
  });
});

describe('CodeScout', () => {
  const total = { file: 'a.py', class_name: 'Cart', function_name: 'total' };
  const helper = { file: 'b.py', function_name: 'helper' };

  test.each([
    [[total], [total], 3, true],
    [[total, total], [total], 3, true],
    [[{ ...total, function_name: 'add' }], [total], 2, false],
    [[{ file: 'a.py' }], [total], 1, false],
    [[total], [total, helper], 2, false],
    [[{ file: 'a.py' }], [{ file: 'a.py' }], 1, true],
    [[total], [{ file: 'a.py' }], 1, false],
    [[], [total], 0, false],
    [[], [], 0, false],
  ])('%j against %j', (predicted, gold, reward, perfect) => {
    expect([codescoutReward(predicted, gold), isPerfect(predicted, gold)]).toEqual([reward, perfect]);
  });

  test('the bonus is for exactly the rewarded number of turns', () => {
    expect([3, 4, 5].map((taken) => codescoutReward([total], [total], { taken, rewarded: 4 }))).toEqual([3, 4, 3]);
  });
});
