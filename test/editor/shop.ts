import { CART } from '../support/cart';

/** A project with more than one place to look. */
export const SHOP = {
  'shop/cart.py': CART,
  'shop/checkout.py':
    'from shop.cart import Cart\n\n\ndef charge(cart: Cart, card):\n    return card.pay(cart.total())\n\n\ndef refund(card, cents):\n    return card.pay(-cents)\n',
  'shop/mail.py':
    'class Mailer:\n    def greet(self, name):\n        return f"Hello {name}"\n\n    def sign(self):\n        return "Yours"\n',
};
