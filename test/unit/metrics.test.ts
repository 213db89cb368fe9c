import { expect, test } from 'vitest';
import { calibrationBins, estimate, resamples, Tally } from '../../lab/eval/metrics';

test('gap closed, accuracy and calibration error follow their definitions', () => {
  const tally = Tally.of([
    { resolved: [true, false], scores: [2, 1], probabilities: [0.95, 0.55] },
    { resolved: [true, false, false, false], scores: [1, 1, 0, 0], probabilities: [0.55, 0.55, 0.05, 0.05] },
    { resolved: [false, false], scores: [0, 1], probabilities: [0.05, 0.05] },
  ]);
  // Picked 1 + 1/2 + 0, random 1/2 + 1/4 + 0, oracle 2.
  expect(tally.gapClosed).toBeCloseTo(0.75 / 1.25);
  expect(tally.accuracy).toBe(6 / 8);
  expect(tally.calibrationError).toBeCloseTo((0.05 + 0.65 + 0.2) / 8);
});

test('calibration bins hold each candidate once, and a certain one in the last', () => {
  const bins = calibrationBins([
    { resolved: [true, false], scores: [2, 1], probabilities: [1, 0.5] },
    { resolved: [true, true], scores: [2, 1], probabilities: [0.5625, 0] },
  ]);
  expect(bins).toEqual([
    { candidates: 1, meanProbability: 0, shareResolved: 1 },
    { candidates: 2, meanProbability: 0.53125, shareResolved: 0.5 },
    { candidates: 1, meanProbability: 1, shareResolved: 1 },
  ]);
});

test('the bootstrap gives the textbook interval for a proportion', () => {
  const shares = resamples(400).map((draw) => draw.filter((index) => index < 200).length / 400);
  const { value, low, high } = estimate(shares);
  expect(value).toBe(0.5);
  expect(low).toBeCloseTo(0.5 - 1.96 * 0.025, 1.8);
  expect(high).toBeCloseTo(0.5 + 1.96 * 0.025, 1.8);
});
