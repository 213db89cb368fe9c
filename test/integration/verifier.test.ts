import { expect, test } from 'vitest';
import { CART, VERSIONS } from '../support/cart';
import { byId, cart } from '../support/fixtures';
import { FLOAT, message, port } from '../support/tiny-encoder';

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

test('a verifier of feature version 1 gets the columns that it was trained on', () => {
  const [width, pairWidth, addedLines, python] = [48, 44, 18, 34];
  const weights = Float32Array.from({ length: width }, (_, at) => Number(at === addedLines) - Number(at === python));
  const graph = message(
    [1, message([1, 'candidates'], [1, 'weights'], [2, 'logits'], [4, 'MatMul'])],
    [2, 'old'],
    [5, message([1, width], [2, FLOAT], [8, 'weights'], [9, Buffer.from(weights.buffer)])],
    [11, port('candidates', FLOAT, ['groups', 'size', width])],
    [11, port('pairs', FLOAT, ['groups', 'size', 'size', pairWidth])],
    [12, port('logits', FLOAT, ['groups', 'size'])],
  );
  const version = message([1, 'feature_version'], [2, '1']);
  const { outer, repo } = cart();
  outer.write({
    'old.onnx': message([1, 8], [7, graph], [8, message([2, 13])], [14, version]),
    'long.patch': repo.diff({ 'cart.py': `${CART}print(a)\nprint(b)\nprint(c)\n` }),
  });
  const ranking = repo.json('rank', ['--verifier', '../old.onnx', '../clamp.patch', '../long.patch']);
  const chance = (lines: number) => 1 / (1 + Math.E / (1 + lines));
  expect(ranking).toMatchObject({
    verifier: { featureVersion: 1 },
    candidates: [{ probability: expect.closeTo(chance(3), 4) }, { probability: expect.closeTo(chance(1), 4) }],
  });
});
