import { describe, expect, test } from 'vitest';
import { applyPatch } from '../../core/patch/apply';
import { decodePatch, readPatch } from '../../core/patch/read';
import type { TreeEntry } from '../../core/patch/tree';

type Files = Record<string, string | Buffer>;

async function apply(patch: string | Buffer, files: Files) {
  const entries = new Map<string, TreeEntry>(
    Object.entries(files).map(([path, content]) => [path, { mode: '100644', content: Buffer.from(content) }]),
  );
  const read = readPatch(decodePatch(Buffer.from(patch)));
  const { changes, recoveries } = await applyPatch(read, { read: async () => entries });
  return {
    after: Object.fromEntries(changes.map(({ path, after }) => [path, after?.content.toString('latin1') ?? null])),
    recovered: read.recoveries.length + recoveries.length > 0,
  };
}

async function check(
  patch: string | Buffer,
  files: Files,
  expected: Record<string, string | Buffer | null>,
  recovered = false,
) {
  const after = Object.entries(expected).map(([path, text]) => [
    path,
    text === null ? null : Buffer.from(text).toString('latin1'),
  ]);
  expect(await apply(patch, files)).toEqual({ after: Object.fromEntries(after), recovered });
}

const OLD = 'one\n\ntwo\nthree\n';
const NEW = 'one\n\n2\nthree\n';
const HEADER = '--- a/f.txt\n+++ b/f.txt\n';
const BODY = ' one\n \n-two\n+2\n three\n';
const HUNK = `@@ -1,4 +1,4 @@\n${BODY}`;
const PATCH = HEADER + HUNK;
const crlf = (text: string) => text.replaceAll('\n', '\r\n');
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const latin1 = (text: string) => Buffer.from(text, 'latin1');
const mail = (message: string, diff: string) =>
  `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Fix\n\n${message}\n---\n f.txt | 2 +-\n\ndiff --git a/f.txt b/f.txt\n${diff}-- \n2.39.5\n\n`;

describe('every form of the same patch gives the same file', () => {
  test.each<[string, string | Buffer]>([
    ['plain', PATCH],
    ['saved with CRLF', crlf(PATCH)],
    ['saved with CR', PATCH.replaceAll('\n', '\r')],
    ['with a BOM', `\uFEFF${PATCH}`],
    ['UTF-16, as PowerShell saves it', utf16(crlf(PATCH))],
    ['UTF-16 big-endian', utf16(PATCH).swap16()],
    ['no final newline', PATCH.trimEnd()],
    ['blank context without its space', PATCH.replace('\n \n', '\n\n')],
    ['omitted counts', `${HEADER}@@ -3 +3 @@\n-two\n+2\n`],
    ['mnemonic prefixes', `diff --git i/f.txt w/f.txt\n--- i/f.txt\n+++ w/f.txt\n${HUNK}`],
    ['no prefixes', `diff --git f.txt f.txt\n--- f.txt\n+++ f.txt\n${HUNK}`],
    [
      'diff -ru',
      `diff -ru old/f.txt new/f.txt\n--- old/f.txt\t2026-01-02 10:00:00.0 +0100\n+++ new/f.txt\t2026-01-02 10:01:00.0 +0100\n${HUNK}`,
    ],
    ['a backup against the file', `--- f.txt.orig\n+++ f.txt\n${HUNK}`],
    ['coloured', PATCH.replace(/^(.+)$/gm, '\x1b[32m$1\x1b[m')],
    ['mail whose message quotes a diff', mail(`Not this:\n${HEADER}@@ -1 +1 @@\n-x\n+y`, PATCH)],
    ['a series', mail('First', PATCH.replace('+2', '+II')) + mail('Second', PATCH.replace('-two', '-II'))],
    ['fenced in a reply', `Here:\n\n\`\`\`diff\n${PATCH}\`\`\`\n\n- It uses a digit.\n+ Shorter.\n`],
    ['fenced in a list item', `1. Apply:\n${`\`\`\`diff\n${PATCH}\`\`\`\n`.replace(/^(?=.)/gm, '   ')}`],
    ['unfenced, with bullets after it', `${PATCH}\n- It uses a digit.\n- Nothing else changes.\n`],
    ['an envelope', `*** Begin Patch\n*** Update File: f.txt\n@@ one\n \n-two\n+2\n*** End Patch\n`],
    ['SEARCH/REPLACE', 'f.txt\n```\n<<<<<<< SEARCH\ntwo\n=======\n2\n>>>>>>> REPLACE\n```\n'],
    ['SEARCH/REPLACE, named in a sentence', 'In `f.txt`:\n------- SEARCH\ntwo\n=======\n2\n+++++++ REPLACE\n'],
    ['a SWE-bench prediction', JSON.stringify({ instance_id: 'x-1', model_patch: PATCH }, null, 2)],
  ])('%s', (_, patch) => check(patch, { 'f.txt': OLD }, { 'f.txt': NEW }));

  test.each([
    ['counts too small', `${HEADER}@@ -1,2 +1,2 @@\n${BODY}`],
    ['counts too large', `${HEADER}@@ -1,9 +1,12 @@\n${BODY}`],
    ['wrong line numbers', `${HEADER}@@ -70,4 +70,4 @@\n${BODY}`],
    ['a bare @@', `${HEADER}@@\n${BODY}`],
    ['@@ ... @@', `${HEADER}@@ ... @@\n${BODY}`],
    ['context without its space', `${HEADER}@@ -1,4 +1,4 @@\none\n\n-two\n+2\nthree\n`],
    ['trailing spaces', PATCH.replace('-two', '-two  ')],
    ['a wrong line of context', PATCH.replace(' three', ' tree')],
    ['the same prefix on both sides', PATCH.replace('b/f', 'a/f')],
  ])('%s, marked as recovered', (_, patch) => check(patch, { 'f.txt': OLD }, { 'f.txt': NEW }, true));
});

describe('a file keeps its own endings, mark and encoding', () => {
  test.each<[string, string | Buffer, string | Buffer, string | Buffer]>([
    ['an LF patch on a CRLF file', PATCH, crlf(OLD), crlf(NEW)],
    ['a CRLF patch on a CRLF file', crlf(PATCH), crlf(OLD), crlf(NEW)],
    ['CRLF hunks on an LF file', `${HEADER}@@ -1,4 +1,4 @@\n${crlf(BODY)}`, OLD, NEW],
    ['mixed endings', PATCH, 'one\n\r\ntwo\r\nthree\n', 'one\n\r\n2\r\nthree\n'],
    ['a BOM that the patch lacks', `${HEADER}@@ -1 +1 @@\n-one\n+1\n`, '\uFEFFone\n', '\uFEFF1\n'],
    ['a BOM that the file lacks', `${HEADER}@@ -1 +1 @@\n-\uFEFFone\n+\uFEFF1\n`, 'one\n', '1\n'],
    ['a BOM that the patch adds', `${HEADER}@@ -1 +1 @@\n-one\n+\uFEFFone\n`, 'one\n', '\uFEFFone\n'],
    ['a UTF-16 file', PATCH, utf16(crlf(OLD)), utf16(crlf(NEW))],
    ['untouched Latin-1', PATCH, latin1(`${OLD}café\n`), latin1(`${NEW}café\n`)],
    ['a UTF-8 patch on Latin-1', `${HEADER}@@ -1 +1 @@\n-café\n+thé\n`, latin1('café\n'), latin1('thé\n')],
    ['no final newline, unknown to the patch', `${HEADER}@@ -1 +1,2 @@\n one\n+two\n`, 'one', 'one\ntwo'],
    ['a final newline added', `${HEADER}@@ -1 +1 @@\n-one\n\\ No newline at end of file\n+one\n`, 'one', 'one\n'],
    ['a final newline removed', `${HEADER}@@ -1 +1 @@\n-one\n+one\n\\ No newline at end of file\n`, 'one\n', 'one'],
  ])('%s', (_, patch, before, after) => check(patch, { 'f.txt': before }, { 'f.txt': after }));

  test('indented context that lost its space does not shift the added lines', () =>
    check(
      `${HEADER}@@ -1,2 +1,3 @@\n    a\n+    b\n    c\n`,
      { 'f.txt': '    a\n    c\n' },
      { 'f.txt': '    a\n    b\n    c\n' },
      true,
    ));

  test('added lines follow the indentation of the file', () =>
    check(
      'f.py\n<<<<<<< SEARCH\nif a:\n    b()\n=======\nif a:\n    c()\n    d()\n>>>>>>> REPLACE\n',
      { 'f.py': 'def f():\n    if a:\n        b()\n' },
      { 'f.py': 'def f():\n    if a:\n        c()\n        d()\n' },
      true,
    ));
});

describe('structure', () => {
  test.each([
    ['"a/caf\\303\\251 \\"x\\".txt"', '"b/caf\\303\\251 \\"x\\".txt"', 'café "x".txt'],
    ['a/my file.txt', 'b/my file.txt', 'my file.txt'],
    ['a/x b/y.txt', 'b/x b/y.txt', 'x b/y.txt'],
  ])('the path %s', (oldName, newName, path) =>
    check(`diff --git ${oldName} ${newName}\nnew file mode 100644\n`, {}, { [path]: '' }),
  );

  test('a count that is too large does not swallow the next file', () =>
    check(
      `${HEADER}@@ -1,2 +1,2 @@\n-one\n+1\n--- a/g.txt\n+++ b/g.txt\n@@ -1 +1 @@\n-x\n+y\n`,
      { 'f.txt': 'one\n', 'g.txt': 'x\n' },
      { 'f.txt': '1\n', 'g.txt': 'y\n' },
      true,
    ));

  test('edited lines that look like a file header', () =>
    check(
      `${HEADER}@@ -1,2 +1,2 @@\n--- note\n+++ note\n end\n`,
      { 'f.txt': '-- note\nend\n' },
      { 'f.txt': '++ note\nend\n' },
    ));

  test.each(['```', '````'])('fences inside a hunk that is fenced with %s', (fence) =>
    check(
      `${fence}diff\n${HEADER}@@ -1,3 +1,4 @@\n \`\`\`\n-a\n+b\n \`\`\`\n+\`\`\`js\n${fence}\nDone.\n`,
      { 'f.txt': '```\na\n```\n' },
      { 'f.txt': '```\nb\n```\n```js\n' },
    ),
  );

  test('diff -N marks a new file by its timestamp', () =>
    check(
      '--- old/n.txt\t1970-01-01 01:00:00.000000000 +0100\n+++ new/n.txt\t2026-01-01 00:00:00 +0100\n@@ -0,0 +1 @@\n+n\n',
      {},
      { 'n.txt': 'n\n' },
    ));

  test('an envelope adds, deletes and moves', () =>
    check(
      '*** Begin Patch\n*** Add File: n.txt\n+n\n*** Delete File: d.txt\n*** Update File: f.txt\n*** Move to: g.txt\n@@\n-two\n+2\n*** End Patch',
      { 'f.txt': OLD, 'd.txt': 'd\n' },
      { 'n.txt': 'n\n', 'd.txt': null, 'f.txt': null, 'g.txt': NEW },
    ));

  test('two files swap names', () => {
    const move = (from: string, to: string) => `diff --git a/${from} b/${to}\nrename from ${from}\nrename to ${to}\n`;
    return check(move('x', 'y') + move('y', 'x'), { x: 'X\n', y: 'Y\n' }, { x: 'Y\n', y: 'X\n' });
  });

  test('a diff may edit a file that quotes another format', () =>
    check(
      `${HEADER}@@ -1 +1,2 @@\n *** Begin Patch\n+<<<<<<< SEARCH\n`,
      { 'f.txt': '*** Begin Patch\n' },
      { 'f.txt': '*** Begin Patch\n<<<<<<< SEARCH\n' },
    ));
});

describe('a hunk that fits several places', () => {
  const twice = (first: string, second: string) => ({
    'f.txt': `def a():\n  ${first}\n${'\n'.repeat(8)}def b():\n  ${second}\n`,
  });
  const hunk = (header: string) => `${HEADER}${header}\n-  pass\n+  done\n`;

  test('goes to its line', () => check(hunk('@@ -12 +12 @@'), twice('pass', 'pass'), twice('pass', 'done')));
  test('goes to the clearly nearer', () =>
    check(hunk('@@ -11 +11 @@'), twice('pass', 'pass'), twice('pass', 'done'), true));
  test('goes under its anchor', () => check(hunk('@@ def b():'), twice('pass', 'pass'), twice('pass', 'done'), true));
  test.each(['@@', '@@ -7 +7 @@', '@@ -900 +900 @@'])('is refused with only %s', (header) =>
    expect(apply(hunk(header), twice('pass', 'pass'))).rejects.toThrow(
      'line 3: the hunk is ambiguous: it fits 2 places in f.txt (lines 2, 12)',
    ),
  );
});

describe('refusals name their cause', () => {
  const create = (path: string) => `--- /dev/null\n+++ ${path}\n@@ -0,0 +1 @@\n+x\n`;
  test.each([
    ['', 'the patch is empty'],
    ['I could not find the bug.', 'line 1: no diff'],
    [HEADER, 'line 1: the patch is cut off'],
    [`${HEADER}@@ -1 +1 @@\n-one\n+one\n`, 'changes nothing'],
    [`${HEADER}@@ -1,4 +1,4 @@\n`, 'line 3: a hunk has no lines'],
    [HUNK, 'line 1: a hunk comes before'],
    [`${HEADER}-two\n+2\n`, 'line 3: edited lines come before'],
    [`${HEADER}@@@ -1 -1 +1 @@@\n`, 'combined diff'],
    ['3c3\n< two\n---\n> 2\n', 'not in unified format'],
    [PATCH.replace('-two', '-zwei'), 'line 3: the hunk does not match f.txt: it has no line "zwei"'],
    [`${HEADER}@@ -1,2 +1,3 @@\n one\n+\n two\n`, 'f.txt already has this change'],
    [PATCH + HUNK, 'two hunks change the same lines'],
    [PATCH.replaceAll('f.txt', 'g.txt'), 'g.txt does not exist'],
    [create('b/f.txt'), 'f.txt already exists'],
    ['--- a/f.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n', 'lines that its deletion does not list'],
    ['diff --git a/f.txt b/f.txt\nBinary files a/f.txt and b/f.txt differ\n', 'git diff --binary'],
    ['diff --git a/f.txt b/f.txt\nGIT binary patch\nliteral 3\nCxxxxx\n', 'damaged'],
    ['*** Begin Patch\n*** Update File: f.txt\n-two\n', 'line 1: "*** Begin Patch" has no "*** End Patch"'],
    ['f.txt\n<<<<<<< SEARCH\ntwo\n=======\n2\n', 'line 2: this SEARCH block has no ">>>>>>> REPLACE"'],
    ['{"model_patch": "x"}\n{"model_patch": ', 'line 2: this looks like SWE-bench predictions'],
    [create('b/../x'), 'leaves the repository'],
    [create('b/a\\..\\..\\x'), 'leaves the repository'],
    [create('/tmp/x'), 'is absolute'],
    [create('C:\\x'), 'is absolute'],
    [create('b/.git/hooks/pre-commit'), 'enters .git'],
    [create('b/sub/.GIT./config'), 'enters .git'],
    [create('b/git~1/config'), 'enters .git'],
    [`--- old/f.txt\n+++ ../f.txt\n${HUNK}`, 'leaves the repository'],
    ['diff --git a/f.txt b/x\nrename from f.txt\nrename to ../x\n', 'leaves the repository'],
    ['*** Begin Patch\n*** Add File: ../x\n+x\n*** End Patch\n', 'line 2: the path "../x" leaves'],
    [
      `diff --git a/l b/l\nnew file mode 120000\n${create('b/l')}diff --git a/l/x b/l/x\n${create('b/l/x')}`,
      'goes through the symbolic link l',
    ],
  ])('%j', (patch, cause) => expect(apply(patch, { 'f.txt': OLD })).rejects.toThrow(cause));
});
