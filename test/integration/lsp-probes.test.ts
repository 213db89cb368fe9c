import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { CancellationTokenSource, LSPErrorCodes, WorkDoneProgress } from 'vscode-languageserver-protocol/node';
import { buildSheet } from '../../extension/compare/build-sheet';
import { readMessage } from '../../extension/compare/page-messages';
import * as protocol from '../../server/protocol';
import { at, startServer } from '../editor/lsp-client';
import { CONFINEMENT } from '../support/confinement';
import { scratch } from '../support/fixtures';
import type { Files } from '../support/folder';
import { HAS_PYTHON } from '../support/probing';

async function clientOf(folder: string, env = {}) {
  const server = await startServer({ reviewChanges: false, device: 'cpu' }, undefined, undefined, env);
  const view = () => server.sendRequest(protocol.CaseRequest, { folder });
  return {
    server,
    view,
    probe: (probe: protocol.ProbeChoices, { token } = new CancellationTokenSource()) =>
      server.sendRequest(
        protocol.ProbeRequest,
        { folder, probe: { ...CONFINEMENT, ...probe }, workDoneToken: 'probes' },
        token,
      ),
    async answer(question: string, option: string | null) {
      await server.sendRequest(protocol.AnswerRequest, { folder, question, option });
      return (await view()).ranking!;
    },
  };
}

async function inExample(env = {}) {
  const storage = scratch();
  const folder = storage.path('example');
  const client = await clientOf(folder, env);
  const { issue, sources } = await client.server.sendRequest(protocol.ExampleRequest, { folder });
  await client.server.sendRequest(protocol.EditCaseRequest, { folder, issue, add: sources });
  return { ...client, folder, repo: storage.folder('example') };
}

function sheetOf(view: protocol.CaseView) {
  return buildSheet({ view, comparison: { files: [], hunks: [], conflicts: [] }, places: [], outcomes: [] });
}

test("one answer overturns the example's majority, outlives the server, and is applied as a test", async () => {
  const { server, probe, answer, folder, repo } = await inExample();
  const progress: string[] = [];
  server.onProgress(WorkDoneProgress.type, 'probes', (update) => {
    if (update.kind === 'report') progress.push(update.message!);
  });
  const probed = await probe({});
  const { candidates, behaviour, questions } = probed.ranking!;
  expect(progress).toContainEqual(expect.stringMatching(/^They differ on withBase/));
  expect(behaviour!.alike.map((ids) => ids.length)).toEqual([3, 1]);
  expect(behaviour!.alike[0]).toContain(candidates[0].id);
  const [{ id, options, base }] = questions!;
  expect(options[0]).toMatchObject({ id: '1', outcome: base, candidates: ['agent-3.patch'] });

  const sheet = sheetOf(probed);
  const believed = (option: string | null, question = id) => !!readMessage({ kind: 'answer', question, option }, sheet);
  expect(sheet.sections[0].key).toBe('probes');
  expect(['1', 'none', 'any'].map((option) => believed(option))).toEqual([true, true, true]);
  expect([believed('3'), believed(null), believed('1', 'q99')]).toEqual([false, false, false]);

  await expect(answer(id, '3')).rejects.toThrow('has no option "3"');
  expect((await answer(id, 'none')).noneLooksRight).toBe(true);
  expect((await answer(id, null)).candidates[0].id).toBe(candidates[0].id);
  expect(await answer(id, '1')).toMatchObject({ questions: [], summary: expect.stringMatching(/^agent-3/) });

  server.child.kill('SIGKILL');
  const next = await clientOf(folder);
  expect((await next.server.sendRequest(protocol.RankRequest, { folder })).ranking!.candidates[0].id).toBe(
    'agent-3.patch',
  );
  const before = repo.snapshot();
  const selection = { picks: [{ candidate: 'agent-3.patch' }], withTests: true };
  const [{ path, count }] = (await next.server.sendRequest(protocol.ApplySelectionRequest, { folder, selection }))
    .tests!;
  expect([count, spawnSync(process.execPath, ['--test', path], { cwd: folder }).status]).toEqual([2, 0]);
  await next.server.sendRequest(protocol.UndoRequest, { folder });
  expect(repo.snapshot()).toEqual(before);
});

test('an expression gets its imports, and one that gives no result leaves the case as it was', async () => {
  const { server, probe, view, answer, folder } = await inExample();
  const alike = await probe({ expression: 'const link = "/users"\nwithBase(link, "/admin")' });
  expect(sheetOf(alike).behaviour!.box!.tried).toMatchObject({ outcome: '"/admin/users"', base: undefined });
  expect(alike.ranking!.questions).toEqual([]);

  const { behaviour, questions } = (await probe({ expression: 'withBase("/a?b", "/a")' })).ranking!;
  expect([behaviour!.rows.length, behaviour!.tried]).toEqual([1, 2]);
  await answer(questions![0].id, '1');
  // The same split is not asked about twice, unless the user brings it.
  const { ranking } = await probe({ expression: 'withBase("/a#b", "/a")' });
  expect(ranking!.questions!.map(({ code }) => code)).toEqual(['withBase("/a#b", "/a")']);

  const refusals = {
    ' ': 'no expression',
    'withBase(': 'line 1',
    'let a': 'no value',
    'process.pid + performance.now()': 'changes from',
  };
  for (const [expression, cause] of Object.entries(refusals))
    await expect(probe({ expression })).rejects.toThrow(cause);
  await expect(probe({ expression: '1', setup: 'echo no compiler; exit 1' })).rejects.toThrow('failed: no compiler');
  await expect(probe({ seconds: 0 })).rejects.toThrow('must be above 0');
  const malformed = server.sendRequest(protocol.ProbeRequest.method, { folder, probe: { setup: 1 } });
  await expect(malformed).rejects.toMatchObject({ code: protocol.BAD_INPUT, message: expect.stringMatching(/setup/) });

  const cancellation = new CancellationTokenSource();
  server.onProgress(WorkDoneProgress.type, 'probes', (update) => {
    if (update.kind === 'report' && update.message === 'Copying the project') cancellation.cancel();
  });
  await expect(probe({ setup: 'sleep 600' }, cancellation)).rejects.toMatchObject({
    code: LSPErrorCodes.RequestCancelled,
  });
  expect((await view()).ranking).toEqual(ranking);
});

test('JavaScript runs on a machine that has no Node but ours', async () => {
  const folders = process.env.PATH!.split(delimiter).filter((folder) => /^\/(usr\/)?bin$/.test(folder));
  const programs = folders.flatMap((folder) => readdirSync(folder).map((name) => [name, { link: join(folder, name) }]));
  const bin = scratch().write(Object.fromEntries(programs.filter(([name]) => name !== 'node')));
  const { probe } = await inExample({ PATH: bin.root });
  const { ranking } = await probe({ expression: 'withBase("/a?b", "/a")' });
  expect(ranking!.questions![0].options.map(({ outcome }) => outcome)).toEqual(['"/a?b"', '"/a/a?b"']);
});

const PROJECTS: Record<string, [path: string, code: string, expression: string, others?: Files]> = {
  Python: ['shop/price.py', 'def price(count):\n    return count * FACTOR\n', 'price(2)'],
  Go: [
    'price.go',
    'package shop\n\nfunc price(count int) int {\n\treturn count * FACTOR\n}\n',
    'price(2)',
    { 'go.mod': 'module example.com/shop\n\ngo 1.18\n' },
  ],
  'any other language': ['price.awk', '{ print $1 * FACTOR }\n', 'echo 2 | awk -f price.awk'],
};

test.for(Object.entries(PROJECTS))('an expression is tried in %s', async ([name, project], { skip }) => {
  if (name === 'Python' && !HAS_PYTHON) skip();
  if (name === 'Go' && spawnSync('go', ['version']).error) skip();
  const [path, code, expression, others] = project;
  const version = (factor: number) => ({ [path]: code.replace('FACTOR', String(factor)) });
  const { root: folder } = scratch()
    .init({ ...version(1), ...others })
    .branch('double', version(2))
    .branch('triple', version(3));
  const { server, probe } = await clientOf(folder);
  await server.sendRequest(protocol.EditCaseRequest, { folder, add: at('double', 'triple') });
  const [{ options }] = (await probe({ expression })).ranking!.questions!;
  expect(options).toMatchObject([
    { outcome: expect.stringContaining('4'), candidates: ['double'] },
    { outcome: expect.stringContaining('6'), candidates: ['triple'] },
  ]);
});
