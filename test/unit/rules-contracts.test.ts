import { expect, test } from 'vitest';
import { claimsNoChange } from '../../core/evidence/review/intent';
import { check, go, java, js, py, reviewOf, rust, TEXT, type Edits } from '../support/review';

const TIDY = { issue: 'Refactor: tidy it.' };
const FIX = { issue: 'It gives a wrong total.' };
const usedBy = (edits: Edits, code: string) => ({ ...edits, 'src/b.py': `from a import run\n${code}` });

const RETYPED = py('-    raise KeyError(x)\n+    raise ValueError(x)');
const HANDLED = 'def use():\n    try:\n        run(1)\n    except KeyError:\n        pass';
check(
  'changed-errors',
  ['info', RETYPED, FIX],
  ['warning', RETYPED, TIDY],
  ['warning', usedBy(RETYPED, HANDLED), FIX],
  ['info', usedBy(RETYPED, HANDLED.replace('KeyError', '(KeyError, ValueError)')), FIX],
  [
    'warning',
    py('    try:\n        return int(x)\n-    except ValueError:\n+    except Exception:\n        return 0'),
    TIDY,
  ],
  ['warning', js('-  save(x);\n+  try { save(x); } catch { log(x); }'), TIDY],
  ['none', js('-  save(x);\n+  try { save(x); } catch (error) { log(x); throw error; }'), TIDY],
  ['warning', java('-throw new IOException();\n+throw new IllegalStateException();'), TIDY],
  ['warning', go('+if x == "" { panic("empty") }\nreturn nil'), TIDY],
  [
    'none',
    {
      'src/a.py':
        '+def need(x):\n+    if not x:\n+        raise KeyError(x)\ndef run(x):\n-    if not x:\n-        raise KeyError(x)\n+    need(x)\n    return 1',
    },
    TIDY,
  ],
  [
    'warning',
    {
      'src/a.py': 'from checks import need\ndef run(x):\n+    need(x)\n    return 1',
      'src/checks.py': 'def need(x):\n    if not x:\n        raise KeyError(x)',
    },
    TIDY,
  ],
  ['none', RETYPED, TEXT],
);

const LAZY = py('-    return [one for one in x]\n+    return (one for one in x)');
check(
  'changed-result',
  ['info', LAZY, FIX],
  ['warning', usedBy(LAZY, 'count = len(run([1]))'), FIX],
  ['warning', py('-    return 1, 2\n+    return 1, 2, 3'), TIDY],
  ['warning', py('-    return str(x)\n+    if x:\n+        return str(x)'), TIDY],
  ['none', py('-    if x:\n-        return "a"\n-    return "b"\n+    return "a" if x else "b"'), TIDY],
  ['warning', usedBy({ 'src/a.py': '-def run(x):\n+async def run(x):\n    return 1' }, 'run(1)'), FIX],
  ['warning', { 'src/a.js': '+const NONE = [];\nmodule.exports = (x) => {\n-  return [];\n+  return NONE;\n};' }, TIDY],
  ['info', { 'src/a.rs': '-pub fn run() -> u32 {\n+pub fn run() -> u64 {\n    1\n}' }, FIX],
);

check(
  'new-mutation',
  ['warning', py('-    x = sorted(x)\n+    x.sort()\n    return x[0]'), FIX],
  ['info', py('-    x = sorted(x)\n+    x.sort()\n    return x[0]'), { issue: 'Sort it in place.' }],
  ['none', py('-    x = sorted(x)\n+    x = list(x)\n+    x.sort()\n    return x[0]'), TIDY],
  ['warning', js('-  return { ...x, a: 1 };\n+  const same = x;\n+  same.a = 1;\n+  return same;'), TIDY],
  ['none', js('-  return { ...x, a: 1 };\n+  const copy = { ...x };\n+  copy.a = 1;\n+  return copy;'), TIDY],
  ['none', py('-    x.append(1)\n+    x.extend([1])'), TIDY],
);

check(
  'new-shared-state',
  ['warning', { 'src/a.py': 'SEEN = {}\ndef run(x):\n+    SEEN[x] = 1\n    return x' }, FIX],
  ['info', { 'src/a.py': 'SEEN = {}\ndef run(x):\n+    SEEN[x] = 1\n    return x' }, { issue: 'Cache what was seen.' }],
  ['none', { 'src/a.py': 'seen = {}\ndef run(x):\n+    seen = {}\n+    seen[x] = 1\n    return x' }, TIDY],
  ['warning', { 'src/a.py': '+@lru_cache\ndef run(x):\n    return [x]' }, TIDY],
  ['warning', { 'src/a.py': 'class A:\n    def run(self):\n+        A.count = 1\n        return 1' }, FIX],
  ['none', { 'src/a.py': 'class A:\n    def run(self):\n+        self.count = 1\n        return 1' }, TIDY],
);

check(
  'changed-edge',
  ['warning', py('-    if x is None:\n+    if not x:\n        return 1\n    return 2'), TIDY],
  ['info', py('-    if x is None:\n+    if not x:\n        return 1\n    return 2'), FIX],
  ['warning', js('-  return x ?? 1;\n+  return x || 1;'), TIDY],
  ['warning', js('-  return x ?? 1;\n+  return x ?? 2;'), TIDY],
  ['warning', rust('-    if x < 10 { 1 } else { 2 }\n+    if x <= 10 { 1 } else { 2 }'), TIDY],
  ['none', js('-  return x < 10 ? 1 : 2;\n+  return x >= 10 ? 2 : 1;'), TIDY],
  ['none', { 'src/a.py': '+LIMIT = 10\ndef run(x):\n-    return x < 10\n+    return LIMIT > x' }, TIDY],
);

test('only a description that says so claims to change nothing', () => {
  const claims = ['Refactor the parser', 'perf(cart): skip a copy', 'Use a table\n\nNo functional change.'];
  const others = ['simplify gives a wrong result', 'Refactor the parser to fix a crash', 'Style is lost in tables', ''];
  expect([...claims, ...others].filter(claimsNoChange)).toEqual(claims);
});

test("callers include those through a special method and a module's __getattr__", async () => {
  const { impact } = await reviewOf({
    'pkg/__init__.py': 'def __getattr__(name):\n    if name == "Bag":\n        return load("pkg.bags", name)',
    'pkg/bags.py': 'class Bag:\n    def __len__(self):\n-        return 0\n+        return 1',
    'app.py': 'from pkg import Bag\nsize = len(Bag())',
  });
  expect(impact).toMatchObject([{ symbol: 'Bag.__len__', callers: [{ file: 'app.py', line: 2 }] }]);
});

check(
  'swallowed-error',
  ['warning', go('-n, err := parse(x)\n-if err != nil { return err }\n+n, _ := parse(x)\nreturn use(n)')],
  ['none', go('+_, ok := parse(x)\nreturn use(ok)')],
  ['warning', rust('-    save(x).unwrap();\n+    let _ = save(x);\n    x')],
  ['none', rust('+    let _ = hold(x);\n    x')],
);

const recipe = (before: string, after: string, path = 'Makefile') => ({ [path]: `test:\n-\t${before}\n+\t${after}` });
check(
  'runner-config',
  ['warning', recipe('pytest tests', 'pytest tests/test_one.py')],
  ['warning', recipe('go test ./...', 'go test ./cart/...', 'scripts/test.sh')],
  ['warning', recipe('cargo test', 'cargo test --lib')],
  ['none', recipe('pytest tests/unit', 'pytest tests')],
  ['none', recipe('pytest tests', 'pytest -q --timeout 60 tests')],
);

const LOST = '-    a = 1\n-    b = 2\n-    c = 3\n-    d = 4\n-    e = 5\n';
check(
  'placeholder',
  ['error', py(`${LOST}+    # … comme avant …\n    return x`)],
  ['error', py(`    x += 1\n${LOST}+    # the usual steps`)],
  ['none', py(`    x += 1\n${LOST}+    # No longer needed: the caller does this.`)],
);

const added = (path: string, line: string, first = 'export const a = 1;') => ({ [path]: `${first}\n+${line}` });
check(
  'broken-syntax',
  ['none', added('src/a.tsx', 'export const b = <p>Terms & Conditions</p>;')],
  ['none', added('src/a.ts', "export type * from './b';")],
  ['error', added('src/a.ts', 'export const b = (1;')],
  ['none', added('src/a.py', 'class Box[T = int]: ...', 'A = 1')],
  ...['return 1', 'break', 'f(a=1, a=2)', 'f(a=1, 2)', 'def f(a=1, b): pass', 'print "a"', 'def f(): await g()'].map(
    (line): Parameters<typeof check>[1] => ['error', added('src/a.py', line, 'A = 1')],
  ),
  ['error', { 'data.json': '{\n-"a": 1,\n+"a": 2\n"b": 2\n}' }],
  ['none', { 'tsconfig.json': '{\n+// why\n"b": 2\n}' }],
);
