// All that an editor other than VS Code has: the standard requests, and nothing of protocol.ts.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { ApplyWorkspaceEditParams } from 'vscode-languageserver-protocol';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { eventually, startServer } from '../editor/lsp-client';
import { CLUTTERED, DEBUG_AT, withDebugLine } from '../editor/versions';
import { CART, VERSIONS } from '../support/cart';
import { cart, scratch } from '../support/fixtures';

const NOISY = CLUTTERED['cart.py'];
const DEBUG = `debug-output ${DEBUG_AT}`;
const fileUri = (path: string) => URI.file(path).toString();
const turn = (on: boolean) => ({ command: 'patchjury.server.reviewChanges', arguments: [{ on }] });

test('findings follow unsaved text, and a fix edits the buffer and not the disk', async () => {
  const { repo } = cart();
  const uri = fileUri(repo.path('cart.py'));
  const server = await startServer(undefined, repo.root);
  await server.open(uri, CART);
  await server.type(uri, 2, NOISY);
  await eventually(() => server.findings(uri)).toEqual([DEBUG]);
  expect(server.published.get(uri)![0].range).toMatchObject({ start: { character: 8 }, end: { character: 41 } });
  const [outdated] = await server.actions(uri, DEBUG_AT);

  let text = NOISY.replace('import dataclass, field\n', '$&\n');
  await server.type(uri, 3, text);
  await expect(server.run(outdated.command!)).rejects.toThrow('has changed since');
  await eventually(() => server.findings(uri)).toContain(`debug-output ${DEBUG_AT + 1}`);
  server.onRequest('workspace/applyEdit', async ({ edit }: ApplyWorkspaceEditParams) => {
    text = TextDocument.applyEdits(TextDocument.create(uri, '', 3, text), edit.changes![uri]);
    await server.type(uri, 4, text);
    return { applied: true };
  });
  await server.choose(uri, DEBUG_AT + 1, /Drop this line/);
  expect(text).toBe(VERSIONS.clamp.replace('import dataclass, field\n', '$&\n'));
  await eventually(() => server.findings(uri).join()).not.toContain('debug-output');
  expect(repo.read('cart.py')).toBe(CART);
});

test('it does nothing while it is off, and follows the disk while it is on', async () => {
  const { repo } = cart();
  const [uri, script] = ['cart.py', 'reproduce_issue.py'].map((name) => fileUri(repo.path(name)));
  const server = await startServer({ reviewChanges: false }, repo.write(CLUTTERED).root);
  await server.open(uri, NOISY);
  expect(await server.lenses(uri)).toEqual([]);
  expect([server.published.size, server.registrations]).toEqual([0, []]);

  expect(await server.run(turn(true))).toBe(2);
  // Nothing offers to delete one of the user's own files.
  expect((await server.actions(script, 1)).map(({ title }) => title)).toEqual(['Dismiss scratch-file']);
  repo.write({ 'reproduce_issue.py': null });
  await server.sendNotification('workspace/didChangeWatchedFiles', { changes: [{ uri: script, type: 3 }] });
  await eventually(() => [...server.published.keys()]).toEqual([uri]);

  await server.run(turn(false));
  expect(server.published.size).toBe(0);
  await eventually(() => server.registrations).toEqual(['register', 'unregister']);
});

test('a dismissal survives shifted lines and a new server', async () => {
  const { repo } = cart();
  const uri = fileUri(repo.path('cart.py'));
  const first = await startServer(undefined, repo.write(CLUTTERED).root);
  await eventually(() => first.findings(uri)).toEqual([DEBUG]);
  await first.choose(uri, DEBUG_AT, /Dismiss/);
  expect(first.findings(uri)).toEqual([]);

  repo.write({ 'cart.py': NOISY.replace('    voucher: int = 0\n', '$&    currency: str = "EUR"\n') });
  const second = await startServer({ reviewChanges: false }, repo.root);
  await second.run(turn(true));
  expect(second.findings(uri).join()).not.toContain('debug-output');
  await second.run({ command: 'patchjury.server.restoreDismissed' });
  expect(second.findings(uri)).toContain(`debug-output ${DEBUG_AT + 1}`);
});

test("a patch's text cannot break out of a hover", async () => {
  const { repo } = cart();
  const line = '        print("DEBUG ``` [a](command:b)")\n';
  const server = await startServer({}, repo.write({ 'cart.py': withDebugLine(VERSIONS.clamp, line) }).root);
  await server.run(turn(true));
  const { kind, value } = (await server.hover(fileUri(repo.path('cart.py')), DEBUG_AT))!.contents;
  expect(kind).toBe('markdown');
  expect(value).toMatch(/^[^`[]*\n````text\n.*``` \[a\]\(command:b\).*\n````$/);
});

test('a plain client, in a linked folder, gets its own paths, plain text and bare commands', async () => {
  const { outer, repo } = cart();
  symlinkSync(repo.write(CLUTTERED).root, outer.path('link'), 'junction');
  const uri = fileUri(outer.path('link/cart.py'));
  const server = await startServer(undefined, outer.path('link'), {});
  await eventually(() => server.findings(uri)).toEqual([DEBUG]);
  expect((await server.hover(uri, DEBUG_AT))?.contents.kind).toBe('plaintext');
  expect(await server.actions(uri, DEBUG_AT)).toMatchObject([{ command: 'patchjury.server.dismiss' }]);
  expect(server.registrations).toEqual([]);
});

test('an open file that the editor has only decoded is no change', async () => {
  const repo = scratch().init({ 'old.py': Buffer.from('print("DEBUG é")\r\n', 'latin1') });
  const server = await startServer({ reviewChanges: false }, repo.root);
  await server.open(fileUri(repo.path('old.py')), 'print("DEBUG é")\n');
  expect(await server.run(turn(true))).toBe(0);
});

test('a folder that is no repository says so', async () => {
  const server = await startServer(undefined, scratch().root);
  await expect(server.run(turn(true))).rejects.toThrow('git repository');
});
