import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/fixtures';
import { answersTo, edit, generateIn, type Call } from '../support/generator';

const SHOP = `class Cart:
    def total(self):
        return self.subtotal() - self.voucher

    def subtotal(self):
        return sum(self.prices)


class Invoice:
    def total(self):
        return sum(self.prices)
`;
const CLAMP = edit('shop.py', 'return self.subtotal() - self.voucher', 'return max(self.subtotal() - self.voucher, 0)');
const search = (query: string): Call => ['search', { query }];
const view = (path: string, more = {}): Call => ['view', { path, ...more }];
const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

test('search finds definitions, then text, paths and names that are alike, and sees the edits', async () => {
  const repo = scratch().init({ 'shop.py': SHOP, 'docs/use.md': 'A voucher is money off.\n' });
  const { answers } = await answersTo(repo, [
    search('Invoice.total'),
    search('total'),
    search('Invoice.subtotal'),
    search('money off'),
    search('use.md'),
    search('subtotl'),
    search('zzzqqq'),
    edit('tax.py', '', 'def rate():\n    return 2'),
    search('def rate'),
    view('shop.py', { start_line: '5', end_line: 6 }),
    view('.'),
    view('src/shop.py'),
  ]);
  expect(answers).toEqual(
    matching(
      /^shop.py, Invoice.total, lines 10-11:\n {4}def total\(self\):\n {8}return sum\(self.prices\)\n\nLines/,
      /Cart.total, lines 2-3[^]*Invoice.total, lines 10-11/,
      /Invoice has no subtotal[^]*Cart.subtotal/,
      /docs\/use.md:1: A voucher is money off/,
      /docs\/use.md/,
      /Did you mean subtotal/,
      /^Nothing was found. Try/,
      /^Created tax.py/,
      /^tax.py, rate, lines 1-2/,
      /^shop.py, lines 5-6:\n {4}def subtotal.*\n.*prices\)$/,
      /holds docs\/, shop.py and tax.py/,
      /does not exist. Did you mean shop.py/,
    ),
  );
});

test('edit says why it refuses, and holds only new syntax errors against an edit', async () => {
  const broken = 'function a( {\n  return 1;\n}\n\n\nfunction b() {\n  return 2;\n}\n';
  const repo = scratch().init({ 'shop.py': SHOP, 'broken.js': broken, 'a.json': '{"a": 1}\n' });
  const before = repo.snapshot();
  const { answers, candidates } = await answersTo(repo, [
    ['submit', {}],
    edit('shop.py', 'return sum(self.prices)', 'return 0'),
    edit('shop.py', 'def subtotal(self):\n  return sum(self.prices)', 'x'),
    edit('shop.py', 'return self.subtotal() - voucher', 'x'),
    edit('shop.py', '', 'x = 1'),
    edit('shop.py', '- self.voucher', '- (self.voucher'),
    edit('shop.py', '        return self.subtotal()', 'return self.subtotal()'),
    edit('a.json', '1', '1,'),
    edit('broken.js', 'return 2;', 'return (2;'),
    edit('broken.js', 'return 2;', 'return 3;'),
    edit('new/a.txt', '', 'a'),
    edit('new', '', 'a'),
    ['edit', { path: 'shop.py' }],
    ['bash', { command: 'ls' }],
  ]);
  expect(answers).toEqual(
    matching(
      /nothing to submit/,
      /more than once, at lines 6 and 11/,
      /Only its spaces differ/,
      /nearest text[^]*self.voucher/,
      /shop.py exists/,
      /syntax error/,
      /syntax error/,
      /a\.json with a syntax error/,
      /syntax error at line 7/,
      /^Edited[^]*return 3/,
      /^Created/,
      /is a folder/,
      /edit \(path, old_str, new_str.*"new_str" must be of type string/,
      /no such tool/,
    ),
  );
  expect(candidates[0]?.files).toEqual(['broken.js', 'new/a.txt']);
  expect(repo.snapshot()).toEqual(before);
});

test('nothing outside, in .git, behind a link or ignored is read or written', async () => {
  const outer = scratch().write({ 'outside/key.txt': 'hunter2\n' });
  const links = { 'link.txt': { link: '../outside/key.txt' }, linked: { link: '../outside' } };
  const repo = outer.folder('repo').init({ 'shop.py': SHOP, '.gitignore': 'private/\n', ...links });
  repo.write({ '.env': 'KEY=hunter2\n', 'private/key.txt': 'hunter2\n' });
  const paths = ['../outside/key.txt', outer.path('outside/key.txt'), '.git/config', 'link.txt', 'linked/key.txt'];
  const calls = [...paths, '.env', 'private/key.txt'].flatMap((path) => [view(path), edit(path, '', 'x')]);
  const unsaved = new Map([['private/key.txt', 'hunter2 again\n']]);
  const { answers, candidates } = await answersTo(repo, [search('hunter'), ...calls], { unsaved });
  const causes = [/leaves the repository/, /is absolute/, /enters .git/, /symbolic/, /symbolic/, /secrets/, /ignored/];
  expect(answers).toEqual(matching(/^Nothing was found/, ...causes.flatMap((cause) => [cause, cause])));
  expect(answers.join()).not.toContain('hunter2');
  expect(candidates).toEqual([]);
});

test('a file keeps its line endings, byte order mark and encoding', async () => {
  const forms = {
    'crlf.py': (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
    'mixed.py': (text: string) => Buffer.from(text.replace('\n', '\r\n')),
    'latin1.py': (text: string) => Buffer.from(text, 'latin1'),
    'wide.py': (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  };
  const filesOf = (text: string) => Object.fromEntries(Object.entries(forms).map(([name, as]) => [name, as(text)]));
  const repo = scratch().init(filesOf('a = "é"\nb = 1\n'));
  const edits = Object.keys(forms).map((name) => edit(name, 'a = "é"\nb = 1', 'a = "é"\nb = 2\nc = "ü"'));
  const { answers, candidates, workspace } = await answersTo(repo, [...edits, edit('latin1.py', 'b = 2', 'b = "→"')]);
  expect(answers.at(-1)).toMatch(/encoding that cannot hold/);
  await workspace.apply({ id: 'it', location: candidates[0]!.id });
  for (const [name, content] of Object.entries(filesOf('a = "é"\nb = 2\nc = "ü"\n')))
    expect(readFileSync(repo.path(name)), name).toEqual(content);
});

test('pinned places lead the prompt, and excluded ones cannot be edited', async () => {
  const repo = scratch().init({ 'shop.py': SHOP, 'lib/a.py': 'a = 1\n', 'tax.py': 'def rate():\n    return 2\n' });
  const ranked = { file: 'shop.py', probability: 0.9, reasons: ['named'] };
  const localization = { files: [ranked], classes: [], locations: [], confident: [], notes: [] };
  const request = { localization, pin: ['tax.py:rate'], exclude: ['shop.py:Cart', 'lib'] };
  const outside = edit('shop.py', 'class Invoice:', 'class Invoice(object):');
  const { answers, requests } = await answersTo(repo, [CLAMP, edit('lib/b.py', '', 'b = 1'), outside], request);
  expect(answers).toEqual(matching(/excluded Cart in shop.py/, /excluded lib\/b.py/, /^Edited/));
  expect(requests[0]?.text).toMatch(/def rate[^]*class Cart[^]*forbids changes here:\n.*\nshop.py:Cart\nlib\/\n/);
  await expect(generateIn(repo, [], { pin: ['shop.py:Cart.totl'] })).rejects.toThrow(/Did you mean Cart.total/);
});

test('the one-shot mode reads blocks and diffs, under the same guards, and tells the model what was wrong', async () => {
  const repo = scratch().init({ 'shop.py': SHOP });
  const block = (path: string, from: string, to: string) =>
    `${path}\n<<<<<<< SEARCH\n${from}=======\n${to}>>>>>>> REPLACE\n`;
  const line = '        return self.subtotal() - self.voucher\n';
  const fix = block('shop.py', line, '        return 0\n');
  const replies = [
    fix + block('.env', '', 'A=1\n'),
    block('shop.py', line, '        return (\n'),
    `<think>Hm.</think>No floor.\n\n${fix}${block('tests/test_shop.py', '', 'import shop\n')}`,
    'A diff:\n```diff\n--- a/shop.py\n+++ b/shop.py\n@@\n-class Invoice:\n+class Bill:\n```\n',
  ].map((text) => ({ text }));
  const request = { mode: 'one-shot', pin: ['shop.py'] } as const;
  const { candidates, requests } = await generateIn(repo, replies, request, { count: 2, jobs: 1 });
  expect(requests[0]?.tools).toEqual([]);
  expect(requests.slice(1, 3).map(({ last }) => last)).toEqual(matching(/secrets/, /syntax error/));
  expect(candidates).toMatchObject([
    { diagnosis: 'No floor.', files: ['shop.py', 'tests/test_shop.py'] },
    { diagnosis: 'A diff:', patch: expect.stringContaining('\n+class Bill:\n') },
  ]);
});

test('search takes a pattern, a path and a page', async () => {
  const lines = Array.from({ length: 30 }, (_, at) => `rate_${at} = ${at}\n`).join('');
  const repo = scratch().init({ 'a/rates.py': lines, 'b/rates.py': 'rate_x = 0\n', 'long.py': `${'a'.repeat(60)}!\n` });
  const { answers } = await answersTo(repo, [
    ['search', { query: '^rate_[a-z]', regex: true }],
    ['search', { query: 'rate_', path: 'a' }],
    ['search', { query: 'rate_', path: 'a/*.py', page: 2 }],
    ['search', { query: '(', regex: true }],
    ['search', { query: '^(a+)+$', regex: true }],
  ]);
  expect(answers).toEqual(
    matching(
      /^b\/rates.py:1: rate_x = 0$/,
      /rate_19 = 19\n.*page 1 of 2/,
      /^a\/rates.py:21:[^]*= 29$/,
      /Invalid regular/,
      /too long/,
    ),
  );
});

test('files can be deleted and renamed, and an attempt can end with no change needed', async () => {
  const repo = scratch().init({ 'old.py': SHOP, 'gone.txt': 'x\n', 'kept.txt': 'y\n' });
  const { answers, candidates } = await answersTo(repo, [
    ['rename', { path: 'old.py', new_path: 'kept.txt' }],
    ['rename', { path: 'old.py', new_path: 'pkg/new.py' }],
    ['delete', { path: 'gone.txt' }],
  ]);
  expect(answers).toEqual(matching(/kept.txt exists/, /^Renamed/, /^Deleted/));
  expect(candidates[0]?.patch).toMatch(/rename from old.py\nrename to pkg\/new.py/);
  expect(candidates[0]?.patch).toMatch(/gone.txt\ndeleted file/);
  const { failures } = await generateIn(repo, [
    { calls: [['submit', { diagnosis: 'It works.', no_change_needed: true }]] },
  ]);
  expect(failures).toMatchObject([{ noChangeNeeded: true, problem: 'It holds that no change is needed. It works.' }]);
});
