import { expect, test } from 'vitest';
import { type Case, check, cs, go, java, js, php, py, reviewOf, rust, TEXT, ts, type Edits } from '../support/review';

const pyLib = (change: string) => ({
  'shop/__init__.py': '',
  'shop/price.py': `-def price(a, b=1):\n+def price(${change}):\n    return a`,
});
const pyUser = (call: string) => ({ 'shop/cart.py': `from .price import price\n${call}` });

check(
  'changed-signature',
  ['error', { ...pyLib('a, rate, b=1'), ...pyUser('price(1)') }],
  ['error', { ...pyLib('a, c=1'), ...pyUser('price(1, b=2)') }],
  ['error', { ...pyLib('b, a=1'), ...pyUser('price(1, 2)') }],
  ['warning', { ...pyLib('a, b=2'), ...pyUser('price(1)') }],
  ['info', { ...pyLib('a, b=2'), ...pyUser('price(1, 5)') }],
  ['info', { ...pyLib('a, b=1, c=2'), ...pyUser('price(1)') }],
  ['info', { ...pyLib('a, rate'), ...pyUser('-price(1)\n+price(1, 2)') }],
  ['info', { ...pyLib('a, rate'), ...pyUser('price(*args)') }],
  ['info', { ...pyLib('a, c=2, b=1'), ...pyUser('price(1, **options)') }],
  ['info', { ...pyLib('a, rate'), 'shop/cart.py': 'from vendor import price\nprice(1)' }],
  ['info', pyLib('a, rate'), TEXT],
  [
    'error',
    {
      'src/a.py': 'class A:\n-    def __init__(self):\n+    def __init__(self, size):\n        pass',
      'src/b.py': 'from a import A\nA()',
    },
  ],
  [
    'error',
    {
      'src/a.py': 'class Cart:\n-    def total(self):\n+    def total(self, rate):\n        pass',
      'src/b.py': 'from a import Cart\ndef f(cart):\n    return cart.total()',
    },
  ],
  [
    'warning',
    {
      'src/a.js': '-export function f(a) {\n+export function f(a, b) {\n  return a * b;\n}',
      'src/b.js': 'import { f } from "./a";\nf(1);',
    },
  ],
  [
    'info',
    {
      'src/a.js': '-export function f(a) {\n+export function f(a, b) {\n  return b ? a : 0;\n}',
      'src/b.js': 'import { f } from "./a";\nf(1);',
    },
  ],
  [
    'error',
    {
      'a/a.go': 'package a\n-func Sum(a int) {}\n+func Sum(a, b int) {}',
      'b/b.go': 'package b\nfunc B() { a.Sum(1) }',
    },
  ],
  [
    'error',
    {
      'src/A.java': 'class A {\n-static void sumUp(int a) {}\n+static void sumUp(int a, int b) {}\n}',
      'src/B.java': 'class B { void f() { A.sumUp(1); } }',
    },
  ],
  ['none', { 'src/A.java': 'class A {\nvoid f(int a) {}\n+void f(int a, int b) {}\n}' }],
  [
    'error',
    {
      'src/a.rs': '-pub fn sum_up(a: u8) {}\n+pub fn sum_up(a: u8, b: u8) {}',
      'src/b.rs': 'fn f() {\n    a::sum_up(1);\n}',
    },
  ],
  [
    'error',
    {
      'src/a.c': '-int sum_up(int a) { return a; }\n+int sum_up(int a, int b) { return a; }',
      'src/b.c': 'int f() {\n  return sum_up(1);\n}',
    },
  ],
  [
    'error',
    {
      'src/A.cs':
        'class A {\n-public void SumUp(int a) {}\n+public void SumUp(int a, int b) {}\nvoid F() {\nSumUp(1);\n}\n}',
    },
  ],
  ['error', { 'lib/a.rb': '-def sum_up(a)\n+def sum_up(a, b:)\nend', 'lib/b.rb': 'sum_up(1)' }],
  [
    'error',
    { 'src/a.php': '<?php\n-function sumUp($a) {}\n+function sumUp($a, $b) {}', 'src/b.php': '<?php\nsumUp(1);' },
  ],
);

const tsLib = {
  'packages/money/src/round.ts':
    '-export function round(a: number) {\n+export function round(a: number, digits: number) {\n  return a;\n}',
};
const barrel = { 'packages/money/src/index.ts': 'export * from "./round.js";' };
const APP = 'packages/app/src/use.ts';

test.each<[string, Edits]>([
  ['an alias', { [APP]: 'import { round as r } from "../../money/src/round";\nr(1);' }],
  ['a namespace', { [APP]: 'import * as money from "../../money/src/round";\nmoney.round(1);' }],
  ['require', { [APP]: 'const { round: r } = require("../../money/src/round");\nr(1);' }],
  ['a barrel', { ...barrel, [APP]: 'import { round } from "../../money/src";\nround(1);' }],
  [
    'a barrel that renames',
    {
      'packages/money/src/index.ts': 'export { round as tidy } from "./round";',
      [APP]: 'import { tidy } from "../../money/src";\ntidy(1);',
    },
  ],
  [
    'a workspace package',
    {
      ...barrel,
      'packages/money/package.json': '{ "name": "@shop/money", "main": "dist/index.js" }',
      [APP]: 'import { round } from "@shop/money";\nround(1);',
    },
  ],
  [
    'inherited tsconfig paths',
    {
      'tsconfig.base.json': '{ // shared\n"compilerOptions": { "paths": { "~money/*": ["packages/money/src/*"] } }, }',
      'packages/app/tsconfig.json': '{ "extends": "../../tsconfig.base.json" }',
      [APP]: 'import { round } from "~money/round";\nround(1);',
    },
  ],
])('a broken caller is found through %s, and a namesake is not', async (_, files) => {
  const { findings, impact } = await reviewOf({
    ...tsLib,
    ...files,
    'packages/app/src/other.ts': 'import { round } from "lodash";\nround(1);\nMath.round(1);',
  });
  expect(findings).toMatchObject([
    { rule: 'changed-signature', related: [{ file: APP, line: 2, message: 'This call does not pass `digits`' }] },
  ]);
  expect(impact).toMatchObject([{ symbol: 'round', change: 'modified', callers: [{ file: APP, line: 2 }], tests: [] }]);
});

test.each([
  'from shop.price import price as p\np(1)',
  'from shop import price\nprice.price(1)',
  'import shop.price\nshop.price.price(1)',
  'import shop.api as api\napi.cost(1)',
])('a broken Python caller is found in %j', async (user) => {
  const { findings } = await reviewOf({
    ...pyLib('a, rate'),
    'shop/api.py': 'from .price import price as cost',
    'app.py': user,
  });
  expect(findings[0].related).toMatchObject([{ file: 'app.py', line: 2 }]);
});

test('impact finds tests that reach a symbol through its caller', async () => {
  const { impact } = await reviewOf({
    'src/a.py':
      'def inner():\n-    return 1\n+    return 2\ndef outer():\n    return inner()\ndef lonely():\n-    return 1\n+    return 2',
    'tests/test_a.py': 'from a import outer\ndef test_it():\n    assert outer()',
  });
  expect(impact).toMatchObject([
    { symbol: 'inner', callers: [{ line: 4 }], tests: [{ file: 'tests/test_a.py', line: 3, via: 'outer' }] },
    { symbol: 'lonely', callerCount: 0, testCount: 0 },
  ]);
});

const renamed = { 'src/a.ts': '-export function old() {}\n+export function fresh() {}' };

check(
  'removed-export',
  ['error', { ...renamed, 'src/b.ts': 'import { old } from "./a";' }],
  ['error', { 'src/a.ts': '-export const a = 1;\n+const a = 1;', 'src/b.ts': 'import { a } from "./a";' }],
  ['error', { 'src/a.ts': '-export default function main() {}', 'src/b.ts': 'import start from "./a";' }],
  ...[
    '-function old() {}\n-export default old;\n+function fresh() {}\n+export default fresh;',
    '-const old = {};\n-export default old;\n+export { keys as default } from "lib";',
  ].map((edit): Case => ['none', { 'src/a.js': edit, 'src/b.js': 'import old from "./a.js";\nold();' }]),
  [
    'none',
    {
      'src/a.js': '-const make = require("lru");\n-module.exports = make({});\n+exports.get = () => 1;',
      'src/b.js': 'const cache = require("./a");\ncache.get();',
    },
  ],
  ['error', { 'src/a.py': 'x = 1\n-def old():\n-    pass', 'src/b.py': 'from a import old' }],
  ['warning', { 'a/a.go': 'package a\n-func Old() {}', 'b/b.go': 'package b\nfunc B() { a.Old() }' }],
  ['info', { ...renamed, 'src/b.ts': '-import { old } from "./a";\n+import { fresh } from "./a";' }],
  ['info', renamed, TEXT],
  [
    'none',
    {
      'src/a.py': '-def old():\n-    pass\n+from c import old',
      'src/b.py': 'from a import old',
      'src/c.py': '+def old():\n+    pass',
    },
  ],
  ['none', { 'src/a.py': 'x = 1\n-def _private():\n-    pass' }],
);

check(
  'large-deletion',
  ['info', { 'src/a.go': '-package a' }],
  ['info', js('-  f();\n'.repeat(50) + '  g();')],
  ['none', js('-  f();\n  g();')],
);

check(
  'project-change',
  ['info', { 'Cargo.toml': '[dependencies]\n+serde = "1"' }],
  ['info', { 'yarn.lock': '+a' }],
  ['info', { '.github/workflows/ci.yml': '+on: push' }],
  ['info', { 'shop/migrations/0002_price.py': '+a = 1' }],
  ['none', { 'django/db/migrations/loader.py': 'a = 1\n+b = 2' }],
);

check(
  'new-effect',
  ['warning', py('+    requests.get(x)\n    return x')],
  ['warning', py('+    open(x, "w").write(x)\n    return x'), TEXT],
  ['warning', js('+  process.env.MODE = x;')],
  ['warning', go('+exec.Command(x).Run()\nreturn nil')],
  ['warning', rust('+std::fs::remove_file("a");\nx')],
  ['none', rust('+out.write_bytes(x);\n+exec(x);\nx')],
  ['info', cs('+Process.Start(x);\nreturn 1;'), { issue: 'Open it in a shell' }],
  ['none', py('    requests.get(x)\n+    requests.post(x)')],
  ['none', js('+  // We used to fetch(x) here.\n+  /a/.exec(x);')],
);

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

check(
  'secret',
  ['error', ts(`+  return "${TOKEN}";`)],
  ['error', { '.env': `+KEY=AKIA${'Q7'.repeat(8)}` }],
  ['warning', java('+String password = "hunter2hunter2";\nreturn 1;')],
  ['none', py('+    password = "password_field"\n    return x')],
  ['none', php('+$token = getenv("TOKEN");')],
);

test('no finding repeats a secret', async () => {
  const { findings } = await reviewOf(py(`+    print("${TOKEN}")\n    return x`));
  expect(findings.map(({ rule }) => rule)).toEqual(['secret', 'debug-output']);
  expect(JSON.stringify(findings)).not.toContain(TOKEN.slice(6));
});

check(
  'weakened-security',
  ['warning', py('-    get(x)\n+    get(x, verify=False)')],
  ['warning', go('+c := tls.Config{InsecureSkipVerify: true}\nreturn nil')],
  ['warning', js('+  connect({ rejectUnauthorized: false });'), TEXT],
  ['warning', { 'src/a.py': '-@login_required\ndef view():\n    pass' }],
  ['none', { 'src/a.py': '-@login_required\n+@permission_required("a")\ndef view():\n    pass' }],
  ['none', py('+    # Never pass verify=False.\n    get(x)')],
);
