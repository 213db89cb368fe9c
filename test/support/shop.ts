import type { Localization } from '../../core';
import { scratch } from './fixtures';
import type { Files, Folder } from './folder';

export const COUPONS = `class CouponBook:
    def lookup(self, code):
        return self.entries[code]

    def redeem_coupon(self, code, today):
        if self.lookup(code).expiry <= today:
            raise ValueError("this coupon has expired already")
        return self.lookup(code).discount
`;

export const SHOP: Files = {
  'README.md': '# Shop\n\nSells things.\n',
  'shop/coupons.py': COUPONS,
  'shop/shipping.py': 'def parcel_weight(items):\n    return sum(item.grams for item in items)\n',
  'shop/invoice.py': 'class Invoice:\n    def render_footer(self):\n        return self.company.address\n',
  'tests/test_shipping.py':
    'from shop.shipping import parcel_weight\n\ndef test_empty():\n    assert parcel_weight([]) == 0\n',
};

export const COUPON_ISSUE =
  '# Coupons expire a day early\n\n`redeem_coupon` raises "this coupon has expired already" on the last valid day.\n';
export const REDEEM = { file: 'shop/coupons.py', class_name: 'CouponBook', function_name: 'redeem_coupon' };

/** A repository at `repos/acme/shop`, with an index of its own beside it. */
export function shop(more: Files = {}) {
  const outer = scratch();
  const repo = outer.folder('repos/acme/shop').init({ ...SHOP, ...more });
  const env = { PATCHJURY_CACHE: outer.path('cache') };
  const locate = (issue: string | Buffer = COUPON_ISSUE, args: string[] = [], folder: Folder = repo): Localization =>
    folder.json('locate', ['--issue', '-', ...args], { input: issue, env });
  return { outer, repo, env, locate };
}

export function filesOf({ files }: Localization) {
  return files.map(({ file }) => file);
}

/** Files with a function each, and no word of any issue. */
export function filler(count: number): Files {
  const entries = Array.from({ length: count }, (_, index) => [
    `shop/part${index}.py`,
    `def step${index}(x):\n    return x + ${index}\n`,
  ]);
  return Object.fromEntries(entries);
}
