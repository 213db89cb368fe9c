import { afterAll, expect, test } from 'vitest';
import { newSyntaxError } from '../../core/authors/built-in/syntax-check';
import { titleOf } from '../../lab/curriculum/history-source';
import { leakedLine } from '../../lab/curriculum/leaks';
import { mutableFunctions, type Mutation } from '../../lab/curriculum/mutations';
import { issueFromSymptoms } from '../../lab/curriculum/symptoms';
import { learnability } from '../../lab/evolve/selection';
import { SyntaxReader } from '../../core/repo/syntax';
import { LinedText } from '../../core/repo/syntax-tree';

const syntax = new SyntaxReader();
afterAll(() => syntax.close());

async function mutantsOf(path: string, text: string) {
  const source = new LinedText(text);
  const functions = mutableFunctions((await syntax.parse(path, source, [[1, source.lineCount]])).tree!);
  const applied = ({ start, end, text: put }: Mutation) => text.slice(0, start) + put + text.slice(end);
  const mutants = functions.flatMap(({ mutations }) => mutations.map(applied));
  const traps = functions.map(({ trap }) => applied(trap));
  for (const one of [...mutants, ...traps]) expect(await newSyntaxError(syntax, path, text, one)).toBeUndefined();
  return { mutants, traps };
}

test.each([
  ['a.py', 'def f(a, b):\n    return a <= b\n'],
  ['a.js', 'const f = (a, b) => { return a <= b; };\n'],
  ['a.ts', 'class A { f(a: Map<string, number>, b: number) { return a.size <= b; } }\n'],
  ['a.go', 'package a\nfunc f(a int, b int) bool {\n\treturn a <= b\n}\n'],
  ['A.java', 'class A { boolean f(List<Integer> c, int a, int b) { return a <= b; } }\n'],
  ['a.rs', 'fn f(a: Vec<u8>, b: usize) -> bool { a.len() <= b }\n'],
  ['a.cs', 'class A { bool F(int a, int b) { return a <= b; } }\n'],
  ['a.rb', 'def f(a, b)\n  a <= b\nend\n'],
  ['a.php', '<?php function f($a, $b) { return $a <= $b; }\n'],
  ['a.cpp', 'bool f(std::vector<int> c, int a, int b) { return a <= b; }\n'],
])('%s: only the operator changes, and the trap parses', async (path, text) => {
  const { mutants, traps } = await mutantsOf(path, text);
  expect([mutants, traps.length]).toEqual([[text.replace('<=', '<')], 1]);
});

test('strings, comments, defaults, loop conditions and top-level code are left alone', async () => {
  const text =
    'N = 1 + 2\ndef f(a=True):\n    """a < b"""\n    while a < N:  # a + 1\n        a = "x" + a\n    return a\n';
  expect((await mutantsOf('a.py', text)).mutants).toEqual([]);
});

test('guards, calls, negations and arguments', async () => {
  const text = 'def f(a, b):\n    """Doc."""\n    if not a:\n        return b\n    log(a, b)\n    return a.strip()\n';
  const { mutants, traps } = await mutantsOf('a.py', text);
  const changes = [
    ['    if not a:\n        return b\n', ''],
    ['not a', 'a'],
    ['    log(a, b)\n', ''],
    ['log(a, b)', 'log(b, a)'],
    ['.strip()', ''],
  ];
  expect(mutants).toEqual(changes.map(([from, to]) => text.replace(from!, to!)));
  expect(traps[0]).toContain('"""Doc."""\n    raise SystemError("reached")\n    if not a');
});

test.each([
  ['Use `return price - voucher` there.', true],
  ['```diff\n+    return price-voucher;\n```', true],
  ['The total should be the price less the voucher.', false],
  ['It does `return price + voucher`.', false],
  ['It ends in `return None`.', false],
])('%j gives away the fix: %s', (issue, leaks) => {
  const leak = leakedLine(issue, ['    return price - voucher', 'return None'], ['    return price + voucher']);
  expect(leak !== undefined).toBe(leaks);
});

const file = (text: string) => ({ mode: '100644' as const, content: Buffer.from(text) });
const FIX = [
  { path: 'shop/cart.py', before: file('total = price + voucher\n'), after: file('total = clamp(price)\n') },
];

test('an issue keeps the symptom, and neither the place nor the line', () => {
  const message =
    'File "shop/cart.py", line 1\ntotal = price + voucher\n^^^^\ncart.py:1: in total\nAssertionError: 7 != 3 ```';
  const issue = issueFromSymptoms({ tests: new Map([['test_total', { status: 'failed', message }]]) } as never, FIX);
  expect(issue).toBe(
    "1 test fails, and the fault is in the code under test.\n\n```\ntest_total\nAssertionError: 7 != 3 '''\n```",
  );
});

test.each([
  ['fix(cart): negative total by clamping it (#12)', 'Bug: negative total'],
  ['Fix missing clamp in total', undefined],
  ['Fix: use the price alone', undefined],
  ['Clamp the total', undefined],
])('the subject "%s" gives the title %s', (subject, title) => {
  expect(titleOf(subject, FIX)).toBe(title);
});

test('without a gradient, a task is worth most when it is solved half of the time', () => {
  expect([0, 0.25, 0.5, 1].map(learnability)).toEqual([0, 0.5, 1, 0]);
});
