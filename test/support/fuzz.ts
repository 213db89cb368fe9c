import fc from 'fast-check';
import { sourceEditOf } from '../../core/agreement/source-edit';
import { boxedVerdicts } from '../../core/evidence/judges/boxed';
import { cleanReply } from '../../core/llm/clean-reply';
import { Query } from '../../core/locate/issue/query';
import { Terminal } from '../../core/terminal/terminal';
import { applyPatch } from '../../core/patch/apply';
import { readPatch } from '../../core/patch/read';
import { SyntaxReader } from '../../core/repo/syntax';
import { review } from '../../core/evidence/review/review';
import { reviewedFiles } from '../../core/evidence/review/reviewed-file';
import { parseSkill } from '../../core/authors/skills/skill';
import { InputError } from '../../core/support/errors';
import { readDiagnostics } from '../../core/evidence/tests/output/diagnostics';
import { readTestOutput } from '../../core/evidence/tests/output/read';
import { editFactsOf } from '../../core/evidence/verifier/edit-facts';
import { issueTermsOf } from '../../core/evidence/verifier/issue-terms';
import { Folder } from './folder';

const FILE = 'def area(w, h):\n    # the "area"\n    return w + h\n';
const HUNK = `@@ -1,3 +1,3 @@ class A:\n def area(w, h):\n     # the "area"\n-    return w + h\n+    return f(w * h, 'x')\n`;
const SCRIPT_HUNK = `@@ -0,0 +1,3 @@\n+export function f(a) { /* c */\n+  try { return a?.b("x"); } catch (e) {}\n+}\n`;

/** Well-formed inputs, which the fuzzers damage and repeat. */
export const SAMPLES = {
  patch: [
    `diff --git a/a.py b/a.py\nindex 1234567..89abcde 100644\n--- a/a.py\t2020-01-01\n+++ b/a.py\n${HUNK}\\ No newline at end of file\n`,
    `Here it is:\n\`\`\`diff\n--- /dev/null\n+++ b/src/b.js\n${SCRIPT_HUNK}\`\`\`\n`,
    `From 1234567890123456789012345678901234567890 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] x\n\n---\ndiff --git "a/a.py" "b/\\303\\251 c.py"\nrename from a.py\nrename to "\\303\\251 c.py"\nold mode 100644\nnew mode 100755\n-- \n2.40\n`,
    'diff --git a/x.bin b/x.bin\nnew file mode 100644\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n',
    '*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ def area(w, h):\n-    return w + h\n+    return 1\n*** End of File\n*** Add File: c.py\n+x = 1\n*** End Patch\n',
    'a.py\n```python\n<<<<<<< SEARCH\n    return w + h\n=======\n    return w * h\n>>>>>>> REPLACE\n```\n',
    JSON.stringify({ instance_id: 'a', model_patch: `--- a/a.py\n+++ b/a.py\n${HUNK}` }),
  ],
  reply: [
    '<think>So "<think>" it is.</think>\n<tool_call>\n{"name": "view", "arguments": {"path": "a\\n.py", "lines": [1, 2],}}\n</tool_call>',
    '<function=view><parameter=path>\na.py\n</parameter></function>\n```json\n{"tool_calls": [{"function": {"name": "view"}}]}\n```',
    'Patch 1 is right. $\\boxed{\\text{patch 1}, {2}}$',
  ],
  command: [
    `rg -n -C2 'a(re)+a' -g '*.py' . | head -n 3 && echo "a $b" || cat a.py 2>/dev/null`,
    `cd src; find . -name '*.py' -not \\( -type d -o -path '*/x' \\) | sort -u | xargs wc -l`,
    `sed -n '1,2p;/[[:alpha:]]\\{2\\}/s/a\\(r\\)/\\1&/g' a.py | grep -E -v "w|h" | cut -d: -f1 | tail -1`,
    'ls -la s?c/[a-z]*.{py,js} $(echo a) <<EOF\nx\nEOF',
  ],
  output: [
    'TAP version 13\n# Subtest: a\n    ok 1 - b # SKIP\n    not ok 2 - c\n      ---\n      error: |-\n        x\n      ...\n    1..2\nnot ok 1 - a\n1..1\n',
    'a.py::T::test_b[1 - 2] PASSED [ 50%]\n____ T.test_c ____\nE   assert 1\nFAILED a.py::T::test_c - boom\n==== 1 failed, 1 passed in 0.1s ====\n',
    'test_a (m.T.test_a) ... ok\nFAIL: test_b (m.T) (i=1)\n------\nRan 2 tests in 0.1s\n\nFAILED (failures=1)\n',
    'FAIL a.test.js\n  g\n    ✓ a (1 ms)\n    ✕ b\n  ● g › b\nTests: 1 failed, 1 passed\n × a.test.ts > g > b 1ms\n▶ g\n  ✔ a (1.1ms)\nℹ pass 1\n',
    '=== RUN   TestA\n--- FAIL: TestA/b (0.00s)\nok  \tpkg\t0.1s\n     Running unittests src/lib.rs (t)\ntest a::b ... FAILED\n---- a::b stdout ----\ntest result: ok. 1 passed\n',
    '<?xml version="1.0"?><testsuite name="s"><testcase classname="c" name="a &amp; b"><failure message="m"><![CDATA[x]]></failure></testcase></testsuite>',
    'pkg test$ jest\npkg test: ok 1\na.ts(1,2): error TS1: x\na.py:1:2: E1 x\nerror[E1]: x\n --> a.rs:1:2\n/a.js\n  1:2  error  x  rule\n',
  ],
  issue: [
    '# `Cart.total()` is wrong\n<!-- note -->\nSee src/a.py:12 and https://example.com/blob/main/a.py#L3\n```\nTraceback (most recent call last):\n  File "a.py", line 3, in area\n    at f (a.js:1:2)\nValueError: "x_y" fooBar\n```\n',
  ],
  skill: [
    '<!-- Patchjury skill, format 1 -->\n# Name\n\nWhy \\*.\n\n## Conditions\n\n- `a` is there\n\n## Operations\n\n1. Do it\n   well\n',
  ],
};
export type Parser = keyof typeof SAMPLES;

const VIEW = { name: 'view', description: '', parameters: { properties: { path: { type: 'string' } } } };

/** Each reader returns false for input that it refuses with a reason, and throws only if it is at fault. */
export async function openReaders() {
  const folder = Folder.temporary().write({ 'a.py': FILE, 'src/b.py': FILE });
  const [terminal, syntax] = [await Terminal.open(folder.root), new SyntaxReader()];
  const tree = { read: async () => new Map([['a.py', { mode: '100644' as const, content: Buffer.from(FILE) }]]) };
  const readers: Record<Parser, (text: string) => unknown> = {
    async patch(text) {
      const patch = readPatch(text);
      editFactsOf(patch, issueTermsOf(''));
      const files = await reviewedFiles(patch, undefined, syntax);
      await review({ issue: '', files, edit: sourceEditOf(patch), rivals: [], settings: new Map(), syntax });
      await applyPatch(patch, tree);
    },
    reply: (text) => [cleanReply({ text }, { messages: [], tools: [VIEW] }), boxedVerdicts(text, 4)],
    command: (text) => terminal.beside({}).run(text),
    output: (text) => [readTestOutput(text), readDiagnostics(text)],
    issue: (text) => [issueTermsOf(text), new Query(text)],
    skill: parseSkill,
  };
  return {
    async read(parser: Parser, text: string) {
      try {
        await readers[parser](text);
        return true;
      } catch (error) {
        if (error instanceof InputError) return false;
        throw error;
      }
    },
    async close() {
      await Promise.all([terminal.close(), syntax.close()]);
      folder.remove();
    },
  };
}

const ODD = ['\0', '\r', '\n', '\uFEFF', '\uD800', '\\', '"', '-1', '99999999999999999999', '__proto__', 'constructor'];

/** A sample with a few pieces cut out, repeated, or replaced by odd text or a piece of another sample. */
export function damaged(parser: Parser) {
  const sample = fc.constantFrom(...SAMPLES[parser]);
  const place = fc.noBias(fc.nat(10_000));
  const piece = fc.tuple(sample, place, fc.nat(80)).map(([text, at, length]) => text.substr(at % text.length, length));
  const edit = fc.tuple(place, fc.nat(20), fc.oneof(piece, fc.constantFrom('', ...ODD), fc.string({ unit: 'binary' })));
  return fc.tuple(sample, fc.array(edit, { maxLength: 4 })).map(([start, edits]) =>
    edits.reduce((text, [number, cut, inserted]) => {
      const at = number % (text.length + 1);
      return text.slice(0, at) + inserted + text.slice(at + cut);
    }, start),
  );
}
