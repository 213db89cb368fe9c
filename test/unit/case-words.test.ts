import { expect, test } from 'vitest';
import { shortNameOf } from '../../extension/case-words';

test('a patch file is named without its folder, unless that alone tells it from a rival', () => {
  const ids = ['runs/a.patch', '/tmp/b.DIFF', 'one/fix.patch', 'two/fix.patch', 'agent/fix', '../agent', 'c.patch'];
  expect(ids.map((id) => shortNameOf(id, ids))).toEqual(['a.patch', 'b.DIFF', ...ids.slice(2)]);
});
