import { VERSIONS } from '../support/cart';

export const DEBUG_LINE = '        print("DEBUG subtotal", subtotal)\n';
/** Where `withDebugLine` puts it. */
export const DEBUG_AT = 29;

export const withDebugLine = (cart: string, line = DEBUG_LINE) => cart.replace(/^(?= {8}return )/m, () => line);

/** A right fix, as an agent leaves it. */
export const CLUTTERED = {
  'cart.py': withDebugLine(VERSIONS.clamp),
  'reproduce_issue.py': 'from cart import Cart\n\nprint(Cart(voucher=1000).total())\n',
};
