import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { javascript } from '../../core/evidence/probes/javascript/language';
import { sourceOf, textOf } from '../../core/evidence/probes/script';
import { SyntaxReader } from '../../core/repo/syntax';
import { probing, seedsOf } from '../support/probe-project';
import { sleeper, trialProject } from '../support/trial-project';

const WORKSPACE = {
  'package.json': JSON.stringify({
    name: 'shop',
    type: 'module',
    workspaces: ['packages/*'],
    exports: { '.': './dist/index.mjs', './tax': { import: './dist/tax.mjs' } },
    imports: { '#rate': './src/rate.js' },
  }),
  'tsconfig.json':
    '{ // comment\n"extends": "@absent/config", "compilerOptions": { "paths": { "@/*": ["./src/*"] }, "jsxFactory": "h" } }',
  'src/index.ts': "export * from './cart.js';\nexport type { Item } from './cart';\n",
  'src/cart.ts': `import { round } from '@shop/money';
export interface Item { price: number }
export let calls = 0;
export function total(items: Item[]): number {
  calls++;
  if (items.length === 0) return -0;
  return round(items.reduce((sum, { price }) => sum + price, 0));
}
export const drop = <T,>(items: T[]): void => void items.pop();
`,
  'src/rate.ts': 'export default await Promise.resolve(0.2);\n',
  'src/tax.ts': `import { createRequire } from 'node:module';
import rate from '#rate';
const require = createRequire(import.meta.url);
export const tax = (price: number) => [price * rate, require('../old.cjs').kind, 'import.meta'];
`,
  'src/view.tsx':
    'const h = (tag: string, _: null, text: string) => ({ tag, text });\nexport default () => <b>hi</b>;\n',
  'old.cjs': "module.exports = { kind: 'old', later: () => import('./src/rate.js') };\n",
  'packages/money/package.json': '{ "name": "@shop/money", "main": "dist/index.js" }',
  'packages/money/src/index.ts': 'export const round = (value: number) => Math.round(value * 100) / 100;\n',
};

type Table = [code: string, outcome: string][];

const fileOf = (table: Table) => table.map(([code]) => `${code};`).join('\n');
const paired = (table: Table, outcomes: string[]) => table.map(([code], index) => [code, outcomes[index]]);

describe('JavaScript probes', () => {
  it('loads sources without a build, and observes each statement', async () => {
    const table: Table = [
      ["import { total, drop, calls, Item, absent } from 'shop'", 'runs'],
      ["import { tax } from 'shop/tax'", 'runs'],
      ["import View from '@/view'", 'runs'],
      ["const old = require('./old.cjs')", 'runs'],
      ['const items: Item[] = [{ price: 0.1 }, { price: 0.2 }]', 'runs'],
      ['total(items)', '0.3'],
      ['total([])', '-0'],
      ['calls', '2'],
      ['drop(items)', 'items becomes [{ price: 0.1 }]'],
      ['drop([1, 2])', 'argument 1 becomes [1]'],
      ['tax(10)', '[2, "old", "import.meta"]'],
      ['View()', '{ tag: "b", text: "hi" }'],
      ['(await old.later()).default', '0.2'],
      ['total(null)', 'raises TypeError'],
      ['absent()', 'could not run: shop does not export absent'],
      ["import { lost } from './lost'", 'raises Error'],
      ['const found = lost()', "could not run: importing lost raises Error: Cannot find module './lost'"],
      ['found', "could not run: importing lost raises Error: Cannot find module './lost'"],
      ['console.log("a", 1)', 'prints "a 1"'],
      ['[NaN, , undefined, 1n, "\\u200b", ,]', '[NaN, , undefined, 1n, "\\u{200b}", ,]'],
      [
        '({ b: new Set([2, 1]), a: new Map([[1, new Date(0)]]) })',
        '{ a: new Map([[1, new Date("1970-01-01T00:00:00.000Z")]]), b: new Set([1, 2]) }',
      ],
      ['twice(2)', '4'],
      ['function twice(n: number) { return 2 * n }', 'runs'],
      ['class Ring { self = this; constructor(public size: number) {} }', 'runs'],
      ['new Ring(1)', 'Ring { self: [cycle 1 up], size: 1 }'],
      ['new Promise((resolve) => setTimeout(resolve, 5, "late"))', '"late"'],
      ['Promise.reject(new RangeError("no"))', 'raises RangeError'],
      ['(async function* () { for (;;) yield 0 })()', `yields [${'0, '.repeat(50)}…]`],
      ['void 0', 'undefined'],
    ];
    const watched = { 'src/cart.ts': [6, 7] };
    await probing(
      javascript,
      trialProject(WORKSPACE).repo,
      async ({ file, run }) => {
        expect(paired(table, await file(fileOf(table)))).toEqual(table);

        const setup = ["import { total, calls } from './src/cart'"];
        const seen = "[calls, [].extra, globalThis.extra, process.env.EXTRA, require('fs').extra]";
        const spoils = "Array.prototype.extra = globalThis.extra = process.env.EXTRA = require('fs').extra = total([])";
        const runs = await run([spoils, seen, 'total([{ price: 1 }])'].map((code) => ({ setup, statements: [code] })));
        expect(runs.map(({ outcomes, reached }) => [outcomes.map(textOf), reached])).toEqual([
          [['-0'], ['src/cart.ts:6']],
          [['[0, undefined, undefined, undefined, undefined]'], []],
          [['1'], ['src/cart.ts:6', 'src/cart.ts:7']],
        ]);
        const [first, second] = await file('"a".repeat(5000) + 1; "a".repeat(5000) + 2');
        expect([first?.length, first === second]).toEqual([2000, false]);
      },
      watched,
    );
  });

  it('lets a statement that does not come back cost only itself', async () => {
    const { seconds, alive } = sleeper();
    const table: Table = [
      ['const kept = [1]', 'runs'],
      ['for (;;) {}', 'hangs'],
      ['new Promise(() => {})', 'hangs'],
      ['const code = process.exit(3)', 'exits with 3'],
      ['code', 'could not run: defining code exits with 3'],
      ['process.kill(process.pid, "SIGKILL")', 'crashes'],
      ['for (;;) console.log("x".repeat(1e6))', 'hangs'],
      ['/(?<a>.)(?<a>.)/', 'raises SyntaxError'],
      [`void require('child_process').spawn('sleep', ['${seconds}']).on('error', () => {})`, 'undefined'],
      ['kept', '[1]'],
    ];
    await probing(javascript, trialProject({ 'a.js': '' }).repo, async ({ file }) => {
      expect(paired(table, await file(fileOf(table), 1000))).toEqual(table);
      await expect.poll(alive, { timeout: 30_000 }).toBe(0);
    });
  });

  it('finds seeds in the issue, the tests and the docs', async () => {
    const tests = (more: string) => `import { expect, it } from 'vitest';
import rows from './fixtures/rows';
import { total } from '../src';
it.each(rows)('sums', (prices, sum) => expect(total(prices.map((price) => ({ price })))).toBe(sum));
it('rounds', () => {
  const items = [{ price: 0.001 }];
  ${more}
});`;
    const { repo } = trialProject({
      ...WORKSPACE,
      'README.md': "```js\nimport * as shop from 'shop';\nshop.total([{ price: 7 }]); // => 7\n```\n",
      'test/cart.test.ts': tests(''),
      'test/fixtures/rows.ts': 'export default [[[1, 2], 3]];',
    });
    const issue = 'Empty carts:\n\n```ts\nconst items = [];\nconsole.log(total(items)); // -0, expected 0\n```';
    const edits = { 'test/cart.test.ts': tests('expect(total(items)).toBe(0);') };
    await probing(javascript, repo, async ({ scene }) => {
      const seeds = await seedsOf(javascript, await scene(issue, [{ symbol: 'total', file: 'src/cart.ts' }], edits));
      expect(seeds.map(({ source, script, stated }) => [source, sourceOf(script), stated?.at(-1)])).toEqual([
        ['issue', "import { total } from './src/cart';\ntotal([]);\n", '0'],
        ['candidate', "import { total } from './src/index';\ntotal([{ price: 0.001 }]);\n", '0'],
        ['test', "import { total } from './src/index';\ntotal([{ price: 1 }, { price: 2 }]);\n", '3'],
        ['docs', "import * as shop from 'shop';\nshop.total([{ price: 7 }]);\n", '7'],
      ]);
    });
  });

  it('writes tests that pass on the wanted outcomes and fail on each other one', async () => {
    const library = (wrong: boolean) => `class Box { size = ${wrong ? 2 : 1} }
exports.zero = () => ${wrong ? '-0' : '0'};
exports.box = () => [new Box()];
exports.sorted = (items) => ${wrong ? 'items' : '[...items]'}.sort();
exports.drop = (items) => void items.${wrong ? 'shift' : 'pop'}();
exports.fail = async () => { throw new ${wrong ? 'TypeError' : 'RangeError'}() };
exports.say = () => console.log('%d', ${wrong ? 2 : 1});
exports.count = function* () { for (;;) yield ${wrong ? 2 : 1} };`;
    const { repo } = trialProject({ 'package.json': '{ "name": "kit", "main": "kit.js" }', 'kit.js': library(false) });
    const calls = ['zero()', 'box()', 'sorted([2, 1])', 'drop([1, 2])', 'fail()', 'say()', 'count()'];
    const scripts = calls.map((call) => ({ setup: ["import kit from 'kit'"], statements: [`kit.${call}`] }));
    await probing(javascript, repo, async ({ run, scene }) => {
      const runs = await run(scripts);
      const expectations = scripts.map((script, index) => ({ script, outcome: runs[index]?.outcomes[0] ?? {} }));
      const written = await javascript.regressionTests?.(expectations, {
        ...(await scene('', [])),
        changed: ['kit.js'],
      });
      expect(written).toMatchObject({ path: 'test/kit-behaviour.test.js', count: calls.length });
      for (const wrong of [false, true]) {
        repo.write({ 'kit.js': library(wrong), [written?.path ?? '']: written?.text ?? '' });
        const { stdout } = spawnSync('node', ['--test-reporter=tap', written?.path ?? ''], {
          cwd: repo.root,
          encoding: 'utf8',
        });
        expect(stdout).toContain(`# ${wrong ? 'fail' : 'pass'} ${calls.length}\n`);
      }
    });
  });

  it('names the line of a syntax error', async () => {
    await expect(javascript.split('a()\nb(]', 'p.js', new SyntaxReader())).rejects.toThrow(
      'p.js, line 2: Unexpected token',
    );
  });
});
