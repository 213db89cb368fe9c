import { expect, test } from 'vitest';
import { VERSIONS } from '../support/cart';
import { byId, cart } from '../support/fixtures';

test('a finding counts against a candidate, unless its rule is off', () => {
  const { outer, repo } = cart();
  const withLine = (line: string) =>
    repo.diff({ 'cart.py': VERSIONS.clamp.replace(/ +return max/, `        ${line}\n$&`) });
  outer.write({
    'noisy.patch': withLine('print("DEBUG", subtotal)'),
    'unbound.patch': withLine('subtotal += shipping'),
  });
  const rank = () => byId(repo.json('rank', ['../noisy.patch', '../unbound.patch', '../clamp.patch']));

  const before = rank();
  expect(before['../clamp.patch'].rank).toBe(1);
  expect(before['../unbound.patch'].rank).toBe(3);
  expect(before['../unbound.patch'].reasons).toContainEqual(
    expect.objectContaining({ evidence: 'findings', text: 'review finds `undefined-name`' }),
  );

  repo.write({ '.patchjury.json': '{ "rules": { "undefined-name": "off" } }' });
  repo.git('add', '-A');
  repo.git('commit', '-qm', 'Turn a rule off');
  expect(rank()['../unbound.patch'].probability).toBeGreaterThan(before['../unbound.patch'].probability + 0.1);
});
