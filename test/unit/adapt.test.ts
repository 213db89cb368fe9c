import { describe, expect, test } from 'vitest';
import { preferencesOf, truthsOf, type Lesson, type Tried } from '../../core/feedback/adapt-evidence';
import { learn } from '../../core/feedback/adapt-gate';
import { regress } from '../../core/feedback/adapt-regression';
import { adaptedLogOdds, followsTaste, mean } from '../../core/evidence/verifier/adaptation';
import { makerOf } from '../../core/evidence/maker';

const PASSED = { passed: true, fixes: true };
const FAILED = { passed: false, fixes: false };

function lesson(issue: number | string, ...candidates: Partial<Tried>[]): Lesson {
  const plain = { lines: 4, chosen: false, rejected: false, opened: true };
  return {
    issue: String(issue),
    candidates: candidates.map((own, index) => ({ ...plain, hash: String(index), logOdds: -0.1 * index, ...own })),
  };
}

function times(count: number, make: (index: number) => Lesson) {
  return Array.from({ length: count }, (_, index) => make(index));
}

const likesCodex = (issue: number | string) => lesson(issue, { maker: 'claude' }, { maker: 'codex', chosen: true });

test('the regression finds the log-odds of the data, and stays at its prior without much of it', () => {
  const rows = (weight: number) =>
    [true, true, true, false].map((label) => ({ terms: [['shift', 1]] as [string, number][], label, weight }));
  const prior = () => ({ mean: -1, deviation: 1 });
  expect(regress(rows(1e5), prior).get('shift')).toBeCloseTo(Math.log(3), 3);
  expect(regress(rows(1e-5), prior).get('shift')).toBeCloseTo(-1, 3);
});

describe('what a decision teaches', () => {
  test('a choice labels no rival as wrong, and counts for less against one that was never opened', () => {
    const choice = lesson(1, {}, { chosen: true }, { opened: false });
    expect(truthsOf(choice)).toEqual([{ right: true }]);
    expect(preferencesOf(choice)).toEqual([
      { better: 1, worse: 0, weight: 1 },
      { better: 1, worse: 2, weight: 0.3 },
    ]);
  });

  test('a partial apply, one rejection, or rejecting what was never opened says nothing of what is right', () => {
    expect(truthsOf(lesson(1, { chosen: true, inPart: true }, {}))).toEqual([]);
    expect(truthsOf(lesson(1, { rejected: true }, {}))).toEqual([]);
    expect(truthsOf(lesson(1, { rejected: true, opened: false }))).toEqual([]);
    expect(truthsOf(lesson(1, { rejected: true }, { rejected: true }))).toEqual([{ right: false }]);
  });

  test('tests label candidates only if they reproduce the issue', () => {
    expect(truthsOf(lesson(1, { tests: FAILED }, { tests: PASSED }, {}))).toEqual([
      { candidate: 0, right: false },
      { candidate: 1, right: true },
    ]);
    expect(truthsOf(lesson(1, { tests: FAILED }, { tests: FAILED, chosen: true }))).toEqual([{ right: true }]);
  });
});

describe('the gate', () => {
  test('opens for a steady preference, which reorders without making the ranking much surer', () => {
    const { order, layer } = learn(times(12, likesCodex));
    expect(order).toEqual({ issues: 12, shipped: 0, adapted: 1, on: true });
    const [first = NaN, second = NaN] = adaptedLogOdds(likesCodex(0).candidates, layer);
    expect(second - first).toBeGreaterThan(0);
    expect(second - first).toBeLessThan(0.51);
    expect(mean([first, second])).toBeCloseTo(-0.05);
    expect(followsTaste(layer)).toBe(true);
  });

  test('counts issues, not decisions', () => {
    expect(learn(times(100, (index) => likesCodex(index % 7))).order).toEqual({ issues: 7, on: false });
  });

  test('seldom opens for ten choices made at random', () => {
    let state = 1;
    const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
    const guess = (issue: number) => {
      const taken = Math.floor(4 * random());
      const candidates = ['a', 'b', 'c', 'd'].map((maker, index) => ({
        maker,
        chosen: index === taken,
        logOdds: random() - 0.5,
        lines: 50 * random(),
      }));
      return lesson(issue, ...candidates);
    };
    const opened = Array.from({ length: 100 }, () => learn(times(10, guess))).filter(({ order }) => order.on);
    expect(opened.length).toBeLessThan(10);
  });

  test('raises probabilities that the tests show to be too low, and keeps the order', () => {
    const tested = (issue: number) => lesson(issue, { tests: PASSED }, { tests: issue % 4 ? PASSED : FAILED });
    const { order, calibration, layer } = learn(times(40, tested));
    expect([order.on, calibration.on]).toEqual([false, true]);
    const [first = NaN, second = NaN] = adaptedLogOdds(tested(0).candidates, layer);
    expect(second).toBeGreaterThan(1);
    expect(first).toBeGreaterThan(second);
  });

  test('does not calibrate to a user who never finds anything wrong', () => {
    expect(learn(times(30, likesCodex)).calibration).toMatchObject({ on: false, oneSided: true });
  });
});

test('identical candidates stay tied, whoever made them', () => {
  const { candidates } = lesson(1, { maker: 'codex' }, { maker: 'claude', hash: '0', logOdds: 0 }, {});
  const [first, second] = adaptedLogOdds(candidates, learn(times(12, likesCodex)).layer);
  expect(first).toBe(second);
});

test.each([
  ['codex/fix-total', 'codex'],
  ['.claude/worktrees/Gemini-2', 'gemini'],
  ['example.patch', undefined],
])('the maker of %s is %s', (id, maker) => {
  expect(makerOf(id, '')).toBe(maker);
});
