import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Jury, type ExportFormat, type Ranking } from '../../core';
import { openJury } from '../../core/library';
import { markdownOf } from '../../server/cli/render/markdown';
import { openBridge } from '../support/bridge';
import { CONFINEMENT } from '../support/confinement';
import { scratch } from '../support/fixtures';
import type { Folder } from '../support/folder';
import { edit, fixWith, NOWHERE } from '../support/generator';
import { runCli, withScriptedServer, type Json } from '../support/scripted-server';
import { SHOP, totalModule } from '../support/trial-project';

const warm = Jury.open('.', { device: 'cpu' });
afterAll(() => warm.close());

const ISSUE = 'A total is below zero.';
const TOTALS = {
  max: 'Math.max(0, price - voucher)',
  abs: 'Math.abs(price - voucher)',
  round: 'Math.max(0, Math.round(price - voucher))',
};
const [BELOW, CENTS] = ['total(2, 5)', 'total(2.5, 1)'];
const probeOf = (...lines: string[]) => ["const { total } = require('./cart.js');", ...lines, ''].join('\n');

/** Three patches, ranked with a question on each input. */
async function ranked(inputs = [BELOW, CENTS]) {
  const outer = scratch();
  const repo = outer.folder('repo').init(SHOP);
  const patchOf = (total: string) => String(repo.diff({ 'cart.js': totalModule(total) }));
  const [max, abs, round] = Object.entries(TOTALS).map(([id, total]) => ({ id, patch: patchOf(total) }));
  const candidates = [max!, abs!, round!];
  const jury = warm.at(repo.root);
  const probe = { ...CONFINEMENT, files: [{ name: 'probe.cjs', text: probeOf(...inputs) }] };
  const ranking = await jury.rank({ issue: ISSUE, candidates, probe, keep: true });
  const questionOn = (code: string) => ranking.questions!.find((one) => one.code === code)!;
  const answer = (code: string, outcome: string | null) => {
    const { id, options } = questionOn(code);
    return jury.answer(id, options.find((one) => one.outcome === outcome)?.id ?? outcome);
  };
  const nameOf = (patch: string) => Object.entries(TOTALS).find(([, total]) => patch.includes(`=> ${total};`))![0];
  const rows = async (format: ExportFormat): Promise<Json[]> => (await jury.exportDecisions({ format })).rows;
  const labels = async () =>
    Object.fromEntries((await rows('kto')).map((row) => [nameOf(row.completion), `${row.label} ${row.basis}`]));
  return { outer, repo, jury, ranking, candidates, max: max!, abs: abs!, patchOf, answer, nameOf, rows, labels };
}

function testsPass(repo: Folder, file: string) {
  const { status, stdout } = spawnSync(process.execPath, ['--test', '--test-reporter=tap', file], { cwd: repo.root });
  return [status, Number(/# pass (\d+)/.exec(String(stdout))?.[1])];
}

function storedText(repo: Folder) {
  const entries = readdirSync(repo.path('.git/patchjury'), { recursive: true, withFileTypes: true });
  return entries.flatMap((one) => (one.isFile() ? readFileSync(join(one.parentPath, one.name), 'utf8') : [])).join();
}

test('the answers are applied as tests that fail on the base, and one undo takes all back', async () => {
  const { repo, jury, max, abs, answer } = await ranked();
  expect((await jury.preview([max], { withTests: true })).notes).toEqual([expect.stringContaining('No test is')]);
  await answer(BELOW, '0');
  await answer(CENTS, '1.5');
  const [offered] = (await jury.preview([max])).testsOnOffer!;
  expect(offered!.count).toBe(2);
  // Git does not list an ignored file, which must stay all the same.
  repo.write({ '.git/info/exclude': `/${offered!.path}\n`, [offered!.path]: 'mine\n' });
  const before = repo.snapshot();

  const { tests, files } = await jury.apply([max], { withTests: true });
  const { path } = tests![0]!;
  expect(files.map((file) => file.path).sort()).toEqual(['cart.js', path]);
  expect(String(repo.read(offered!.path))).toBe('mine\n');
  expect(testsPass(repo, path)).toEqual([0, 2]);
  repo.write({ 'cart.js': SHOP['cart.js'] });
  expect(testsPass(repo, path)).toEqual([1, 1]);
  repo.write({ 'cart.js': totalModule(TOTALS.max) });
  expect((await jury.decisions()).decisions[0]).toMatchObject({ kind: 'apply', subjects: ['max'] });
  await jury.undo();
  expect(repo.snapshot()).toEqual(before);

  const onBranch = await jury.apply([abs], { withTests: true, branch: 'fix' });
  expect(onBranch.notes).toEqual([`No test is written for ${BELOW}: abs goes against what is wanted.`]);
  const written = repo.git('show', `fix:${onBranch.tests![0]!.path}`);
  expect([written.includes(CENTS), written.includes(BELOW)]).toEqual([true, false]);
  expect(repo.snapshot()).toEqual(before);
});

test('answers label candidates for as long as they stand, and the later word holds', async () => {
  const { jury, abs, answer, nameOf, rows, labels } = await ranked();
  const pairs = async () =>
    (await rows('dpo')).map((row) => `${nameOf(row.chosen)} > ${nameOf(row.rejected)}: ${row.basis}`).sort();
  const BAD = 'false against-answer';
  await answer(BELOW, '3');
  expect(await labels()).toEqual({ max: BAD, round: BAD });
  await answer(BELOW, '0');
  await answer(CENTS, '1.5');
  expect(await labels()).toEqual({ abs: BAD, round: BAD });
  expect(await pairs()).toEqual(['max > abs: fits-answers', 'max > round: fits-answers']);
  const [group] = await rows('groups');
  expect(group.candidates).toMatchObject(Array(2).fill({ resolved: false, source: 'answer' }));
  expect(group.unlabelled.map(({ patch }: Json) => nameOf(patch))).toEqual(['max']);

  await answer(CENTS, 'none');
  expect([Object.keys(await labels()).length, await pairs()]).toEqual([3, []]);
  await answer(CENTS, 'any');
  expect(await labels()).toEqual({ abs: BAD });
  await jury.decide({ kind: 'choose', id: abs.id });
  expect(await labels()).toEqual({ abs: 'true choose' });
  expect((await rows('groups'))[0].candidates).toMatchObject([{ resolved: false }]);
  await answer(BELOW, '0');
  expect(await labels()).toEqual({ abs: BAD });

  const [latest] = (await jury.decisions()).decisions;
  expect(latest).toMatchObject({ kind: 'answer', answer: { code: BELOW, wanted: '0' } });
  await jury.editDecisions({ withdraw: latest!.id });
  expect(await labels()).toEqual({ abs: 'true choose' });
  expect((await answer(CENTS, null)).answered).toEqual([]);
});

test('answers reach the model, rank without being recorded, and are deleted everywhere', async () => {
  const { repo, jury, candidates, abs, answer, labels } = await ranked();
  await answer(BELOW, '3');
  await jury.editDecisions({ recording: false });
  await answer(BELOW, '0');
  expect((await answer(CENTS, 'none')).summary).toContain('no candidate satisfies all your answers');
  expect([await labels(), (await jury.decisions()).total]).toEqual([{}, 1]);
  await jury.rank({ issue: ISSUE, candidates, keep: true });

  const script = () => fixWith(edit('cart.js', 'exports', '// Clamped.\nexports'));
  await withScriptedServer(script, async ({ spec, requests }) => {
    const solving = { localization: NOWHERE, models: [spec] };
    await jury.solve({ ...solving, refine: { candidate: { id: abs.id, text: abs.patch } } }, { count: 1 });
    await jury.editCase({ issue: ISSUE });
    await jury.solve({ ...solving, into: 'case' }, { count: 1 });
    await jury.solve({ ...solving, issue: 'Something else.' }, { count: 1 });
    const [refining, again, other] = requests.map(({ text }) => text);
    expect(refining).toContain(`${probeOf(BELOW)}Wanted: 0\nThe earlier attempt gives: 3\n`);
    expect(again).toContain(`${probeOf(CENTS)}Not wanted: 1.5\nNot wanted: 2\n</answers-`);
    expect(other).not.toContain('<answers-');
  });

  const COPY = /Wanted: 0|"wanted":|"answer":|"fails":/;
  expect(storedText(repo)).toMatch(COPY);
  await jury.editDecisions({ deleteAll: true });
  expect(storedText(repo)).not.toMatch(COPY);
});

test('an exported group is a task for the reward, which runs only with consent, and holds no secret', async () => {
  const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const secret = `total(2.5, 5, '${token}') + total(2.5, 1)`;
  const { outer, repo, jury, ranking, candidates, patchOf, rows } = await ranked([BELOW, CENTS, secret]);
  const ids = Object.fromEntries(ranking.behaviour!.rows.map(({ code, id }) => [code, id]));
  await jury.answer(ids[BELOW]!, '1');
  await jury.answer(ids[CENTS]!, 'none');
  await jury.answer(Object.entries(ids).find(([code]) => code.includes('+'))![1], '1');
  const [task] = await rows('groups');
  expect(JSON.stringify([task, await rows('kto')])).not.toContain(token);
  expect(task.answers).toMatchObject([{ wanted: '0' }, { unwanted: ['1.5', '2'] }]);

  const rival = { ...task, answers: task.answers.map((one: Json) => ({ ...one, unwanted: undefined, wanted: '1' })) };
  outer.write({ 'team.jsonl': [task, rival].map((row) => JSON.stringify(row)).join('\n') });
  const merged = await jury.exportDecisions({ format: 'groups', merge: [outer.path('team.jsonl')] });
  // They disagree on the first input, and on the second one knows what the other left open.
  expect(merged.rows).toMatchObject([{ answers: [{ statements: task.answers[1].statements, wanted: '1' }] }]);

  const others = ['Math.max(0, Math.floor(price - voucher))', 'price.cents.all'].map(patchOf);
  const patches = [...candidates.slice(0, 2).map(({ patch }) => patch), ...others, 'no patch', null];
  const refusing = await openBridge({ repo: repo.root });
  await expect(refusing('answers', { task, patches })).rejects.toThrow('needs --commands');
  outer.write({ 'commands.json': '{"version": 1}' });
  const call = await openBridge({ repo: repo.root, commands: outer.path('commands.json') });
  const results = await call('answers', { task, patches });
  expect(results.map(({ reward }: Json) => reward)).toEqual([0.5, 0, 1, 0, 0, 0]);
  expect(results[0]).toEqual({ reward: 0.5, satisfied: [true, false], outcomes: ['0', '1.5'] });
  await expect(call('answers', { task, patches, answers: [] })).rejects.toThrow('has no answers');
  const undecided = [{ ...task.answers[0], wanted: null }];
  await expect(call('answers', { task, patches, answers: undecided })).rejects.toThrow('"wanted" or "unwanted"');
});

test('solve probes and asks, and the library and the Markdown report go on from there', async () => {
  const outer = scratch().write({ 'issue.md': ISSUE, 'probe.cjs': probeOf(BELOW), 'bad.cjs': 'total(' });
  const repo = outer.folder('repo').init(SHOP);
  const script = (_: unknown, at: number) => fixWith(edit('cart.js', 'price - voucher', at ? TOTALS.abs : TOTALS.max));
  await withScriptedServer(script, async ({ flags, requests }) => {
    const solve = (file: string) =>
      runCli(repo, ['solve', '--issue', '../issue.md', '-n', '2', '--probe-file', file, ...flags]);
    expect([(await solve('../bad.cjs')).status, requests.length]).toEqual([2, 0]);
    expect((await solve('../probe.cjs')).stdout).toContain('patchjury answer q1 OPTION');
  });

  const jury = await openJury(repo.root, { device: 'cpu' });
  const markdown = (ranking: Ranking) => markdownOf(ranking).join('\n');
  const answered = await jury.answer('q1', '1');
  expect(markdown(answered)).toContain(`### Your answers\n\n- **q1** \`${BELOW}\`: \`0\``);
  expect(markdown(await jury.answer('q1', null))).toMatch(/### Open questions[^]*- \*\*2\*\* `3`: gen-\d/);
  await jury.close();

  const best = answered.candidates[0]!.id;
  expect(repo.run(['answer', 'q1', '1']).stdout).toContain(`patchjury apply --with-tests ${best}`);
  expect(repo.run(['apply', best]).stdout).toMatch(/1 regression test in .* apply again with --with-tests/);
  expect(repo.json('apply', [best, '--with-tests']).files).toMatchObject([{ change: 'add' }]);
  expect(repo.run(['feedback']).stdout).toContain(`answered ${BELOW}: 0`);
});
