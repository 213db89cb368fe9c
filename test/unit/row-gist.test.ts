import { expect, it } from 'vitest';
import { gistWithin } from '../../extension/case/row-gist';

it.for<[string, number, string]>([
  ['in `total`, replaces `a - b` with `max(a - b, 0)`', 20, 'max(a - b, 0)'],
  ['in `total`, replaces `a - b` with `max(a - b, 0)`', 10, 'max(…)'],
  ['in `join`, replaces `escape(arg)` with `arg`', 20, 'uses arg'],
  ['in `area`, adds `unit` to `area(…)`; adds `unit = 1`', 12, 'adds unit'],
  ["in `get`, returns `[]` if `method == 'HEAD'`", 16, 'returns early'],
  ['in `create`, now checks `conflict is None or fields is not None`', 16, 'edits a check'],
  ['in `clean`, removes `self.cache.invalidate(key, everything=True)`', 18, 'edits clean'],
  ['changes `README.md`, but no source code', 20, 'changes README.md'],
])('says "%s" within %i letters', ([does, room, gist]) => {
  expect(gistWithin(does, room)).toBe(gist);
});
