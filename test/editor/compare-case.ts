// A small shop, and four attempts at one of its bugs, which agree and stray in the usual ways.
import type { TrialOptions } from '../../core';
import type { Engine } from '../../core/engine';
import { OpenCase } from '../../core/workspace/open-case';
import type { Folder } from '../support/folder';

export const ISSUE = `The total is negative when a voucher is worth more than the goods

With a voucher of 500 and goods for 300, Cart.total returns -200, and the checkout pays that out to the card. The total should be 0.
`;

export const CART = `from shop.shipping import postage


class Cart:
    def __init__(self, voucher=0):
        self.items = []
        self.voucher = voucher

    def add(self, name, price, count=1):
        self.items.append((name, price, count))

    def subtotal(self):
        return sum(price * count for _, price, count in self.items)

    def total(self):
        goods = self.subtotal()
        due = goods - self.voucher
        return due + postage(due)
`;

export const CHECKOUT = `def charge(cart, card):
    amount = cart.total()
    return card.pay(amount)


def refund(card, amount):
    return card.pay(-amount)
`;

const SHIPPING = 'def postage(due):\n    return 0 if due <= 0 or due >= 200 else 40\n';

const testOf = (name: string, voucher: number, total: number) =>
  `\n    def test_${name}(self):\n        cart = Cart(voucher=${voucher})\n        cart.add("pen", 100, 3)\n        self.assertEqual(cart.total(), ${total})\n`;
const TESTS = `import unittest\n\nfrom shop.cart import Cart\n\n\nclass CartTest(unittest.TestCase):${testOf('small_voucher', 50, 250)}`;

const withDue = (due: string) => CART.replace('due = goods - self.voucher', due);
export const CLAMPED = withDue('due = max(goods - self.voucher, 0)');
export const GUARDED = CHECKOUT.replace('    return card.pay(amount)', '    if amount <= 0:\n        return None\n$&');

export const ATTEMPTS = {
  'agent-1': { 'shop/cart.py': CLAMPED, 'tests/test_cart.py': TESTS + testOf('large_voucher', 500, 0) },
  'agent-2': {
    'shop/cart.py': CLAMPED.replace('        return sum', '        print("DEBUG", self.items)\n$&'),
    'reproduce.py': 'from shop.cart import Cart\n\nprint(Cart(voucher=500).total())\n',
  },
  'agent-3': { 'shop/cart.py': withDue('due = abs(goods - self.voucher)') },
  'agent-4': { 'shop/checkout.py': GUARDED },
};

export function shopWithAttempts(outer: Folder) {
  const repo = outer.folder('shop').init({
    'shop/cart.py': CART,
    'shop/checkout.py': CHECKOUT,
    'shop/shipping.py': SHIPPING,
    'tests/__init__.py': '',
    'tests/test_cart.py': TESTS,
  });
  for (const [name, files] of Object.entries(ATTEMPTS)) repo.branch(name, files);
  return repo;
}

export const MARKUP = '<img src=x onerror=alert(1)>';

/** Patch files to bring the attempts up to sixteen: some with long names, one with markup, and three broken. */
export function moreAttempts() {
  const patchOf = (due: string, from = 'goods') =>
    `--- a/shop/cart.py\n+++ b/shop/cart.py\n@@ -17,2 +17,2 @@\n-        due = ${from} - self.voucher\n+        due = ${due}\n         return due + postage(due)\n`;
  const runs = Array.from({ length: 8 }, (_, run) => ({
    id: `results/nightly/a-model-with-a-very-long-name/temperature-0.8/run-${run}.patch`,
    text: patchOf(`max(goods - self.voucher, ${run + 1})`),
  }));
  return [
    ...runs,
    { id: MARKUP, text: patchOf(`len("${MARKUP}")`) },
    { id: 'unclosed', text: patchOf('max(goods') },
    { id: 'stale', text: patchOf('0', 'wares') },
    { id: 'prose', text: 'I could not find the bug.\n' },
  ];
}

/** Leaves a ranked case where the editor will find it. */
export async function rankAttempts(patchjury: Engine, repo: Folder, ids: string[], trial?: TrialOptions) {
  const openCase = new OpenCase(await patchjury.openWorkspace(repo.root));
  await openCase.edit({ issue: ISSUE, add: ids.map((id) => ({ id, location: id })) });
  await openCase.rank({}, trial);
  return openCase;
}
