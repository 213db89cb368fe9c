import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import type { Expectation } from '../../core/evidence/probes/language';
import { python } from '../../core/evidence/probes/python/language';
import { textOf, type Script } from '../../core/evidence/probes/script';
import { CommitTree } from '../../core/repo/commit-tree';
import type { Folder } from '../support/folder';
import { HAS_PYTHON, probing, syntaxReader, tableOf, type Runner, type Table } from '../support/probing';
import { trialProject } from '../support/trial-project';

/** A virtual environment with pytest, Django and pytest-django, which .ci/run makes. */
const FRAMEWORKS = process.env.FRAMEWORKS_VENV;

const SHOP = `"""A shop."""
from __future__ import annotations
import dataclasses

class Plain:
    def __init__(self, size):
        self.size, self._cache, self.me = size, object(), self

class Money:
    def __init__(self, amount, currency):
        self.amount, self._currency = amount, currency
    def __eq__(self, other):
        return (self.amount, self._currency) == (other.amount, other._currency)
    def __repr__(self):
        return f"{self.amount:.0f}"

@dataclasses.dataclass
class Line:
    name: str

def sign(number):
    if number < 0:
        return -1
    else:
        return 1
`;

async function check(run: Runner, table: Table, setup?: string[], statementMs?: number) {
  expect(await tableOf(run, table, setup, statementMs)).toEqual(table);
}

test('a file is split into its statements, also where the grammar refuses it', async () => {
  const syntax = syntaxReader();
  const parts = ['x = """\nif\n"""', '@cache\ndef f():\n    return (1,\n2)', 'try:\n    f()\nexcept E:\n    pass'];
  expect(await python.split(`# Note\r\n${parts.join('\n\n')}\na; b`, 'p.py', syntax)).toEqual([...parts, 'a', 'b']);
  expect(await python.split(`${parts.join('\n')}\n1 +* $\nf()`, 'p.py', syntax)).toEqual([...parts, '1 +* $', 'f()']);
  await expect(python.split('x = 1\nf(x,\ny', 'p.py', syntax)).rejects.toThrow('p.py, line 2: "(" is never closed');
});

describe.skipIf(!HAS_PYTHON)('Python probes', () => {
  test('observe values, output, errors, arguments and lines', async () => {
    const { repo } = trialProject({ 'src/shop.py': SHOP, 'noisy.py': 'print("hello")', 'data.txt': 'ab' });
    const watched = { 'src/shop.py': [1, 2, 23, 24] };
    const missing = "could not run: `from shop import sum` raises ImportError: cannot import name 'sum'";
    await probing(
      python,
      repo,
      async (run) => {
        await check(run, [
          ['import noisy', 'prints "hello"'],
          ['from shop import *', 'runs'],
          ['import asyncio, itertools, os, tempfile, warnings', 'runs'],
          ['[1, 1.0, True, "1", None, (1,)]', "[1, 1.0, True, '1', None, (1,)]"],
          ['{"b": {10, 9}, "a": frozenset()}', "{'a': frozenset(), 'b': {9, 10}}"],
          ['Plain(2)', '<Plain me=<cycle 1 up>, size=2>'],
          ['Money(2.25, "EUR")', "2 <Money, _currency='EUR', amount=2.25>"],
          ['[Line("a"), object(), sign]', "[Line(name='a'), <object>, <function sign>]"],
          ['items = [3, 1]', 'runs'],
          ['list.sort(items)', 'items becomes [1, 3]'],
          ['dict.pop({1: 2}, 1)', '2; {1: 2} becomes {}'],
          ['items.sort()', 'None'],
          ['print("a", end=""), os.system("echo b >&2")', 'prints "ab"; (None, 0)'],
          ['warnings.warn("old", DeprecationWarning)', 'None; warns DeprecationWarning'],
          ['await asyncio.sleep(0, 1)', '1'],
          ['asyncio.sleep(0, 2)', '2'],
          ['async def count():\n    yield 1', 'runs'],
          ['count()', '[1] <iterator>'],
          ['(1 // n for n in (1, 0))', '[1] <iterator, then raises ZeroDivisionError>'],
          ['itertools.repeat(0)', `[${'0, '.repeat(50)}…] <iterator>`],
          ['os.path.abspath("a"), tempfile.mkdtemp()', "('a', '<temporary>')"],
          ['1 +* 2', 'raises SyntaxError'],
          ['input()', 'raises EOFError'],
        ]);
        const failed = await run(['sum([1])', 'total = sum([])', 'total', '2'], ['from shop import sum']);
        expect(failed.outcomes.map((one) => textOf(one).slice(0, missing.length))).toEqual([
          ...[missing, missing, missing],
          '2',
        ]);
        const long = await run(['"a" * 9000 + "b"', '"a" * 9000 + "c"', 'print("a" * 3_000_000)']);
        expect(new Set(long.outcomes.map(textOf)).size).toBe(3);
        expect(long.outcomes.map(({ value, printed }) => (value ?? printed)?.length)).toEqual([2000, 2000, 2000]);
        expect((await run(['sign(1)'], ['from shop import sign', 'sign(-1)'])).reached).toEqual(['src/shop.py:24']);
        expect((await run(['shop.__doc__'], ['import shop'])).outcomes).toEqual([{ value: "'A shop.'" }]);

        // Warm or cold, first or later, in a set-up or not: one text.
        const shared = ['import os, random, asyncio', 'seen = [random.random()]', 'file = open("data.txt")'];
        const writing = [
          'import os, random, asyncio',
          'seen = []',
          'open("made", "x").close()',
          'file = open("data.txt")',
        ];
        for (const setup of [shared, writing, [...shared, 'await asyncio.sleep(0)']]) {
          const statements = [
            'seen.append(1) or (seen, random.random(), hash("a"), file.read(1), sorted(os.listdir()))',
            'await asyncio.to_thread(int) if hasattr(asyncio, "to_thread") else 0',
            'open("data.txt", "a").write("c"), os.mkdir("new"), os.remove("noisy.py"), open("data.txt").read()',
          ];
          const plain = (await run([...setup, ...statements])).outcomes.slice(setup.length);
          expect(plain.at(-1)).toEqual({ value: "(1, None, None, 'abc')" });
          for (let time = 0; time < 2; time++) expect((await run(statements, setup)).outcomes).toEqual(plain);
        }
      },
      watched,
    );
  });

  test('a statement that does not come back costs only itself', async () => {
    const { repo, leftovers } = trialProject({ 'empty.py': '' });
    await probing(python, repo, async (run) => {
      const setup = ['import ctypes, os, sys, time', 'items = [1]', 'os._exit(1)'];
      const spin =
        'while True:\n    try:\n        items.append(print("x" * 999))\n    except BaseException:\n        pass';
      const table: Table = [
        ['open("log", "a").write("a")', '1'],
        [spin, 'hangs'],
        ['9 ** 9 ** 9', 'hangs'],
        ['time.sleep(600)', 'hangs'],
        ['items, open("log").read()', "([1], 'a')"],
      ];
      await check(run, table, setup, 400);
      await check(
        run,
        [
          ['items.clear(), sys.exit("bad")', 'prints "bad"; exits with 1'],
          ['os._exit(3)', 'exits with 3'],
          ['ctypes.string_at(0)', 'crashes'],
          ['bytearray(2 ** 33)', 'runs out of memory'],
          ['os.fork() > 0', 'True'],
          ['while os.fork(): os.wait()', 'raises BlockingIOError'],
          ['items', '[1]'],
        ],
        setup,
      );
    });
    expect(leftovers()).toEqual([]);
  });

  test('without fork, the interpreter is started again', async () => {
    const { repo } = trialProject({ 'hooks/sitecustomize.py': 'import os\ndel os.fork' });
    vi.stubEnv('PYTHONPATH', repo.path('hooks'));
    await probing(python, repo, (run) =>
      check(run, [
        ['import os', 'runs'],
        ['print(hasattr(os, "fork"), open("log", "a").write("a"))', 'prints "False 1"'],
        ['os._exit(3)', 'exits with 3'],
        ['open("log").read()', "'a'"],
      ]),
    );
  });

  test('regression tests fail on each other outcome, and pass on the wanted one', async () => {
    const right = `import warnings
class Box:
    def __init__(self, size): self.size = size
def total(prices): return sum(prices)
def tidy(prices): return sorted(prices)
def tags(text): return {word: len(word) for word in text.split()}
def check(price): raise ValueError(price)
async def fetch(): return iter([1, 2])
def box(): return Box(1)
`;
    const wrong = `${right}
def total(prices): return float(sum(prices))
def tidy(prices): prices.sort(); return prices
def tags(text): print(text); return {word: len(word) for word in text.split()}
def check(price): raise TypeError(price)
async def fetch(): return iter([1])
def box(): return Box(2)
`;
    const tests = `import unittest
from unittest import mock
from shop import total
class Base(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.prices = [1]
    def setUp(self): self.prices = self.prices + [2]
    @mock.patch("os.getlogin", return_value=4)
    def test_total(self, login): self.fail()
`;
    const { repo } = trialProject({ 'shop.py': right, 'tests/__init__.py': '', 'tests/test_shop.py': tests });
    const setup = ['from shop import *'];
    const scripts = [
      ...[['total([])'], ['1 / 0', 'tidy([2, 1])'], ['text = """b\n a"""', 'tags(text)'], ['x = check(1)']],
      ['await fetch()'],
      ['import dataclasses', '@dataclasses.dataclass\nclass Sum: size: int', 'Sum(total([]))'],
    ].map((statements) => ({ setup, statements }));
    scripts.push(inside('tests/test_shop.py::Base::test_total', 'total(self.prices + [login()])'));
    for (const some of [scripts, [{ setup, statements: ['[box()]'] }]]) {
      const { path, count, texts } = await writeTests(repo.write({ 'shop.py': right }), some);
      expect([path, count]).toEqual(['tests/test_shop_regression.py', some.length]);
      expect(texts.at(-1)).toBe(count === 1 ? '[<Box size=1>]' : '7');
      expect(execute(repo, 'python3', '-Bm', 'unittest', path)).toMatch(new RegExp(`Ran ${count} test.*\n\nOK`));
      expect(execute(repo.write({ 'shop.py': wrong }), 'python3', '-Bm', 'unittest', path)).toContain(
        `failures=${count})`,
      );
    }
  });
});

describe.skipIf(!FRAMEWORKS)('probes inside a test', () => {
  const interpreter = join(FRAMEWORKS ?? '', 'bin', 'python');

  test('have pytest’s fixtures and first parameters', async () => {
    const { repo } = trialProject({
      'shop.py': 'def total(prices): return sum(prices)',
      'pytest.ini': '[pytest]\npythonpath = .',
      'tests/conftest.py': 'import pytest\n@pytest.fixture(params=[1, 2])\ndef price(request): yield request.param',
      'tests/test_shop.py': `import pytest
from shop import total
@pytest.fixture
def prices(price): return [price]
class TestTotal:
    def setup_method(self): self.extra = 100
    @pytest.mark.parametrize("more", [10, 20])
    def test_sum(self, prices, more, tmp_path): assert False
def test_plain(prices): assert False
`,
    });
    vi.stubEnv('VIRTUAL_ENV', FRAMEWORKS);
    const { path, texts } = await writeTests(repo, [
      inside('tests/test_shop.py::TestTotal::test_sum', 'total([*prices, more, self.extra]), list(tmp_path.iterdir())'),
      inside('tests/test_shop.py::test_plain[2]', 'total(prices)'),
      inside('tests/test_shop.py::test_gone', 'total([])'),
    ]);
    expect(texts).toEqual(['(111, [])', '2', expect.stringContaining('LookupError: test_shop has no test test_gone')]);
    expect(execute(repo, interpreter, '-Bm', 'pytest', path)).toContain('2 passed, 4 skipped');
    repo.write({ 'shop.py': 'def total(prices): return 0' });
    expect(execute(repo, interpreter, '-Bm', 'pytest', path)).toContain('2 failed, 4 skipped');
  });

  test('have Django’s tables in memory, and never its real database', async () => {
    const { repo } = trialProject({
      'manage.py': 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "config")',
      'config.py': `SECRET_KEY = "x"
INSTALLED_APPS = ["shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "real.db"}}`,
      'shop/__init__.py': '',
      'shop/models.py': 'from django.db import models\nclass Item(models.Model):\n    price = models.IntegerField()',
      'shop/tests.py': `from django.conf import settings
from django.test import TestCase, override_settings
from .models import Item
class Items(TestCase):
    @classmethod
    def setUpTestData(cls): Item.objects.create(price=3)
    @override_settings(TAX=7)
    def test_it(self): pass
`,
      'shop/test_marked.py': 'from .models import Item\ndef test_it(db): pass',
      'suite/runtests.py': `import django, sys
from django.conf import settings
from django.test.runner import DiscoverRunner
settings.configure(INSTALLED_APPS=[sys.argv[1].split(".")[0]], DATABASES={"default": {"ENGINE": "none"}})
django.setup()
sys.exit(DiscoverRunner().run_tests(sys.argv[1:]))`,
      'suite/own/__init__.py': '',
      'suite/own/models.py': '',
      'suite/own/tests.py': 'from django.db import models\nclass Note(models.Model): pass',
    });
    vi.stubEnv('VIRTUAL_ENV', FRAMEWORKS);
    await probing(python, repo, async (run) => {
      const { setup } = inside('shop/tests.py::Items::test_it', '');
      const other = '{"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "real.db"}}';
      const table: Table = [
        ['Item.objects.all(), settings.TAX', '([<Item id=1, price=3>] <QuerySet>, 7)'],
        ['Item.objects.all().delete()', "(1, {'shop.Item': 1})"],
        [`connections = __import__("django").db.ConnectionHandler(${other})`, 'runs'],
        [`connections["default"].cursor()`, 'raises RuntimeError'],
        ['__import__("os").path.exists("real.db")', 'False'],
      ];
      for (let time = 0; time < 2; time++) await check(run, table, setup);
      await check(run, [['Item.objects.count()', '0']], inside('shop/test_marked.py::test_it', '').setup);
      await check(run, [['Note.objects.create()', '<Note id=1>']], inside('suite/own/tests.py', '').setup);
    });
    expect(existsSync(repo.path('real.db'))).toBe(false);
  });
});

function inside(target: string, statement: string): Script {
  return { setup: ['from patchjury_probe import inside', `inside("${target}")`], statements: [statement] };
}

/** Writes the tests that want what these scripts do on HEAD. */
async function writeTests(repo: Folder, scripts: Script[], unwanted?: Expectation['unwanted']) {
  const expectations: Expectation[] = [];
  await probing(python, repo, async (run) => {
    for (const script of scripts)
      expectations.push({
        script,
        outcome: (await run(script.statements, script.setup)).outcomes.at(-1) ?? {},
        unwanted,
      });
  });
  const tree = new CommitTree(repo.root, repo.git('rev-parse', 'HEAD').trim());
  const project = { tree, paths: repo.git('ls-files').split('\n'), syntax: syntaxReader(), changed: ['shop.py'] };
  const { path = '', text = '', count } = (await python.regressionTests?.(expectations, project)) ?? {};
  repo.write({ [path]: text });
  return { path, count, texts: expectations.map(({ outcome }) => textOf(outcome)) };
}

function execute(repo: Folder, command: string, ...args: string[]) {
  const { stdout, stderr } = spawnSync(command, args, { cwd: repo.root, encoding: 'utf8' });
  return stdout + stderr;
}

test.skipIf(!HAS_PYTHON)(
  'a plain value is tested by a plain assertion, unless == would pass an unwanted one',
  async () => {
    const { repo } = trialProject({ 'shop.py': SHOP });
    const scripts = [{ setup: ['from shop import sign'], statements: ['sign(4)'] }];
    const { path } = await writeTests(repo, scripts, [{ value: '-1' }, { raises: { type: 'KeyError', message: '' } }]);
    expect(repo.read(path)).toMatch(/self\.assertEqual\(sign\(4\), 1\)\n$/);
    expect(execute(repo, 'python3', '-m', 'unittest', path)).toMatch(/Ran 1 test.*OK/s);
    for (const unwanted of [
      { value: '1.0' },
      { value: 'True' },
      { value: '1', printed: 'x' },
      { value: "Decimal('1')" },
    ])
      expect(repo.read((await writeTests(repo, scripts, [unwanted])).path)).toContain('_outcome(');
  },
);
