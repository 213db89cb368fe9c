import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onPatchLines } from '../../core/case/candidate-content';
import { revise, type Cut, type Revision } from '../../core/case/fixes';
import { applyPatch } from '../../core/patch/apply';
import { readPatch } from '../../core/patch/read';
import type { FileState } from '../../core/patch/tree';
import { pairsOf, writePatch, type FilePair } from '../../core/patch/write';
import type { Finding } from '../../core/evidence/review/finding';
import { encodeExactly } from '../../core/support/text';
import { scratch } from '../support/fixtures';

const state = (content: string | Buffer): FileState => ({ mode: '100644', content: Buffer.from(content) });
const pair = (before?: string | Buffer, after?: string | Buffer, path = 'a.py'): FilePair => ({
  oldPath: path,
  path,
  before: before === undefined ? undefined : state(before),
  after: after === undefined ? undefined : state(after),
});
const hunk = (line: number, endLine = line): Cut => ({ file: 'a.py', line, endLine, fix: { kind: 'drop-hunk' } });
const lines = (line: number, endLine = line): Cut => ({ ...hunk(line), fix: { kind: 'drop-lines', line, endLine } });
const revised = (one: FilePair, revision: Revision) => revise([one], revision).at(0)?.after?.content;

test.each<[string, string | undefined, string | undefined, Cut[], string | undefined]>([
  ['lines go and the rest of their hunk stays', 'a\nb\n', 'a\nlog\nB\n', [lines(2)], 'a\nB\n'],
  ['a hunk gives back what it replaced', 'a\nb\nc\nd\n', 'A\nb\nC\nC\nd\n', [hunk(4)], 'A\nb\nc\nd\n'],
  ['a deletion comes back from the line after', 'a\nb\nc\nd\n', 'a\nc\nD\n', [hunk(2)], 'a\nb\nc\nD\n'],
  ['a deletion at the end comes back', 'a\nb\nc\n', 'A\nb\n', [hunk(2)], 'A\nb\nc\n'],
  ['a finding over two hunks takes both', 'a\nb\nc\nd\ne\n', 'A\nb\nC\nd\nE\n', [hunk(1, 3)], 'a\nb\nc\nd\nE\n'],
  ['cuts may overlap', 'a\nb\nc\n', 'x\ny\nb\nz\nC\n', [lines(1), hunk(2), hunk(1), lines(4)], 'a\nb\nC\n'],
  ['endings and the BOM stay', '\uFEFFa\r\nb\r\n', '\uFEFFlog\r\na\r\nB\r\n', [lines(1)], '\uFEFFa\r\nB\r\n'],
  ['an open last line comes back open', 'a\nb\nc', 'A\nb\nC\n', [hunk(3)], 'A\nb\nc'],
  ['a file that is back as it was is left out', 'a\n', 'a\nlog\n', [lines(2)], undefined],
  ['a new file that is emptied is left out', undefined, 'log\n\n', [lines(1)], undefined],
  ['a deleted file comes back whole', 'a\n', undefined, [hunk(1)], undefined],
])('%s', (_, before, after, cuts, expected) => {
  const result = revise([pair(before, after)], { cuts });
  expect(result.map((one) => one.after?.content.toString())).toEqual(expected === undefined ? [] : [expected]);
});

test('a cut that meets no edit, or no file, is refused', () => {
  expect(() => revised(pair('a\nb\nc\n', 'A\nb\nc\n'), { cuts: [hunk(3)] })).toThrow('no edit at line 3');
  expect(() => revised(pair('a\n', 'A\n', 'b.py'), { cuts: [hunk(1)] })).toThrow('does not change a.py');
});

test('dropping a renamed file takes back both halves', () => {
  const pairs = pairsOf([
    { path: 'old.py', before: state('a\n') },
    { path: 'a.py', after: state('A\n'), movedFrom: 'old.py' },
    { path: 'b.py', after: state('b\n') },
  ]);
  const left = revise(pairs, { cuts: [{ ...hunk(1), fix: { kind: 'drop-file' } }] });
  expect(left.map(({ path }) => path)).toEqual(['b.py']);
});

test.each(['latin1', 'utf16le', 'utf8'] as const)(
  'typing over a %s file keeps its encoding and endings',
  (encoding) => {
    const bytes = (text: string) => Buffer.from((encoding === 'latin1' ? '' : '\uFEFF') + text, encoding);
    const typed = revised(pair(bytes('é\r\n'), bytes('é\r\nb\r\n')), { file: 'a.py', text: 'é\nü\nb\n' });
    expect(typed).toEqual(bytes('é\r\nü\r\nb\r\n'));
  },
);

test('a written patch gives the same bytes back', async () => {
  const pieces = ['a\n', 'a\r\n', 'b', '\n', '\r', '\uFEFF', '```\n', '-- x\n', '++ y\n', '@@\n', '\uDCE9', '\0'];
  const file = fc.record({
    mode: fc.constantFrom('100644' as const, '100755' as const),
    content: fc.array(fc.constantFrom(...pieces), { maxLength: 20 }).map((parts) => encodeExactly(parts.join(''))),
  });
  const sides = fc.tuple(fc.option(file, { nil: undefined }), fc.option(file, { nil: undefined }), fc.boolean());
  const names = ['plain.py', 'with b/ space', 'é"\t.py'];
  await fc.assert(
    fc.asyncProperty(fc.tuple(sides, sides, sides), async (all) => {
      const pairs = all.flatMap(([before, after, isMoved], index): FilePair[] => {
        const path = names[index];
        if (JSON.stringify(before) === JSON.stringify(after)) return [];
        return [{ oldPath: before && after && isMoved ? `old/${path}` : path, path, before, after }];
      });
      fc.pre(pairs.length > 0);
      const base = new Map(pairs.flatMap(({ oldPath, before }) => (before ? [[oldPath, before] as const] : [])));
      const { changes } = await applyPatch(readPatch(await writePatch(pairs)), { read: async () => base });
      const byPath = (some: FilePair[]) => Object.fromEntries(some.map((one) => [one.path, one]));
      expect(byPath(pairsOf(changes))).toEqual(byPath(pairs));
    }),
    { numRuns: Number(process.env.PROPERTY_RUNS ?? 300) },
  );
});

test('git applies a written patch, whose text files stay text', async () => {
  const repo = scratch().init({ 'a.py': 'a\r\nb', 'gone.py': 'x\n' });
  const image = Buffer.from(Array.from({ length: 300 }, (_, index) => (index * index) % 251));
  const patch = await writePatch([
    pair('a\r\nb', 'a\r\nc'),
    pair('x\n', undefined, 'gone.py'),
    pair(undefined, image, 'new image'),
  ]);
  expect(patch).toContain('\n+c\n');
  repo.write({ 'all.patch': patch }).git('apply', 'all.patch');
  expect(repo.git('status', '--short')).toBe(' M a.py\n D gone.py\n?? all.patch\n?? "new image"\n');
  expect(repo.read('a.py')).toBe('a\r\nc');
  expect(repo.snapshot()['new image']).toContain(image.toString('latin1'));
});

test('findings move to the lines of the patch text', () => {
  const patch = 'Try:\n--- a/a.py\n+++ b/a.py\n@@ -1,1 +1,2 @@\n a\n+b\n@@ -9,2 +10,2 @@\n c\n-d\n+log\n';
  const findings = [2, 11, 99].map((line) => ({ file: 'a.py', line }) as Finding);
  expect(onPatchLines(patch, findings).map(({ line }) => line)).toEqual([6, 10, 2]);
});
