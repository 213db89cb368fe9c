import { expect, test } from 'vitest';
import { applyFocus, changeFocus, isExcluded, NO_FOCUS, type FocusChange } from '../../core/locate/focus';
import type { Localization, Location } from '../../core/locate/localization';

const [a, b] = [{ file: 'a.py' }, { file: 'b.py' }];
const cart = { ...a, class_name: 'Cart' };
const total = { ...cart, function_name: 'total' };
const freeTotal = { ...a, function_name: 'total' };
const pay = { ...b, function_name: 'pay' };
const ranked = (...places: Location[]) =>
  places.map((place) => ({ ...place, probability: 0.5, reasons: ['named'], line: 1, end_line: 2 }));
const FOUND: Localization = {
  files: ranked(a, b),
  classes: ranked(cart),
  locations: ranked(total, freeTotal, pay),
  confident: [total],
  notes: ['a note'],
};
const after = (...changes: [FocusChange['mark'], Location][]) =>
  changes.reduce((focus, [mark, location]) => changeFocus(focus, { mark, location }), NO_FOCUS);

test('an exclusion covers what is inside it, and no namesake', () => {
  const gone = (place: Location) =>
    [a, cart, total, freeTotal, pay].filter((one) => isExcluded(after(['excluded', place]), one));
  expect(gone(a)).toEqual([a, cart, total, freeTotal]);
  expect(gone(cart)).toEqual([cart, total]);
  expect(gone(freeTotal)).toEqual([freeTotal]);
});

test('the latest word holds', () => {
  expect(after(['excluded', a], ['pinned', total])).toEqual({ pinned: [total], excluded: [] });
  expect(after(['pinned', total], ['excluded', a])).toEqual({ pinned: [], excluded: [a] });
  expect(after(['pinned', a], ['excluded', total])).toEqual({ pinned: [a], excluded: [total] });
  expect(after(['pinned', a], ['pinned', total], ['pinned', total], ['none', a]).pinned).toEqual([total]);
});

test('pins come first with their files, and exclusions go', () => {
  expect(applyFocus(FOUND, NO_FOCUS)).toEqual(FOUND);
  expect(applyFocus(FOUND, after(['pinned', pay], ['excluded', cart]))).toEqual({
    files: ranked(b, a),
    classes: [],
    locations: ranked(pay, freeTotal),
    confident: [pay],
    notes: ['a note'],
  });
});

test('a pin that the ranking lacks still leads', () => {
  const pin = { file: 'c.py', function_name: 'sign' };
  const { files, confident } = applyFocus(FOUND, after(['pinned', pin]));
  expect(files[0]).toEqual({ file: 'c.py', probability: 0, reasons: ['pinned by you'] });
  expect(confident).toEqual([pin, total]);
});
