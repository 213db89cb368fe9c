import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CancellationTokenSource } from 'vscode-languageserver-protocol/node';
import { URI } from 'vscode-uri';
import { inEditorWords } from '../../extension/solve/model-words';
import * as protocol from '../../server/protocol';
import { eventually, startServer } from '../editor/lsp-client';
import { CLAMPED, FAULTY, fixing, grading, locating, OBJECTION, roleOf } from '../editor/solve-script';
import { CART, cartRepository, ISSUE } from '../support/cart';
import { scratch } from '../support/fixtures';
import { PROJECT } from '../support/folder';
import { standInHub } from '../support/hub';
import { FAULTS, withScriptedServer, type Script } from '../support/scripted-server';

// Some replies are held back until the test has looked at the case.
delete process.env.PATCHJURY_STALL_SECONDS;

const CLAMP = fixing('cart.py', CLAMPED, 'Nothing stops the total at zero.');
const NEVER = new Promise<never>(() => undefined);

async function openCase() {
  const repo = cartRepository(scratch());
  const folder = repo.root;
  const server = await startServer({ reviewChanges: false, device: 'cpu' }, folder);
  await server.sendRequest(protocol.EditCaseRequest, { folder, issue: ISSUE });
  const changes: string[] = [];
  server.onNotification(protocol.CaseChanged, (change) => void changes.push(change.folder));
  const solve = (params: Omit<protocol.SolveParams, 'folder'>, { token } = new CancellationTokenSource()) =>
    server.sendRequest(protocol.SolveRequest, { folder, ...params }, token);
  return { repo, folder, server, changes, solve, view: () => server.sendRequest(protocol.CaseRequest, { folder }) };
}

test('Solve locates, writes from unsaved text, ranks and grades, and Refine goes on from there', async () => {
  const { repo, folder, server, solve } = await openCase();
  const script: Script = (request) => {
    if (roleOf(request) === 'locator') return locating('cart.py');
    if (roleOf(request) === 'grade') return grading('cart.py', 1);
    const isRefining = request.text.includes('Swap them');
    return isRefining ? fixing('cart.py', 'return max(0, subtotal - self.voucher)', 'Swapped.', CLAMPED) : CLAMP;
  };
  await withScriptedServer(script, async ({ spec, requests }) => {
    const model = { ...spec, apiKey: 'sk-0123456789' };
    const unsaved = [{ uri: URI.file(repo.path('cart.py')).toString(), text: CART.replace('in cents', 'UNSAVED') }];
    const solved = await solve({ models: [model], count: 1, locator: model, judge: { kind: 'grade', model }, unsaved });
    expect(requests.map(roleOf)).toEqual(['locator', 'generator', 'grade']);
    expect(requests[1].text).toContain('UNSAVED');
    expect(requests[2].tools).not.toContain('run_tests');
    expect(solved).toMatchObject({ added: ['gen-1'], problems: [], usage: { inputTokens: 300, outputTokens: 30 } });
    expect(solved.view.runs).toMatchObject([
      { role: 'locator' },
      {
        role: 'generator',
        candidate: 'gen-1',
        model: 'openai:scripted',
        diagnosis: 'Nothing stops the total at zero.',
      },
      { role: 'judge' },
    ]);
    expect(JSON.stringify(solved)).not.toContain(model.apiKey);
    expect(repo.read('cart.py')).toBe(CART);
    expect((await server.sendRequest(protocol.LocationsRequest, { folder })).agent?.chosen).toHaveLength(1);
    expect(server.published.get(protocol.candidateUri({ id: 'gen-1', side: 'after', path: 'cart.py' }))).toContainEqual(
      expect.objectContaining({ source: 'Patchjury (model)', message: `openai:scripted says: ${OBJECTION}` }),
    );
    expect(await server.sendRequest(protocol.JudgementRequest, { folder })).toContain('It mends the cause');
    expect(await server.sendRequest(protocol.TracesRequest, { folder })).toHaveLength(3);
    const id = solved.view.runs[1].traces[0];
    expect(await server.sendRequest(protocol.TraceRequest, { folder, id })).toContain(CLAMPED);

    const refined = await solve({ models: [model], count: 1, refine: { id: 'gen-1', instruction: 'Swap them' } });
    expect(requests[3].text).toContain(OBJECTION);
    expect(refined.view.candidateIds).toEqual(['gen-1', 'gen-2']);
    expect(refined.view.runs.at(-1)).toMatchObject({ candidate: 'gen-2', refines: 'gen-1' });
    expect((await server.sendRequest(protocol.EditCaseRequest, { folder, reset: true })).runs).toEqual([]);
  });
});

test('a candidate is shown once it is finished, and outlives a fault, a cancel and a failed judge', async () => {
  const { folder, server, changes, solve, view } = await openCase();
  await withScriptedServer(
    (_, index) => [CLAMP, FAULTS.unauthorized, NEVER][index] ?? FAULTS.unauthorized,
    async ({ spec, requests }) => {
      const cancellation = new CancellationTokenSource();
      const judge = { kind: 'reason', model: spec } as const;
      const solving = solve({ models: [spec], count: 3, judge }, cancellation);
      await eventually(() => [changes.length, requests.length]).toEqual([2, 3]);
      expect((await view()).ranking?.candidates).toMatchObject([{ id: 'gen-1', status: 'ranked' }]);
      cancellation.cancel();
      const solved = await solving;
      expect(solved).toMatchObject({ isCancelled: true, added: ['gen-1'] });
      expect(solved.problems.map(inEditorWords)).toEqual([expect.stringMatching(/401.*Give one in Choose Model\.$/)]);
      expect(requests).toHaveLength(3);

      const { ranking } = await server.sendRequest(protocol.JudgeRequest, { folder, judge });
      expect(ranking?.judge).toMatchObject({ ran: false, problem: expect.stringContaining('401') });
      expect(ranking?.candidates).toEqual(solved.view.ranking?.candidates);
    },
  );
});

test('exclusions bind the generator, and bad settings are refused before any token is spent', async () => {
  const { repo, folder, server, solve } = await openCase();
  await withScriptedServer([CLAMP], async ({ spec, requests }) => {
    const judge = { kind: 'reason', model: { model: 'nobody:x' } } as const;
    await expect(solve({ models: [spec], count: 1, judge })).rejects.toThrow(/PROVIDER:NAME/);
    await expect(solve({ models: [spec], count: 0 })).rejects.toThrow(/1 or more/);
    await expect(solve({ models: [{ model: 'editor:a/b' }], count: 1 })).rejects.toThrow(/has no model a\/b/);
    expect(requests).toEqual([]);

    const place = { uri: URI.file(repo.path('cart.py')).toString() };
    await server.sendRequest(protocol.MarkRequest, { folder, place, mark: 'excluded' });
    expect(await solve({ models: [spec], count: 1 })).toMatchObject({ added: [], problems: [expect.any(String)] });
    expect(requests[1].text).toMatch(/exclu/i);
  });
});

test("the editor's model writes in one shot, and its reasoning stays text", async () => {
  const { folder, server, solve } = await openCase();
  const blocks = `No floor.\n\ncart.py\n<<<<<<< SEARCH\n        ${FAULTY}\n=======\n        ${CLAMPED}\n>>>>>>> REPLACE`;
  const asked: protocol.ChatRequest[] = [];
  server.onRequest(protocol.EditorModelRequest, () => ({ contextTokens: 8000 }));
  server.onRequest(protocol.EditorChatRequest, (request) => ({
    reply: { text: asked.push(request) === 1 ? blocks : '```\n![x](command:evil)\n```\n\\boxed{1}' },
  }));
  const model = { model: 'editor:vendor/small' };
  const { view } = await solve({ models: [model], count: 1, mode: 'one-shot', judge: { kind: 'reason', model } });
  expect(asked[0]).toMatchObject({ name: 'vendor/small', tools: [] });
  const { votes } = view.ranking!.candidates[0].judgement!;
  expect(votes).toEqual({ correct: asked.length - 1, of: asked.length - 1 });
  const markdown = await server.sendRequest(protocol.JudgementRequest, { folder });
  expect(markdown).toMatch(/````text\nPatch 1 is gen-1: correct\n\n```\n!\[x\]/);
});

test("a cancel reaches the editor's model", async () => {
  const { server, solve } = await openCase();
  const cancellation = new CancellationTokenSource();
  let wasCancelled = false;
  server.onRequest(protocol.EditorModelRequest, () => ({}));
  server.onRequest(protocol.EditorChatRequest, (_, token) => {
    token.onCancellationRequested(() => (wasCancelled = true));
    cancellation.cancel();
    return NEVER;
  });
  const solved = await solve({ models: [{ model: 'editor:vendor/slow' }], count: 1 }, cancellation);
  expect(solved).toMatchObject({ isCancelled: true, added: [], problems: [] });
  await eventually(() => wasCancelled).toBe(true);
});

test("a model's size is told before any of it is downloaded", async () => {
  const files = {
    'config.json': '{}',
    'tokenizer.json': '{}',
    'tokenizer_config.json': '{}',
    'onnx/model.onnx': 'weights',
  };
  const hub = await standInHub({
    'acme/tiny': Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])),
  });
  const server = await startServer({ reviewChanges: false });
  const model = { model: 'local:acme/tiny' };
  const status = () => server.sendRequest(protocol.ModelStatusRequest, { model });
  expect(await status()).toMatchObject({ ready: false, bytesToDownload: 13 });
  await expect(server.sendRequest(protocol.OpenModelRequest, { model })).rejects.toThrow(/Allow its download/);
  expect(hub.requests.filter(({ url }) => url.includes('resolve'))).toEqual([]);
  await server.sendRequest(protocol.OpenModelRequest, { model: { ...model, download: true } });
  expect(await status()).toMatchObject({ ready: true });
});

test('no setting can come from a repository, and no model from its dev container', () => {
  const { properties } = JSON.parse(readFileSync(`${PROJECT}/package.json`, 'utf8')).contributes.configuration;
  for (const [name, { scope }] of Object.entries<{ scope: string }>(properties))
    expect([name, scope]).toEqual([name, /^patchjury\.(models|solve)\./.test(name) ? 'application' : 'machine']);
});
