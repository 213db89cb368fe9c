import { expect, test } from 'vitest';
import { check, go, js, py, reviewOf, TEXT } from '../support/review';

check(
  'indentation',
  ['warning', js('  f();\n+\tg();')],
  ['warning', go('\tf()\n+    g()\n\treturn nil'), TEXT],
  ['info', py('    f()\n+    if x:\n+      g()')],
  ['none', py('    f()\n+    if x:\n+        g(1,\n+          2)')],
  ['none', go('\tf()\n+\tg(`\n+    text`)\n\treturn nil')],
);

check(
  'line-endings',
  ['warning', js('  f();\n+  g();\r')],
  ['warning', { 'a.txt': '-a\r\n-b\r\n+a\n+b' }],
  ['none', { 'src/a.py': 'a = 1\r\n+b = 2\r' }],
);

const strings = (mark: string) => `    f(${mark}a${mark})\n`.repeat(8);

check(
  'quotes',
  ['info', py(`${strings('"')}+    f('b')`)],
  ['info', js(`${strings("'")}+    f("b")`)],
  ['none', js(`${strings("'")}+    f("it's")`)],
  ['none', py(`${strings('"')}${strings("'")}+    f('b')`)],
);

const snake = 'def read_all(): pass\ndef write_all(): pass\n';

check(
  'naming',
  ['warning', { 'src/a.py': `${snake}+def closeAll(): pass` }],
  ['warning', { 'src/a.ts': 'function readAll() {}\nfunction writeAll() {}\n+function close_all() {}' }],
  ['none', { 'src/a.py': `${snake}+def close(): pass` }],
  ['none', { 'src/a.py': `${snake}+def setUp(): pass`, 'src/base.py': 'def setUp(): pass' }],
);

const slug = {
  'src/text.py':
    'def slugify(text):\n    """A slug."""\n    words = text.strip().lower().split()\n    return "-".join(words)',
};

check(
  'existing-helper',
  [
    'warning',
    {
      'src/a.py': "a = 1\n+def to_id(s):\n+    parts = s.strip().lower().split()\n+    return '-'.join(parts)",
      ...slug,
    },
  ],
  [
    'warning',
    {
      'src/a.ts': 'let a;\n+const limit = (v, a, b) => Math.min(Math.max(v, a), b);',
      'src/util.ts': 'export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);',
    },
  ],
  [
    'none',
    {
      'src/a.py': 'a = 1\n+def initials(s):\n+    parts = s.strip().upper().split()\n+    return [p[0] for p in parts]',
      ...slug,
    },
  ],
);

test('a clean patch yields nothing, and scores and tiers follow the findings', async () => {
  const clean = await reviewOf(py('-    return x\n+    return max(x, 0)'));
  expect(clean).toMatchObject({ findings: [], quality: { score: 5, tier: 1 } });
  const littered = await reviewOf({ ...py('+    print(x)\n    return x'), 'repro.py': '+run(1)' });
  expect(littered.quality).toMatchObject({ scores: { minimality: 3, approach: 5 }, score: 4.6, tier: 2 });
  expect((await reviewOf({ 'a.test.js': '-it("a", f);\n+it.skip("a", f);' })).quality.tier).toBe(3);
});

test('a fingerprint survives a shift of lines, and tells repeats apart', async () => {
  const prints = async (lead: string) =>
    (await reviewOf(py(`${lead}+    print(x)\n    y = x\n+    print(x)`))).findings.map(
      ({ fingerprint }) => fingerprint,
    );
  expect(await prints('    x += 1\n\n')).toEqual(await prints(''));
  expect(new Set(await prints('')).size).toBe(2);
});
