import { afterAll, describe, expect, test } from 'vitest';
import { sourceEditOf } from '../../core/agreement/source-edit';
import type { Scene } from '../../core/evidence/probes/language';
import { sourceOf, type LanguageName, type Script } from '../../core/evidence/probes/script';
import { Varier, type VaryOptions } from '../../core/evidence/probes/vary';
import { namedByPattern } from '../../core/evidence/probes/vary/hints';
import { stringLiteral, stringValue } from '../../core/evidence/probes/vary/literals';
import { shapesOf } from '../../core/evidence/probes/vary/types';
import { review } from '../../core/evidence/review/review';
import { reviewedFiles } from '../../core/evidence/review/reviewed-file';
import { patchFromChanges } from '../../core/patch/from-changes';
import type { FileState } from '../../core/patch/tree';
import { CodeFile } from '../../core/repo/code-file';
import { Codebase } from '../../core/repo/codebase';
import { SyntaxReader } from '../../core/repo/syntax';
import { LinedText } from '../../core/repo/syntax-tree';

const syntax = new SyntaxReader();
afterAll(() => syntax.close());

const stateOf = (text: string): FileState => ({ mode: '100644', content: Buffer.from(text) });

/** Each candidate replaces one text in the first file with another. */
async function varierOf(
  language: LanguageName,
  files: Record<string, string>,
  edits: Record<string, [string, string]>,
  issue = '',
) {
  const [[path, text]] = Object.entries(files) as [[string, string]];
  const base = new Map(Object.entries(files).map(([name, content]) => [name, new CodeFile(name, content)]));
  const candidates = await Promise.all(
    Object.entries(edits).map(async ([id, [from, to]]) => {
      const changes = [{ path, before: stateOf(text), after: stateOf(text.replace(from, () => to)) }];
      const patch = patchFromChanges(changes);
      const reviewed = await reviewedFiles(patch, changes, syntax);
      const [edit, codebase] = [sourceEditOf(patch), new Codebase(base, changes)];
      const { impact } = await review({
        issue,
        files: reviewed,
        edit,
        rivals: [],
        codebase,
        settings: new Map(),
        syntax,
      });
      return { id, changes, files: reviewed, impact };
    }),
  );
  const read = (paths: readonly string[]) =>
    Promise.resolve(new Map(paths.flatMap((name) => (name in files ? [[name, stateOf(files[name]!)] as const] : []))));
  const scene = {
    issue,
    tree: { read },
    paths: Object.keys(files),
    codebase: new Codebase(base, []),
    syntax,
    candidates,
  };
  return Varier.create(language, scene as Omit<Scene, 'base' | 'runOnBase' | 'deadline'> as Scene);
}

const scriptOf = (setup: string[], ...statements: string[]): Script => ({ setup, statements });

/** By the variant's statements, its distance. Every variant must parse. */
async function variantsOf(varier: Varier, extension: string, script: Script, options: Partial<VaryOptions> = {}) {
  const variants = await varier.vary(script, { count: 400, round: 0, apart: [], pool: [], ...options });
  const source = new LinedText(variants.map((one) => sourceOf(one.script)).join(extension === 'ts' ? ';\n' : ''));
  const { tree } = await syntax.parse(`all.${extension}`, source, []);
  expect(tree?.errorLine && source.line(tree.errorLine)).toBeUndefined();
  return new Map(variants.map(({ script: { statements }, distance }) => [statements.join('; '), distance]));
}

const SHOP = {
  'shop/prices.py': `from shop.units import Unit

def total(prices: list[int], tax: float = 0.0, rounding="up", **options) -> int:
    if rounding == "up" or rounding == "down":
        options.get("strict", False)
    return sum(prices)

def mean(prices: list[int]) -> float:
    return total(prices) / len(prices)

def _helper(prices):
    return total(prices)
`,
  'shop/units.py': 'class Unit:\n    def __init__(self, name, **facts):\n        pass\n\nclass Scaled:\n    pass\n',
  'shop/__init__.py': 'from .prices import total, mean\nfrom .units import Unit, Scaled\n',
};
const shop = () =>
  varierOf('python', SHOP, {
    a: ['return sum(prices)', 'return sum(p for p in prices if p < 500)'],
    b: ['return sum(prices)', 'return 0 if isinstance(prices, Scaled) or prices.is_metric else sum(prices)'],
  });

const LINKS = {
  'src/links.ts': `interface Options {
  /** Keeps the last slash, if any. */
  trailing?: boolean;
  style?: 'short' | 'long';
}
export function join(path: string, base: string, options?: Options): string {
  return base + path;
}
export function rank<T>(rows: T[], keys: Array<keyof T>, orders: ('asc' | 'desc')[]) {
  return join('', '');
}
`,
};
const links = () =>
  varierOf('javascript', LINKS, {
    a: ['base + path', 'path.startsWith(base) ? path : base + path'],
    b: ['base + path', '/[;]/.test(path) ? path : base + path'],
    c: ['base + path', "path.endsWith('@') ? path : base + path"],
  });

const SIZES = {
  'sizes.go': `package sizes

import "math/big"

func Round(value float64, digits uint) string {
\treturn ""
}

func Label(value float64, digits uint, unit string) string {
\treturn Round(value, digits) + unit
}

func Huge(n *big.Int) string {
\treturn Round(1, 0)
}
`,
  'go.mod': 'module example.com/sizes\n\ngo 1.21\n',
};
const sizes = () => varierOf('go', SIZES, { a: ['return ""', 'if digits > 6 {\n\t\treturn "?"\n\t}\n\treturn ""'] });

describe('slicing', () => {
  test('keeps what binds or changes the values that a statement reads', async () => {
    const varier = await shop();
    const script = scriptOf(
      ['from shop import (total,\n  mean, Unit)', 'import os', 'unused = 1'],
      ...['tax = 1', 'prices = [1]', 'other = [2]', 'prices.append(3)', 'other.append(4)', 'mean(prices)'],
      ...['tax = 0.2', 'prices[0] = 5', 'f = lambda other: other', 'total(prices, tax=f(tax))', 'later = 1'],
    );
    const statements = [
      'prices = [1]',
      'prices.append(3)',
      'tax = 0.2',
      'prices[0] = 5',
      'f = lambda other: other',
      'total(prices, tax=f(tax))',
    ];
    expect(await varier.slice(script, 9)).toEqual({ setup: script.setup, statements });
    expect(await varier.slice(script, 9, true)).toEqual({ setup: ['from shop import total'], statements });
  });

  test('keeps the call whose effect is looked at, rows of a table, and the test that a script is inside', async () => {
    const varier = await shop();
    const setup = ['from patchjury_probe import inside', 'inside("tests/test_a.py::A::test")'];
    const script = scriptOf(
      setup,
      'Item.objects.create(n=1)',
      'out = Buffer()',
      'self.other()',
      'echo("a", out)',
      'out.getvalue()',
    );
    expect(await varier.slice(script, 4, true)).toEqual({ setup, statements: script.statements.toSpliced(2, 1) });
  });

  test('cuts the imports of JavaScript and Go', async () => {
    const script = scriptOf(
      ["import { join, rank as r } from './src/links';", "const { a, b } = require('./c');"],
      'const { x, y: z } = b',
      '[z].map(r)',
    );
    expect((await (await links()).slice(script, 1, true)).setup).toEqual([
      "import { rank as r } from './src/links';",
      "const { b } = require('./c');",
    ]);
    const go = scriptOf(
      ['import (\n"math/big"\n"time"\n)', 'import "example.com/sizes"'],
      'd := time.Hour',
      'n := big.NewInt(1)',
      'n.SetInt64(2)',
      'sizes.Huge(n)',
    );
    expect(await (await sizes()).slice(go, 3, true)).toEqual({
      setup: ['import "math/big"', 'import "example.com/sizes"'],
      statements: go.statements.slice(1),
    });
  });

  test('a statement that does not parse costs the others nothing', async () => {
    const script = scriptOf([], 'a = 1', 'b = (', 'c = 2', 'a + 1');
    expect((await (await shop()).slice(script, 3)).statements).toEqual(['a = 1', 'a + 1']);
  });
});

describe('varying', () => {
  test('Python: bounds from the diffs, options from the signature and the body, and public callers', async () => {
    const variants = await variantsOf(await shop(), 'py', scriptOf(['from shop import total'], 'total([1, 2])'));
    const natural = [...variants].filter(([, distance]) => distance < 2).map(([text]) => text);
    expect(natural).toEqual(
      expect.arrayContaining([
        'total([])',
        'total([500, 2])',
        'total([1, 499])',
        'total([1, 2], rounding="down")',
        'total([1, 2], strict=True)',
        'total(iter([1, 2]))',
        'from shop import mean; mean([1, 2])',
      ]),
    );
    expect(natural.filter((text) => /_helper|\[.*(None|"\d").*\]/.test(text))).toEqual([]);
  });

  test('formulas take operands, types and flags from the diffs and from other scripts', async () => {
    const setup = ['from shop import Unit, total'];
    const pool = [scriptOf(setup, 'kg = Unit("kg", base=True)', 'idle = 3', 'total(kg**3)')];
    const variants = await variantsOf(await shop(), 'py', scriptOf(setup, 'm = Unit("m")', 'total(m + 1)'), { pool });
    expect([...variants.keys()]).toEqual(
      expect.arrayContaining([
        'm = Unit("m"); total(1 + m)',
        'm = Unit("m"); total(-(m + 1))',
        'm = Unit("m"); total((-m) + 1)',
        'm = Unit("m"); kg = Unit("kg", base=True); total(kg**3)',
        'm = Unit("m", base=True); total(m + 1)',
        'm = Unit("m", metric=True); total(m + 1)',
        'from shop import Scaled; m = Unit("m"); total(Scaled(m + 1))',
      ]),
    );
    expect([...variants.keys()].filter((text) => /m = Unit\((?!"m")/.test(text))).toEqual([]);
  });

  test('TypeScript: keys of options, and first the marks of the pair that is still alike', async () => {
    const script = scriptOf(["import { join } from './src/links';"], "join('/a/b', '/a')");
    expect([...(await variantsOf(await links(), 'ts', script)).keys()]).toEqual(
      expect.arrayContaining([
        "join('/a', '/a/b')",
        "join('/a/b/..', '/a')",
        "join('/a/b', '/a', { trailing: true })",
        "join('/a/b', '/a', { style: 'long' })",
      ]),
    );
    const marksFor = async (other: string): Promise<number[]> => {
      const texts = [...(await variantsOf(await links(), 'ts', script, { count: 20, apart: [['a', other]] })).keys()];
      return [';', '@'].map((mark) => texts.filter((text) => text.replaceAll('; ', '').includes(mark)).length);
    };
    const [[semicolons = 0, ats = 0], [fewSemicolons = 0, manyAts = 0]] = [await marksFor('b'), await marksFor('c')];
    expect(semicolons).toBeGreaterThan(2 * ats);
    expect(manyAts).toBeGreaterThan(2 * fewSemicolons);
  });

  test('Go: only values of the declared types', async () => {
    const variants = [
      ...(
        await variantsOf(await sizes(), 'go', scriptOf(['import "example.com/sizes"'], 'sizes.Label(20, 1, "W")'))
      ).keys(),
    ];
    expect(variants).toEqual(
      expect.arrayContaining(['sizes.Round(20, 1)', 'sizes.Label(20.5, 1, "W")', 'sizes.Label(20, 7, "W")']),
    );
    const fits = /^(sizes\.(Round\(-?[\d.]+, \d+\)|Label\(-?[\d.]+, \d+, ".*"\))(; |$))+$/;
    expect(variants.filter((text) => !fits.test(text))).toEqual([]);
  });

  test('the same calls give the same variants, and a later round gives others', async () => {
    const script = scriptOf([], "join('/a/b', '/a')");
    const rounds = async (): Promise<string[]> => {
      const [varier, texts] = [await links(), [] as string[]];
      for (const round of [0, 1, 2])
        texts.push(...(await variantsOf(varier, 'ts', script, { count: 30, round })).keys());
      return texts;
    };
    const first = await rounds();
    expect(new Set([...first, ...script.statements]).size).toBe(91);
    expect(await rounds()).toEqual(first);
  });
});

test('shrinking drops statements, arguments and items, and inlines variables, the shortest first', async () => {
  const script = scriptOf(['from shop import total, mean'], 'base = 1 + 2', 'total([base * 2, 7], tax=0.123456)');
  const simpler = await (await shop()).shrink(script, 20);
  expect(simpler.map(({ statements }) => statements.join('; '))).toEqual(
    expect.arrayContaining([
      'total([7], tax=0.123456)',
      'total([(1 + 2) * 2, 7], tax=0.123456)',
      'base = 1 + 2; total([base * 2, 7])',
      'base = 1 + 2; total([base * 2, 7], tax=0.1)',
    ]),
  );
  const lengths = [...simpler, script].map((one) => sourceOf(one).length);
  expect(lengths).toEqual(lengths.toSorted((a, b) => a - b));
  expect(new Set(simpler.flatMap(({ setup }) => setup))).toEqual(new Set(['from shop import total']));
});

test('signatures give calls of the changed functions and their public callers', async () => {
  const sourcesOf = async (varier: Promise<Varier>) =>
    (await (await varier).fromSignatures()).map(({ script }) => sourceOf(script).trim());
  expect((await sourcesOf(shop())).slice(0, 2)).toEqual([
    'from shop import total\ntotal([2, 0, 1])',
    'from shop import mean\nmean([2, 0, 1])',
  ]);
  expect(await sourcesOf(links())).toContain(
    `import { rank } from './src/links';\nrank([{ a: 3 }, { a: 1 }, { a: 2 }], ["a"], ['desc'])`,
  );
  expect(await sourcesOf(sizes())).toContain('package sizes\nimport "math/big"\nn := big.NewInt(-1234567)\nHuge(n)');
});

test('reads literals, patterns and types', () => {
  for (const value of ['', 'it\'s "x"', 'a\\u0001\n\0', 'é😀'])
    for (const like of ["''", '""']) expect(stringValue(stringLiteral(value, like))).toBe(value);
  expect(stringLiteral('é\0', "b''")).toBe(String.raw`b'\xe9\x00'`);
  expect(namedByPattern(String.raw`^(?:www\.)?[/?a-z]\s{2,3}$`)).toEqual(['www', '.', '/', '?', 'a', ' ']);
  const kindsOf = (type: string): string =>
    shapesOf(type)
      .map(({ is }) => is)
      .join(' ');
  expect(
    [
      't.Optional[Literal["a", "b"]]',
      '((a: T) => 1 | 2) | keyof T',
      'readonly (A | B)[]',
      '[]byte',
      'map[string][]int',
    ].map(kindsOf),
  ).toEqual(['literal literal nothing', 'function key', 'list', 'bytes', 'map']);
});
