import { expect, test } from 'vitest';
import { check, cpp, go, java, js, py, reviewOf, ruby, rust, TEXT, ts } from '../support/review';

check(
  'scratch-file',
  ['warning', { 'reproduce_issue.py': '+import a' }],
  ['warning', { 'test_fix.js': '+console.log(run(1));' }, TEXT],
  ['warning', { 'FIX_SUMMARY.md': '+# Done' }],
  ['warning', { 'src/a.py.orig': '+x' }],
  ['none', { 'pricing.py': '+def price():\n+    return 1' }],
  ['none', { 'test_pricing.py': '+def test_price():\n+    assert price() == 1' }],
  ['none', { 'src/debug.ts': '+export const level = 1;' }],
  ['none', { 'CHANGELOG.md': '+Fixed' }],
);

check(
  'debug-output',
  ['warning', py('+    print(x)\n    return x')],
  ['warning', ts('+  console.log(x);\n  return x;'), TEXT],
  ['warning', go('+fmt.Println(x)\nreturn nil')],
  ['warning', rust('-x\n+dbg!(x)')],
  ['warning', java('+System.out.println(x);\nreturn 1;')],
  ['warning', ruby('+  binding.pry\n  x')],
  ['warning', py('    print(x)\n+    print("DEBUG", x)')],
  ['none', py('    print(x)\n+    print("done")')],
  ['none', py('+    """Use it so:\n+    print(run(1))\n+    """\n    return x')],
  ['none', { 'bin/tool.js': 'run();\n+console.log("done");' }],
);

test('a statement is offered for dropping only where that is safe', async () => {
  const fixOf = async (edits: Record<string, string>) =>
    (await reviewOf(edits)).findings.find(({ rule }) => rule === 'debug-output')?.fix;
  expect(await fixOf(py('+    print(\n+        x)\n    return x'))).toEqual({
    kind: 'drop-lines',
    line: 2,
    endLine: 3,
  });
  expect(await fixOf(py('+    if x:\n+        print(x)\n    return x'))).toBeUndefined();
  expect(await fixOf(js('+  if (x)\n+    console.log(x);\n  return x;'))).toBeUndefined();
  expect(await fixOf(js('+  console.log(x); x++;\n  return x;'))).toBeUndefined();
});

const many = (line: (index: number) => string) => Array.from({ length: 10 }, (_, index) => line(index)).join('\n');

check(
  'reformatting',
  ['warning', js(`${many((n) => `-  f${n}('a',x);`)}\n${many((n) => `+  f${n}("a", x);`)}`)],
  ['info', py('-    return f(x, 1)\n+    return f(\n+        x,\n+        1,\n+    )')],
  ['info', cpp('-return x+1;\n+return x + 1;'), TEXT],
  ['none', py('    if x:\n        f()\n-        g()\n+    g()')],
  ['none', js('-  return "a b";\n+  return "a  b";')],
  ['none', py('-    return (x,)\n+    return (x)')],
);

check(
  'commented-out-code',
  ['warning', py('-    check(x)\n+    # check(x)\n    return x')],
  ['warning', java('+// int y = f(x);\n+// return y;\nreturn 1;'), TEXT],
  ['none', py('+    # For example:\n+    # run(1)\n    return x')],
  ['none', rust('+/// let y = run(1);\n+/// assert_eq!(y, 1);\nx')],
);

check(
  'unused-addition',
  ['warning', { 'src/a.py': '+import os\nx = 1' }],
  ['warning', { 'src/a.ts': '-import { a } from "x";\n+import { a, b } from "x";\na();' }],
  ['warning', { 'src/A.java': '+import java.util.List;\nclass A {}' }],
  ['warning', js('+  const old = x.slice();\n  return x;')],
  ['warning', { 'src/a.go': 'package a\n+func tidyUp() {}' }],
  ['none', { 'src/a.go': 'package a\n+func tidyUp() {}', 'src/b.go': 'package a\nfunc B() {\n+tidyUp()\n}' }],
  ['none', { 'src/__init__.py': '+from .a import run' }],
  ['none', { 'src/a.ts': '+export function added() {}\nexport const a = 1;' }],
  ['none', py('+    y = x\n+    return f"{y}"\n    pass')],
);

const near = py('-    return x\n+    return x + 1');
const setting = { issue: 'run is off by one', rivals: [near, near] };

check(
  'distant-edit',
  ['warning', { ...near, 'src/mail.py': 'def send():\n-    retries = 1\n+    retries = 5' }, setting],
  ['info', { ...near, 'src/mail.js': 'function send() {\n-  wait(1);\n+  wait(5);\n}' }, { issue: setting.issue }],
  ['none', { ...py('-    return x\n+    return x + OFFSET'), 'src/limits.py': 'A = 1\n+OFFSET = 1' }, setting],
);
