import { expect, test } from 'vitest';
import { keysIn } from '../../core/locate/issue/keys';
import { reweighed } from '../../core/locate/reweigh';

test.each([
  ['Pass --dry-run to it', '--dry-run', 'if (options.dryRun)', 'dryRunner()'],
  ['Pass --force to it', '--force', "option('-f, --force')", 'force = 1'],
  ['With NO_COLOR=1 it fails', 'NO_COLOR', 'env.NO_COLOR', 'NO_COLORS'],
  ['GET /api/users gives 500', '/api/users', "app.get('/api/users/:id')", "'/api/users-old'"],
  ['The text of `cart.empty` is missing', 'cart.empty', 't("cart.empty")', 'if cart.empty:'],
])('%s', (issue, written, holder, other) => {
  const [key, ...more] = keysIn(issue);
  expect([key?.written, more, key?.spelling.test(holder), key?.spelling.test(other)]).toEqual([
    written,
    [],
    true,
    false,
  ]);
});

test('further evidence moves chances between places, and adds none', () => {
  const none = { weight: 0, share: 0 };
  const [first = 0, second = 0] = reweighed([0, 0], [none, { weight: 2, share: 0 }]);
  expect(first + second).toBeCloseTo(1, 2);
  expect(second).toBeCloseTo(0.73, 2);
  expect(reweighed([0, 0], [none, none])).toEqual([0.5, 0.5]);
  expect(reweighed([20, -20], [none, { weight: 0, share: 0.2 }])).toEqual([expect.closeTo(0.8), expect.closeTo(0.2)]);
});
