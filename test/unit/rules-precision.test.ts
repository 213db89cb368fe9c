import { HAS_GO } from '../support/probing';
import { check, cpp, cs, go, java, js, php, py, ruby, rust, TEXT, ts } from '../support/review';

check(
  'broken-syntax',
  ['error', py('-    return (x)\n+    return (x')],
  // Only Go's own parser may call Go broken.
  [HAS_GO ? 'error' : 'none', go('+if x {\nreturn nil')],
  ['warning', { 'src/new.ts': '+export const a = (;' }],
  ['none', { 'tests/fixtures/new.ts': '+export const a = (;' }],
  ['none', cpp('+BEGIN_MACRO(x\nreturn x;')],
);

check(
  'undefined-name',
  ['error', py('-    return x\n+    return math.floor(x)')],
  ['error', { 'src/a.py': '-import os\nimport re\n\n\ndef far():\n    return os.sep' }],
  ['error', { 'src/a.py': 'class A:\n    size = 1\n    def run(self):\n+        print(size)\n        return 1' }],
  [
    'error',
    { 'src/a.ts': '-import { a, b } from "x";\n+import { a } from "x";\n\nexport function f() {\n  return a(b);\n}' },
  ],
  ['warning', ts('-  return x;\n+  return normalise(x);')],
  ['warning', { 'src/a.js': 'export class A {\n  run() {\n+    this.madeUp();\n  }\n}' }],
  ['warning', go('+x = strings.ToLower(x)\nreturn nil')],
  ['warning', java('+List<String> all = null;\nreturn 1;')],
  ['warning', rust('-x\n+made_up(x)')],
  [
    'none',
    py(
      '+    y, (z, *w) = [v for v in x if (n := len(v))]\n+    with open(y) as f:\n+        return f, z, w, n, dict(k=1), (lambda q, r=2: q + r), x.attr\n    return 1',
    ),
  ],
  [
    'none',
    {
      'src/a.py':
        'try:\n    import numpy as np\nexcept ImportError as e:\n    np = None\ndef run(a: int, *b, c=1, **d):\n+    yield np, a, b, c, d, later, KeyError\n    pass\nlater = 1',
    },
  ],
  ['none', { 'src/a.py': 'from x import *\n+y = anything' }],
  ['none', { 'codemod/__testfixtures__/a.input.js': 'const a = 1;\n+createSlice(a);' }],
  [
    'none',
    js(
      '+  const { a, b: [c = 1], ...d } = x;\n+  for (const e of d) try { console.log(a, c, { e }); } catch (f) { [].map((g) => f + g); }',
    ),
  ],
  ['none', { 'src/a.go': 'package a\nimport "strings"\nfunc F(x string) {\n+x = strings.ToLower(x)\n}' }],
);

check(
  'placeholder',
  ['error', py('    a = 1\n-    b = a\n-    return b\n+    # ... rest of the function unchanged ...')],
  ['error', java('-int a = 1;\n+// ... existing code ...\nreturn 1;'), TEXT],
  ['warning', ts('+  // Your code here\n  return x;')],
  ['none', py('+    # The rest of the string is parsed by the caller.\n    return x')],
  ['none', js('+  return "// ... existing code ...";')],
);

check(
  'stub',
  ['warning', rust('-x + 1\n+todo!()')],
  ['warning', ts('+  throw new Error("Not implemented");'), TEXT],
  ['warning', py('-    y = x + 1\n-    return y\n+    pass')],
  ['warning', { 'src/a.py': 'a = 1\n+def parse(x):\n+    raise NotImplementedError' }],
  ['warning', cs('-return 1;\n+throw new NotImplementedException();')],
  ['none', { 'src/a.py': 'class Base:\n    a = 1\n+    def parse(self):\n+        raise NotImplementedError' }],
  ['none', { 'src/a.go': 'package a\n+func Close() error {\n+return nil\n+}' }],
);

check(
  'conflict-marker',
  ['error', js('+<<<<<<< HEAD\n  return x;\n+=======\n+>>>>>>> theirs')],
  ['error', py('    a = 1\n+=======\n    return a'), TEXT],
  ['none', { 'docs/a.rst': '+Heading\n+=======' }],
  ['none', py('+    """\n+=======\n+    """\n    return x')],
);

check(
  'unreachable-code',
  ['warning', py('+    return 0\n    return x')],
  ['warning', py('+    return 0\n    y = x'), TEXT],
  ['warning', js('  throw x;\n+  cleanUp();')],
  ['warning', go('+return nil\nload(x)\nreturn nil')],
  ['warning', php('+return 0;\necho $x;')],
  ['warning', cpp('+return 0;\nx++;')],
  ['warning', ruby('+  return 0\n  load(x)')],
  ['none', ruby('+  return 0 if x\n  load(x)')],
  ['none', js('+  return inner();\n  function inner() {}')],
  ['none', java('+if (x == null)\n+return 0;\nreturn 1;')],
  ['none', py('+    y = 1\n    if x:\n        return 1\n        old()')],
);

check(
  'duplicate-definition',
  ['warning', { 'src/a.py': 'class A:\n    def f(self):\n        pass\n+    def f(self):\n+        return 1' }],
  ['warning', { 'src/a.js': 'function f() {}\n+export function f() { return 1; }' }],
  ['warning', { 'src/A.java': 'class A {\nvoid f(int a) {}\n+void f(int a) { g(); }\n}' }],
  ['none', { 'src/A.java': 'class A {\nvoid f(int a) {}\n+void f(String a) {}\n}' }],
  [
    'none',
    {
      'src/a.py':
        'class A:\n    @property\n    def f(self):\n        pass\n+    @f.setter\n+    def f(self, v):\n+        pass',
    },
  ],
  ['none', { 'src/a.rs': '#[cfg(unix)]\nfn f() {}\n+#[cfg(windows)]\n+fn f() {}' }],
);

const fixing = (extension: string, ...names: string[]) =>
  Object.fromEntries(
    names.map((name) => [
      `src/${name}.${extension}`,
      extension === 'py'
        ? `def ${name}(x):\n-    return x\n+    return x + 1`
        : `function ${name}(x) {\n-  return x;\n+  return x + 1;\n}`,
    ]),
  );

check(
  'missed-place',
  ['warning', fixing('py', 'read'), { rivals: [fixing('py', 'read', 'write'), fixing('py', 'read', 'write')] }],
  ['info', fixing('js', 'other'), { rivals: [fixing('js', 'read'), fixing('js', 'read')] }],
  ['none', fixing('js', 'read'), { rivals: [fixing('js', 'read', 'write'), fixing('js', 'read')] }],
);
