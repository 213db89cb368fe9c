import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/folder';
import { COUPON_ISSUE, COUPONS, filler, REDEEM, shop } from '../support/shop';

test('files that share no word with the issue are reached through a base class and a commit', () => {
  const { repo, locate } = shop({
    ...filler(80),
    'shop/coupons.py': COUPONS.replace('CouponBook:', 'CouponBook(Ledger):'),
    'shop/zz/store.py': 'class Ledger:\n    entries = {}\n',
    'shop/zz/clock.py': 'ZONE = 0\n',
  });
  repo.write({ 'shop/zz/clock.py': 'ZONE = 1\n' }).git('commit', '-qam', 'Move on');
  const id = repo.git('rev-parse', '--short=10', 'HEAD').trim();
  const issue = `${COUPON_ISSUE}\nIt is in \`CouponBook\`, since https://example.com/commit/${repo.git('rev-parse', id)}`;
  const reasons = Object.fromEntries(locate(issue).files.map(({ file, reasons }) => [file, reasons]));
  expect(reasons['shop/zz/store.py']).toContain('defines what a class of shop/coupons.py builds on');
  expect(reasons['shop/zz/clock.py']).toContain('was changed by a commit that the issue refers to');
});

test('models that were trained with the first release still rank', () => {
  const model = join(PROJECT, 'test', 'fixtures', 'released-locator');
  expect(shop().locate(COUPON_ISSUE, ['--locator', model]).locations[0]).toMatchObject(REDEEM);
});
