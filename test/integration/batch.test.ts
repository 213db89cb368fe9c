import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ISSUE } from '../support/cart';
import { cart, jsonLines, parseLines, scratch, tinyPatch } from '../support/fixtures';

const group = (id: string) => ({
  id,
  issue: 'area adds',
  candidates: ['return width * height', 'return 0'].map((line, index) => ({ id: `c${index}`, patch: tinyPatch(line) })),
});

test('every row gets one line, in order, whatever is wrong with its neighbours', () => {
  const tooMany = { id: 'many', candidates: Array.from({ length: 257 }, (_, id) => ({ id, patch: '' })) };
  const input = `${jsonLines([group('first')])}{"id": \n\n${jsonLines([{ id: 'bare' }, tooMany, { id: 7, candidates: [] }, group('last')])}`;
  const { status, stdout } = scratch().run(['rank', '--batch', '-'], { input });
  expect(status).toBe(0);
  expect(parseLines(stdout)).toMatchObject([
    { id: 'first', candidates: [{ rank: 1 }, { rank: 2 }] },
    { id: null, error: expect.stringContaining('line 2 is not valid JSON') },
    { id: 'bare', error: 'line 4: "candidates" must be of type array' },
    { id: 'many', error: expect.stringContaining('limit is 256') },
    { id: 7, error: expect.stringContaining('no candidates') },
    { id: 'last', candidates: [{ rank: 1 }, { rank: 2 }] },
  ]);
});

test.each(['rank', 'locate'])('%s says when a batch has no rows', (command) => {
  const folder = scratch().write({ 'blank.jsonl': '\uFEFF\r\n\r\n' });
  const silent = { status: 0, stdout: '' };
  expect(folder.run([command, '--batch', 'blank.jsonl'])).toMatchObject({
    ...silent,
    stderr: 'blank.jsonl has no rows.\n',
  });
  expect(folder.run([command, '--batch', '-'], { input: '' })).toMatchObject({
    ...silent,
    stderr: 'Standard input has no rows.\n',
  });
});

test('a long batch, which is shared among threads, keeps its order and its answers', () => {
  const rows = Array.from({ length: 400 }, (_, index) => (index % 7 ? group(`g${index}`) : { id: `g${index}` }));
  const { status, stdout } = scratch().run(['rank', '--batch', '-'], { input: jsonLines(rows) });
  const answers = parseLines(stdout);
  expect([status, answers.map(({ id }) => id)]).toEqual([0, rows.map(({ id }) => id)]);
  expect(new Set(answers.map(({ id, error, ...rest }) => (error ? !id : JSON.stringify(rest)))).size).toBe(2);
});

test('a batch reads the same however it was saved', () => {
  const text = jsonLines([group('é'), group('b')]);
  const windows = `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const files = {
    plain: text,
    gzipped: gzipSync(text),
    windows,
    utf16: Buffer.from(windows, 'utf16le'),
    open: text.trimEnd(),
  };
  const folder = scratch().write({ ...files, cut: gzipSync(text).subarray(0, 40) });
  const outputs = Object.keys(files).map((name) => folder.run(['rank', '--batch', name]).stdout);
  expect(parseLines(outputs[0]).map(({ id }) => id)).toEqual(['é', 'b']);
  expect(new Set(outputs).size).toBe(1);
  expect(folder.run(['rank', '--batch', 'cut'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('damaged gzip'),
  });
});

test('with --repos, a row is read at its commit in a bare repository, which is not written to', () => {
  const { outer, repo } = cart();
  const base_commit = repo.git('rev-parse', 'HEAD').trim();
  repo.commit({ 'cart.py': null });
  outer.git('clone', '-q', '--bare', 'repo', 'repos/shop/cart');
  const candidates = ['broken', 'clamp'].map((id) => ({ id, patch: outer.read(`${id}.patch`) }));
  const row = { id: 'g', issue: ISSUE, repo: 'shop/cart', base_commit, candidates };
  const input = jsonLines([
    row,
    { ...row, repo: 'shop/none' },
    { ...row, base_commit: 'f'.repeat(40) },
    { ...row, repo: '../repo' },
  ]);
  const before = outer.snapshot();

  expect(parseLines(outer.run(['rank', '--batch', '-', '--repos', 'repos'], { input }).stdout)).toMatchObject([
    { candidates: [{ id: 'clamp', checked: true }, { status: 'breaks-syntax' }] },
    { candidates: [{ checked: false }, {}], notes: [expect.stringContaining('no repository')] },
    { candidates: [{ checked: false }, {}], notes: [expect.stringContaining('has no commit')] },
    { error: expect.stringContaining('must be owner/name') },
  ]);
  expect(outer.snapshot()).toEqual(before);
});
