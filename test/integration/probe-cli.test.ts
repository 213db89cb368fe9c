import { spawnSync } from 'node:child_process';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import type { Ranking } from '../../core';
import { confined, HAS_SANDBOX } from '../support/confinement';
import { CLI } from '../support/folder';
import { NODE_TEST, nodeTests, SHOP, totalModule, trialProject } from '../support/trial-project';

const TOTALS = {
  max: 'Math.max(0, price - voucher)',
  abs: 'Math.abs(price - voucher)',
  swap: '(price < voucher ? voucher - price : price - voucher)',
  late: '(price < voucher ? -1 : price - voucher)',
};
const PROBE = "const { total } = require('./cart.js');\ntotal(5, 2);\ntotal(2, 5);\ntotal(1, 9);\n";
const THREE = ['../abs.patch', '../swap.patch', '../max.patch'];
const SANDBOX = HAS_SANDBOX ? [] : ['--no-sandbox'];
const HAS_SCRIPT = process.platform === 'linux' && spawnSync('script', ['--version']).status === 0;

function shop(probe = PROBE) {
  const { outer, repo, leftovers } = trialProject(SHOP);
  const patchOf = (total: string) => String(repo.diff({ 'cart.js': totalModule(total) }));
  outer.write({
    ...Object.fromEntries(Object.entries(TOTALS).map(([id, total]) => [`${id}.patch`, patchOf(total)])),
    'probe.cjs': probe,
    'issue.md': 'A total is below zero.',
  });
  const rank = (...args: string[]): Ranking => repo.json('rank', ['--issue', '../issue.md', ...args]);
  return { outer, repo, leftovers, patchOf, rank };
}

const order = ({ candidates }: Ranking) => candidates.map(({ id }) => id);

test('probing a dozen candidates prints no warning from Node', () => {
  const { outer, repo, patchOf } = shop();
  const names = Array.from({ length: 12 }, (_, at) => {
    outer.write({ [`${at}.patch`]: patchOf(`Math.max(${at}, price - voucher)`) });
    return `../${at}.patch`;
  });
  const { status, stdout, stderr } = repo.run(['probe', ...SANDBOX, '../probe.cjs', ...names]);
  expect(status).toBe(0);
  expect(stdout).toContain('11.patch');
  expect(stderr).not.toContain('Warning');
});

test('probe shows each statement on the base and the candidates, and leaves nothing behind', () => {
  const { repo, leftovers } = shop(`${PROBE}process.pid + Math.random() + Date.now();\nnull.size;\n`);
  const before = repo.snapshot();
  const { rows } = repo.json('probe', [...SANDBOX, '../probe.cjs', '../abs.patch', '../max.patch']);
  expect(rows).toMatchObject([
    { code: 'total(5, 2);', base: '3', outcomes: { '../abs.patch': '3', '../max.patch': '3' } },
    { code: 'total(2, 5);', base: '-3', outcomes: { '../abs.patch': '3', '../max.patch': '0' } },
    { code: 'total(1, 9);' },
    { unstable: true },
    { code: 'null.size;', base: 'raises TypeError' },
  ]);
  expect([repo.snapshot(), leftovers()]).toEqual([before, []]);
  expect(repo.run(['answer', 'q1', '1'])).toMatchObject({ status: 2, stderr: expect.stringContaining('No ranking') });
});

test('one answer overturns a majority, is asked once, judges a later candidate, and can be taken back', () => {
  const { repo, rank } = shop();
  const first = rank('--probe-file', '../probe.cjs', ...THREE);
  expect(order(first)[0]).not.toBe('../max.patch');
  expect(first.behaviour!.alike.map((ids) => ids.length).sort()).toEqual([1, 2]);
  // Two inputs split them in the same way.
  expect(first.questions).toHaveLength(1);
  const { id, options, script, code } = first.questions![0]!;
  expect(script!.trimEnd().endsWith(code)).toBe(true);
  expect(repo.run(['answer', id, '7'])).toMatchObject({ status: 2, stderr: expect.stringContaining('1, 2, none') });

  const answered: Ranking = repo.json('answer', [id, options.find(({ outcome }) => outcome === '0')!.id]);
  expect([order(answered)[0], answered.questions]).toEqual(['../max.patch', []]);

  const later = rank('--probe-file', '../probe.cjs', ...THREE, '../late.patch');
  expect(later.candidates.find((one) => one.id === '../late.patch')).toMatchObject({ answers: { fails: 1 } });
  expect([order(later)[0], later.questions]).toEqual(['../max.patch', []]);

  const withdrawn: Ranking = repo.json('answer', [id, '--withdraw']);
  expect(withdrawn.candidates.some(({ refuted }) => refuted)).toBe(false);
  expect(repo.json('answer', [id, 'none'])).toMatchObject({ noneLooksRight: true });
});

test("the search holds candidates to the issue's own word, and its code runs only when asked", () => {
  const { outer, rank } = shop();
  outer.write({ 'issue.md': 'A total is below zero.\n\n```js\ntotal(2, 5); // should be 0\n```\n' });
  expect(rank(...THREE).behaviour).toBeUndefined();
  const ranking = rank('--probe', '--probe-time', '4', ...THREE);
  expect(ranking.candidates.map(({ id, refuted }) => [id, refuted])[0]).toEqual(['../max.patch', false]);
  expect(ranking.candidates.filter(({ refuted }) => refuted)).toHaveLength(2);
  expect(ranking.behaviour!.rows).toContainEqual(expect.objectContaining({ source: 'issue', base: '-3', wanted: '0' }));
});

test('a test that only its author passes becomes a question', () => {
  const { outer, repo, rank } = shop();
  const own = nodeTests({ clamps: 'cart.total(1, 2) === 0' });
  outer.write({ 'max.patch': repo.diff({ 'cart.js': totalModule(TOTALS.max), 'test/new.test.js': own }) });
  const [question] = rank('--test', NODE_TEST, ...THREE).questions!;
  expect(question!.code).toContain('clamps');
  const passing = question!.options.find(({ candidates }) => candidates.includes('../max.patch'))!;
  expect(order(repo.json('answer', [question!.id, passing.id]))[0]).toBe('../max.patch');
});

test.skipIf(!HAS_SCRIPT)('a terminal is asked, and asked again after a slip', () => {
  const { repo } = shop();
  const command = [process.execPath, CLI, ...confined(['rank', '--probe-file', '../probe.cjs', ...THREE])];
  const line = command.map((word) => `'${word}'`).join(' ');
  const env = { ...process.env, NO_COLOR: '1' };
  const { stdout } = spawnSync('script', ['-qec', line, '/dev/null'], { cwd: repo.root, env, input: 'yes\n1\n' });
  expect(String(stdout).match(/Which do you want\? 1, 2, none, any/g)).toHaveLength(2);
  expect(String(stdout)).toContain('max.patch is the only one that fits your answers');
});

test('a probe that cannot be used is refused with its cause', () => {
  const { outer, repo } = shop();
  outer.write({ 'a.rb': '1', 'empty.js': '// nothing\n', 'bad.js': '1;\nf(;\n', 'big.js': '1;\n'.repeat(400_000) });
  const causes = { 'a.rb': 'no language', 'empty.js': 'no statement', 'bad.js': 'line 2', 'big.js': '1 MB' };
  for (const [name, cause] of Object.entries(causes))
    expect(repo.run(['probe', ...SANDBOX, `../${name}`, '../max.patch'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
});

test.runIf(HAS_SANDBOX)('an agent can probe only if the user started the server so', async () => {
  const { repo, patchOf } = shop();
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  const args = [CLI, ...['mcp', '--probe', '--probe-time', '2', '--repo', repo.root]];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: process.env as never }));
  expect((await client.listTools()).tools.find(({ name }) => name === 'probe')).toMatchObject({
    annotations: { readOnlyHint: false },
  });
  const patches = [{ id: 'max', patch: patchOf(TOTALS.max) }];
  const input = { file: { name: 'probe.cjs', text: PROBE }, patches };
  expect((await client.callTool({ name: 'probe', arguments: input })).structuredContent).toMatchObject({
    rows: [{ base: '3' }, { base: '-3', outcomes: { max: '0' } }, { base: '-8' }],
  });
  expect(await client.callTool({ name: 'probe', arguments: { ...input, sandbox: false } })).toMatchObject({
    isError: true,
  });

  const rivals = [...patches, { id: 'abs', patch: patchOf(TOTALS.abs) }];
  const search = { name: 'find_differences', arguments: { issue: 'This is odd: `total(2, 5)`', patches: rivals } };
  const found = (await client.callTool(search)).structuredContent as { alike: string[][]; questions: unknown[] };
  expect([found.alike.length, found.questions.length]).toEqual([2, 1]);
  expect((await client.callTool({ name: 'questions', arguments: {} })).structuredContent).toEqual({
    from: 'this server',
    questions: found.questions,
  });
  expect(JSON.stringify(await client.listTools())).not.toContain('draft-07');
  expect(repo.run(['mcp', '--probe', '--no-sandbox']).status).toBe(2);
});

test('eval probes lets the real fix answer, and takes a group from its cache', () => {
  const { outer, repo, patchOf } = shop();
  outer.git('clone', '-q', repo.root, 'repos/acme/shop');
  const row = {
    ...{ id: 'shop-1', repo: 'acme/shop', base_commit: repo.git('rev-parse', 'HEAD').trim() },
    issue: 'The total of this is odd:\n\n```js\ntotal(2, 5);\n```\n',
    gold_patch: patchOf('(price > voucher ? price - voucher : 0)'),
    candidates: (['abs', 'swap', 'max'] as const).map((id) => ({
      id,
      patch: patchOf(TOTALS[id]),
      resolved: id === 'max',
    })),
  };
  outer.write({ 'data/cases.jsonl': JSON.stringify(row) });
  const args = ['probes', ...SANDBOX, '--data', 'data', '--repos', 'repos', '--set', 'cases', '--cache', 'cache'];
  const measure = (...more: string[]) => JSON.parse(outer.run(['eval', ...args, '--format', 'json', ...more]).stdout);
  const report = measure('--probe-time', '4');
  expect(report).toMatchObject({ toldApart: 1, groups: [{ picks: [0, 0, 1, 1, 1] }] });
  expect(measure('--cached-only')).toEqual(report);
});
