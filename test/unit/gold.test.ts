import { afterAll, expect, test } from 'vitest';
import { goldLocations } from '../../core/locate/gold';
import { f1, isAccurateAt, keysOf, locationOfKey } from '../../core/locate/levels';
import type { Tree } from '../../core/patch/tree';
import { SyntaxReader } from '../../core/repo/syntax';

const syntax = new SyntaxReader();
afterAll(() => syntax.close());

function treeOf(files: Record<string, string>): Tree {
  const entries = Object.entries(files).map(
    ([path, text]) => [path, { mode: '100644', content: Buffer.from(text) }] as const,
  );
  return { read: () => Promise.resolve(new Map(entries)) };
}

/** Takes a whole file in which a line starting with + is added and one starting with - is removed. */
async function goldOf(path: string, edit: string, { header = true, ending = '\n' } = {}) {
  const lines = edit.split('\n').map((line) => (/^[-+]/.test(line) ? line : ` ${line}`));
  const [before, after] = ['+', '-'].map((other) => lines.filter((line) => !line.startsWith(other)));
  const range = header ? `@@ -1,${before.length} +1,${after.length} @@` : '@@';
  const patch = `--- a/${path}\n+++ b/${path}\n${range}\n${lines.join('\n')}\n`;
  const gold = await goldLocations(
    patch,
    treeOf({ [path]: before.map((line) => line.slice(1) + ending).join('') }),
    syntax,
  );
  return gold.map(({ class_name, function_name }) => `${class_name ?? ''}.${function_name ?? ''}`).sort();
}

// "." is the file alone, "A." a class, ".f" a function and "A.f" a method.
test.each([
  ['an edit in a method', 'a.py', 'class A:\n  def f(self):\n-    return 1\n+    return 2', ['A.f']],
  ['an added line', 'a.py', 'def f():\n+  check()\n  return 1\ndef g(): pass', ['.f']],
  ['a decorator', 'a.py', '+@cache\ndef f(): pass', ['.f']],
  ['a nested function', 'a.py', 'def f():\n  def g():\n-    a()\n+    b()', ['.f']],
  ['a deleted function', 'a.py', '-def f(): pass\ndef g(): pass', ['.f']],
  ['a new method', 'a.py', 'class A:\n  def f(self): pass\n+  def g(self): pass', ['A.']],
  ['a class attribute', 'a.py', 'class A:\n+  x = 1\n  def f(self): pass', ['A.']],
  ['an import and a global', 'a.py', '+import os\n-X = 1\ndef f(): pass', ['.']],
  ['new definitions', 'a.py', 'def f(): pass\n+def g(): pass\n+class B:\n+  def f(self): pass', ['.']],
  ['prose', 'a.py', 'def f():\n  """\n-  Old.\n+  New.\n  """\n+\n+  # why\n  pass', []],
  ['a string that is data', 'a.py', 'def f():\n  return """\n-# old\n+# new\n"""', ['.f']],
  ['code before a comment', 'a.py', 'def f():\n+  g()  # why\n  pass', ['.f']],
  ['a method', 'a.js', 'class A {\n  f() {\n+    g();\n  }\n  h = () => {\n+    g();\n  };\n}', ['A.f', 'A.h']],
  ['a prototype', 'a.js', 'A.prototype.f = function () {\n+  g();\n};', ['A.f']],
  ['an export', 'a.js', 'exports.f = function () {\n+  g();\n};', ['.f']],
  [
    'a rule',
    'a.js',
    'module.exports = {\n+  meta: 1,\n  create(c) {\n    return { X() {\n+      g();\n    } };\n  },\n};',
    ['.', '.create'],
  ],
  ['a wrapper', 'a.js', 'module.exports = function (A) {\n  A.f = async () => {\n+    g();\n  };\n};', ['A.f']],
  ['an immediate call', 'a.js', '(function () {\n  function f() {\n+    g();\n  }\n})();', ['.f']],
  ['an unnamed export', 'a.js', 'export default function (x) {\n  const g = () => 1;\n+  g();\n}', ['.default']],
  ['comments', 'a.js', '/**\n+ * New.\n */\nfunction f() {\n+  // why\n}', []],
  ['types', 'a.ts', 'interface A {\n+  x: 1;\n}\nexport const f = <T>(x: T) => {\n+  g();\n};', ['.f', 'A.']],
  ['a component', 'a.tsx', 'const Row = memo((p: P) => {\n+  g();\n  return <b />;\n});', ['.Row']],
  [
    'receivers',
    'a.go',
    'package a\ntype A struct{}\nfunc (a *A[T]) F() {\n+  g()\n}\n+func (a A) G() {}',
    ['A.', 'A.F'],
  ],
  [
    'an inner class',
    'A.java',
    'class A {\n+  int x;\n  class B {\n+    @Override\n    void f() {}\n  }\n}',
    ['A.', 'B.f'],
  ],
  [
    'an impl',
    'a.rs',
    "impl<T> fmt::Debug for &'a m::A<T> {\n+  #[inline]\n  fn f() {}\n+  fn g() {}\n}",
    ['A.', 'A.f'],
  ],
  ['a cfg macro', 'a.rs', 'cfg_rt! {\n+  /// New.\n  fn f() {\n+    g();\n  }\n}', ['.f']],
  ['a namespace', 'A.cs', 'namespace N {\nclass A {\n  void F() {\n+    G();\n  }\n}\n}', ['A.F']],
  [
    'a module',
    'a.rb',
    'module M\n  def self.f\n+    g\n  end\n  class A\n    def ok?\n+      g\n    end\n  end\nend',
    ['A.ok?', 'M.f'],
  ],
  ['a method', 'a.php', '<?php\nclass A {\n  function f() {\n+    g();\n  }\n}', ['A.f']],
  ['a template', 'a.cpp', 'namespace n {\ntemplate <class T>\nT* A<T>::f() {\n+  g();\n}\n}', ['A.f']],
  [
    'macros',
    'a.h',
    'LIB_BEGIN\nclass LIB_API A {\n  LIB_INLINE bool operator==(A a) LIB_NOEXCEPT {\n+    g();\n  }\n};',
    ['A.operator=='],
  ],
  ['a function', 'a.c', 'static int *f(void) {\n+  g();\n}', ['.f']],
  ['a language with no parser', 'a.kt', 'fun f() {\n+  g()\n}', ['.']],
  ['a test', 'tests/test_a.py', 'def f():\n+  g()\n  pass', []],
  ['documentation', 'README.md', 'Old\n+New', []],
])('gold: %s in %s', async (_, path, edit, expected) => {
  expect(await goldOf(path, edit)).toEqual(expected);
  expect(await goldOf(path, edit, { header: false, ending: '\r\n' })).toEqual(expected);
});

test('a renamed file is known by its old name, and a new or binary one counts for nothing', async () => {
  const patch = [
    'diff --git a/s/a.py b/s/b.py\nrename from s/a.py\nrename to s/b.py\n--- a/s/a.py\n+++ b/s/b.py\n@@ -1,2 +1,2 @@\n def f():\n-  a()\n+  b()',
    'diff --git a/s/c.py b/s/c.py\nnew file mode 100644\n--- /dev/null\n+++ b/s/c.py\n@@ -0,0 +1 @@\n+x = 1',
    'diff --git a/a.png b/a.png\nBinary files a/a.png and b/a.png differ\n',
  ].join('\n');
  const gold = await goldLocations(patch, treeOf({ 's/a.py': 'def f():\n  a()\n' }), syntax);
  expect(gold).toEqual([{ file: 's/a.py', function_name: 'f' }]);
  await expect(goldLocations(patch, treeOf({}), syntax)).rejects.toThrow('s/a.py does not exist');
});

test('each level has its own keys', () => {
  const locations = [
    { file: 'a' },
    { file: 'a', class_name: 'B' },
    ...['b:C.m', 'b:Outer.C.n', 'b:f'].map(locationOfKey),
  ];
  expect(keysOf(locations, 'file')).toEqual(['a', 'b']);
  expect(keysOf(locations, 'module')).toEqual(['a:B', 'b:C', 'b:f']);
  expect(keysOf(locations, 'function')).toEqual(['b:C.m', 'b:C.n', 'b:f']);
});

test('F1 is over sets, and Acc@k asks for as many gold keys as fit', () => {
  expect([f1(['a', 'a', 'b'], ['a']), f1(['b'], ['a']), f1([], [])]).toEqual([2 / 3, 0, 0]);
  expect([1, 2, 3].map((k) => isAccurateAt(k, ['a', 'x', 'b'], ['a', 'b']))).toEqual([true, false, true]);
  expect(isAccurateAt(1, ['a'], [])).toBe(false);
});
