import { expect, test } from 'vitest';
import { rateOf } from '../../core/feedback/authors';
import { withProvenance } from '../../core/patch/provenance';
import { parseLines, scratch } from '../support/fixtures';
import { HAS_PYTHON } from '../support/probing';

const total = (body: string) => `def total(price, voucher):\n    return ${body}\n`;
const BODIES = {
  a: 'max(price - voucher, 0)',
  b: 'price - voucher if price > voucher else 0',
  c: 'abs(price - voucher)',
};

function ranked(...more: string[]) {
  const outer = scratch().write({
    'issue.md': 'The total is negative.',
    'probe.py': 'from cart import total\ntotal(1, 3)\n',
  });
  const repo = outer.folder('shop').init({ 'cart.py': total('price - voucher') });
  repo.git('remote', 'add', 'origin', 'https://someone:hunter2@example.com/acme/shop.git');
  for (const [name, body] of Object.entries(BODIES)) {
    const provenance = { diagnosis: '', model: `agent:${name}`, cost: 0.25 };
    outer.write({ [`${name}.patch`]: withProvenance(repo.diff({ 'cart.py': total(body) }), provenance) });
  }
  const ranking = repo.json('rank', ['--issue', '../issue.md', '../a.patch', '../b.patch', '../c.patch', ...more]);
  const rows = (...args: string[]) => parseLines(repo.run(['export', '--format', ...args]).stdout);
  return { outer, repo, ranking, rows };
}

test.skipIf(!HAS_PYTHON)(
  'a runner-up that behaves like the chosen patch is not wrong, and one that goes against an answer says where',
  () => {
    const { repo, ranking, rows } = ranked('--probe-file', '../probe.py');
    const [{ id, options }] = ranking.questions;
    repo.run(['answer', id, options.find(({ outcome }) => outcome === '0').id]);
    repo.run(['choose', '../a.patch']);
    const reason = 'total(1, 3) gives 2, and 0 is wanted.';
    expect(rows('dpo').map(({ rejected_author, rejected_reason }) => [rejected_author, rejected_reason])).toEqual(
      Array(2).fill(['agent:c', reason]),
    );
    expect(rows('kto', '--passed-over-as-bad').sort((x, y) => x.author.localeCompare(y.author))).toMatchObject([
      { repository: 'acme/shop', author: 'agent:a', label: true, reason: '' },
      { repository: 'acme/shop', author: 'agent:c', label: false, reason },
    ]);
  },
);

test('a patch that is also right is a good row, and leaves the choice standing', () => {
  const { outer, repo, rows } = ranked();
  repo.run(['choose', '../a.patch']);
  expect(rows('dpo')).toHaveLength(2);
  expect(repo.run(['choose', '--also', '../b.patch']).stdout).toContain('also right');
  expect(rows('dpo')).toMatchObject([{ author: 'agent:a', rejected_author: 'agent:c' }]);
  expect(
    rows('kto')
      .map(({ author, label, basis }) => `${author} ${label} ${basis}`)
      .sort(),
  ).toEqual(['agent:a true choose', 'agent:b true also-right']);
  for (const format of ['dpo', 'kto', 'groups']) {
    outer.write({ 'named.jsonl': repo.run(['export', '--format', format]).stdout });
    expect(outer.read('named.jsonl')).toMatch(/acme\/shop.*agent:a/);
    for (const more of [[], ['--merge', '../named.jsonl']]) {
      const anonymous = rows(format, '--anonymous', ...more);
      expect([anonymous.length > 0, /acme|agent:|hunter2/.test(JSON.stringify(anonymous))]).toEqual([true, false]);
    }
  }
});

test('each author has its record, with intervals that one issue leaves wide', () => {
  const { repo } = ranked();
  repo.run(['apply', '../b.patch']);
  repo.git('commit', '-qam', 'Clamp the total');
  expect(JSON.parse(repo.run(['feedback', 'authors', '--format', 'json']).stdout).authors).toMatchObject([
    { author: 'agent:b', chosen: { count: 1, of: 1 }, survived: { count: 1, of: 1 }, passed: { of: 0 }, cost: 0.25 },
    { author: 'agent:a', chosen: { count: 0, of: 1 }, survived: { of: 0 } },
    { author: 'agent:c', chosen: { count: 0, of: 1 } },
  ]);
  expect(repo.run(['feedback', 'authors']).stdout).toMatch(/^agent:b\n {2}chosen for 1 of 1 \(21 to 100%\)/);
  const { low, high } = rateOf(Array.from({ length: 100 }, (_, at) => at < 50));
  expect([low, high]).toEqual([expect.closeTo(0.404, 3), expect.closeTo(0.596, 3)]);
});
