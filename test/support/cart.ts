import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT, type Folder } from './folder';

export const CART = readFileSync(join(PROJECT, 'examples/cart/cart.py'), 'utf8');
export const ISSUE = readFileSync(join(PROJECT, 'examples/cart/issue.md'), 'utf8');

const returning = (code: string) => CART.replace('return subtotal - self.voucher', code);

export const VERSIONS = {
  clamp: returning('return max(subtotal - self.voucher, 0)'),
  swapped: returning('return max(0, subtotal - self.voucher)'),
  stray: CART.replace('int(price), int(quantity)', 'abs(int(price)), abs(int(quantity))'),
  broken: returning('return max(subtotal - self.voucher, 0'),
};

/** A repository `repo` with the faulty cart, and beside it issue.md and a patch for each version. */
export function cartRepository(outer: Folder) {
  const repo = outer.folder('repo').init({ 'cart.py': CART });
  outer.write({ 'issue.md': ISSUE });
  for (const [name, text] of Object.entries(VERSIONS))
    outer.write({ [`${name}.patch`]: repo.diff({ 'cart.py': text }) });
  return repo;
}
