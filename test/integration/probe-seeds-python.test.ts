import { delimiter, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { examineAll } from '../../core/evidence/examine';
import { snippetsIn } from '../../core/evidence/probes/issue-code';
import type { Scene, Seed } from '../../core/evidence/probes/language';
import { playersOf } from '../../core/evidence/probes/players';
import { python } from '../../core/evidence/probes/python/language';
import { examplesIn } from '../../core/evidence/probes/python/seeds/examples';
import { observationsOf } from '../../core/evidence/probes/python/seeds/observations';
import { statementsIn } from '../../core/evidence/probes/python/seeds/statements';
import { CALL_NOT_MADE, sourceOf, textOf } from '../../core/evidence/probes/script';
import { withStage, type Actor } from '../../core/evidence/probes/stage';
import { changedSymbols } from '../../core/evidence/review/changed-symbols';
import { CommitTree } from '../../core/repo/commit-tree';
import { CONFINEMENT } from '../support/confinement';
import type { Files } from '../support/folder';
import { seedsOf } from '../support/probe-project';
import { HAS_PYTHON, syntaxReader } from '../support/probing';
import { trialProject } from '../support/trial-project';

const FRAMEWORKS = process.env.FRAMEWORKS_VENV;

interface Found extends Seed {
  text: string;
  /** By statement: its outcome on the base and on the candidate. */
  did: Record<string, string[]>;
}

/** Every seed for one candidate, run on the base and on it. */
async function seedsFor(files: Files, issue: string, edits: Files): Promise<Found[]> {
  const { repo } = trialProject(files);
  const syntax = syntaxReader();
  const origin = { root: repo.root, commit: repo.git('rev-parse', 'HEAD').trim() };
  const base = { origin, tree: new CommitTree(origin.root, origin.commit) };
  const players = playersOf(
    await examineAll([{ id: 'a', patch: repo.diff(edits).toString(), bases: [base] }], syntax, {}),
  );
  return withStage(base.origin, players, CONFINEMENT, {}, async (stage) => {
    const run =
      (actor: Actor): Scene['runOnBase'] =>
      (scripts) =>
        actor.run(python, scripts, { statementMs: 20_000 });
    const seeds = await seedsOf(python, {
      ...{ issue, syntax, tree: base.tree, base: stage.base, deadline: Infinity, runOnBase: run(stage.base) },
      paths: repo.git('ls-files').trim().split('\n'),
      candidates: players.map(({ id, changes, files: own }) => ({
        ...{ id, changes, files: [...own] },
        impact: own
          .filter(({ role }) => role === 'source')
          .flatMap(changedSymbols)
          .map(({ fullName, file, line }) => ({ symbol: fullName, file: file.path, line, change: 'modified' })),
      })),
    });
    const scripts = seeds.map(({ script }) => script);
    const runs = await Promise.all(
      [stage.base, ...stage.candidates].map((actor) => run(actor)(scripts, { statementMs: 0 })),
    );
    return seeds.map((seed, at) => {
      const did = seed.script.statements.map(
        (code, index) => [code, runs.map((own) => textOf(own[at]?.outcomes[index] ?? {}))] as const,
      );
      return { ...seed, text: sourceOf(seed.script), did: Object.fromEntries(did) };
    });
  });
}

describe('a test’s body as observations', () => {
  it.each([
    ['assert f(1) == 2 and not g(), "why"', ['f(1) → 2', 'g()']],
    ['self.assertEqual(\n    [1],\n    f(\n        "#",\n    ),\n)  # note', ['f("#") → [1]']],
    [
      'raises(KeyError, lambda: f(1))\nself.assertRaisesRegex(OSError, "x", g, 1, b=2)',
      ['f(1) → raises KeyError', 'g(1, b=2) → raises OSError'],
    ],
    ['with pytest.raises(errors.Bad):\n    f(1)', ['f(1) → raises Bad']],
    [
      'for a, b in [(1, 2), (x + 1, 4)]:\n    with self.subTest(a=a):\n        assert f(a=a * 2) == b',
      ['f(a=(1) * 2) → 2', 'f(a=(x + 1) * 2) → 4'],
    ],
    ['for a in ([],):\n    f(a)\n    assert a', ['a = []', 'f(a)', 'a']],
    ['for a in g():\n    assert f(a)', ['seen = []', 'for a in g():\n    seen.append(f(a))', 'seen']],
    ['with zone("UTC"):\n    assert f() is None', ['with zone("UTC"):\n    seen = f()', 'seen → None']],
    ['try:\n    print(f"got {f(1)!r:>9}", "%s" % y)\nexcept Exception:\n    print("no")', ['f(1)', 'y']],
    ['if f(1) == 2:\n    print("ok")\nelse:\n    sys.exit(1)', ['f(1)']],
    ['if x:\n    a = """1\n  2"""', ['if x:\n    a = """1\n  2"""']],
  ])('%j', (code, expected) => {
    const steps = observationsOf(statementsIn(code));
    expect(steps.map(({ code: own, stated }) => (stated ? `${own} → ${stated}` : own))).toEqual(expected);
  });

  it('stay small where loops or prompts would multiply them', () => {
    const loops = [...'abcdefgh'].map((name, depth) => `${' '.repeat(depth)}for ${name} in (1, 2, 3, 4, 5, 6, 7, 8):`);
    expect(observationsOf(statementsIn(`${loops.join('\n')}\n         assert f(a, h)`))).toHaveLength(400);
    const doubled = examplesIn(snippetsIn(`>>> f(1)\n${'>>> _ + _\n'.repeat(60)}`));
    expect(Math.max(...doubled.map(({ code }) => code.length))).toBeLessThan(5000);
  });
});

const PRICES = `def rounded(amount, step=1):
    """
    >>> rounded(7, 5)
    5
    """
    return amount // step * step


class Cart:
    def __init__(self, *prices):
        self.prices = prices

    def total(self):
        return rounded(self.less(2), 10)

    def less(self, voucher):
        return sum(self.prices) - voucher
`;
const CART_TESTS = `import unittest
from shop import Cart


class CartTest(unittest.TestCase):
    def setUp(self):
        self.cart = Cart(9, 20)

    def test_total(self):
        self.assertEqual(len(self.cart.prices), 2)
        self.assertEqual(self.cart.total(), 20)
`;
const SHOP = {
  'shop/__init__.py': 'from .prices import Cart, rounded\n',
  'shop/prices.py': PRICES,
  'shop/units.py': 'def Unit(name):\n    return len(name)\n',
  'tests/test_cart.py': CART_TESTS,
  'tests/test_prices.py': `import os
from shop.prices import Cart, rounded
from shop.units import Unit

kg = Unit('kg')

@pytest.mark.parametrize("amount, expected", [(4, 4), pytest.param(9, 8, id="odd")])
def test_rounded(amount, expected):
    assert rounded(amount, kg) == expected
`,
};

describe.skipIf(!HAS_PYTHON)('Python seeds', () => {
  it('come from the issue, the candidate, the docs, the tests and the calls that those make', async () => {
    const issue = [
      'It rounds down:\n```python\ndef rounded(amount, step=1):\n    return 0\n```',
      '```\n>>> print rounded(19, 10)\n10\n>>> total = Cart(kg, 17).total()\n>>> mystery(1)\n```',
      '`rounded(9, 5)` should be 10.\n```\nTypeError: not code\n```',
    ].join('\n');
    const seeds = await seedsFor(SHOP, issue, {
      'shop/prices.py': PRICES.replace('amount // step', '-(-amount // step)')
        .replace('self.less(2)', 'sum(self.prices) - 2')
        .replace('- voucher', '- abs(voucher)'),
      'tests/test_cart.py': `from shop import rounded\n${CART_TESTS}\n    def test_up(self):\n        self.assertEqual(rounded(self.cart.prices[0], 4), 12)\n`,
      'reproduce.py':
        'import shop, missing\n\ndef main():\n    print("Got", shop.rounded(1, 3))\n\nif __name__ == "__main__":\n    main()\n',
    });
    const of = (source: Seed['source']): Found[] => seeds.filter((seed) => seed.source === source);
    const did = (source: Seed['source']): Found['did'] => Object.assign({}, ...of(source).map((seed) => seed.did));

    expect(seeds[0]).toMatchObject({
      script: { setup: ['from shop import rounded, Cart', 'from shop.units import Unit', "kg = Unit('kg')"] },
      stated: ['10', undefined, undefined, '10'],
    });
    expect(did('issue')).toEqual({
      'rounded(19, 10)': ['10', '20'],
      'total = Cart(kg, 17).total()': ['runs', 'runs'],
      total: ['10', '20'],
      'rounded(9, 5)': ['5', '10'],
    });
    expect(of('candidate').map(({ author }) => author)).toEqual(['a', 'a']);
    expect(did('candidate')).toMatchObject({
      'rounded(self.cart.prices[0], 4)': ['8', '12'],
      'shop.rounded(1, 3)': ['0', '3'],
    });
    expect(did('docs')).toEqual({ 'rounded(7, 5)': ['5', '10'] });
    expect(did('test')).toEqual({
      'self.cart.total()': ['20', '30'],
      'rounded(4, kg)': ['4', '4'],
      'rounded(9, kg)': ['8', '10'],
    });
    expect(of('call').map(({ text }) => text)).toContain('from shop import rounded\nrounded(27, step=10)\n');
    expect(did('call')['call.self.less(2)']).toEqual(['27', `could not run: ${CALL_NOT_MADE}`]);
  });

  it.skipIf(!FRAMEWORKS)('give the models of an issue an app, tables and rows, in memory', async () => {
    vi.stubEnv('PATH', `${join(FRAMEWORKS ?? '', 'bin')}${delimiter}${process.env.PATH ?? ''}`);
    const source = 'from django.db import models\n\ndef newest(rows):\n    return rows.order_by("pk").first()\n';
    const [seed] = await seedsFor(
      {
        'manage.py': 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "config")\n',
        'config.py': 'DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "live"}}\n',
        'recent.py': source,
      },
      'With\nclass Shelf(models.Model):\n\tname = models.CharField(max_length=9)\nclass Book(models.Model):\n\tshelf = models.ForeignKey(Shelf, models.CASCADE)\nI get the oldest:\n>>> newest(Book.objects).shelf.name',
      { 'recent.py': source.replace('first', 'last') },
    );
    expect(seed?.did['newest(Book.objects).shelf.name']).toEqual(["'a'", "'b'"]);
  });
});
