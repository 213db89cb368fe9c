import { expect, test } from 'vitest';
import { CancellationTokenSource, LSPErrorCodes, WorkDoneProgress } from 'vscode-languageserver-protocol/node';
import { URI } from 'vscode-uri';
import * as protocol from '../../server/protocol';
import { at, startServer } from '../editor/lsp-client';
import { SHOP } from '../editor/shop';
import { ISSUE } from '../support/cart';
import { cart, scratch } from '../support/fixtures';

const uri = (path: string) => URI.file(path).toString();
/** The first place at each level. */
const lead = ([first]: protocol.Place[]): string[] =>
  first ? [first.function_name ?? first.class_name ?? first.file, ...lead(first.children)] : [];

test('an issue is located from a subfolder, past its own file, and in unsaved text', async () => {
  const repo = scratch().init({ ...SHOP, 'issue.md': ISSUE });
  const folder = repo.path('shop');
  const server = await startServer();
  await expect(server.sendRequest(protocol.LocateRequest, { folder })).rejects.toMatchObject({
    code: protocol.BAD_INPUT,
  });
  await server.sendRequest(protocol.EditCaseRequest, { folder, issueFile: repo.path('issue.md') });
  const { places } = await server.sendRequest(protocol.LocateRequest, { folder });
  expect(lead(places)).toEqual(['shop/cart.py', 'Cart', 'total']);
  expect(places[0].children[0].children[0]).toMatchObject({ uri: uri(repo.path('shop/cart.py')), isConfident: true });
  expect(places.map(({ file }) => file)).not.toContain('issue.md');

  await server.sendRequest(protocol.EditCaseRequest, { folder, issue: 'quokka_hiccups overflows' });
  expect(await server.sendRequest(protocol.LocateRequest, { folder })).toMatchObject({
    outcome: 'no-match',
    places: [],
  });
  const unsaved = [{ uri: uri(repo.path('shop/mail.py')), text: 'def quokka_hiccups():\n    pass\n' }];
  const typed = await server.sendRequest(protocol.LocateRequest, { folder, unsaved });
  expect(lead(typed.places)).toEqual(['shop/mail.py', 'quokka_hiccups']);
});

test('pins and exclusions work through a link to a plain folder, and outlive the server', async () => {
  const outer = scratch().write({ link: { link: 'plain' } });
  const before = outer.folder('plain').write(SHOP).snapshot();
  const [folder, storage] = [outer.path('link'), scratch().root];
  const place = (file: string, names = {}) => ({ uri: uri(`${folder}/shop/${file}`), ...names });
  const first = await startServer({ storage });
  const mark = (change: Omit<protocol.MarkParams, 'folder'>) =>
    first.sendRequest(protocol.MarkRequest, { folder, ...change });
  await first.sendRequest(protocol.EditCaseRequest, { folder, issue: ISSUE });
  await first.sendRequest(protocol.LocateRequest, { folder });
  await mark({ place: place('cart.py'), mark: 'excluded' });
  const view = await mark({ place: place('mail.py', { class_name: 'Mailer', function_name: 'sign' }), mark: 'pinned' });
  expect(lead(view.places)).toEqual(['shop/mail.py', 'Mailer', 'sign']);
  expect(view.places.map(({ file }) => file)).not.toContain('shop/cart.py');
  expect(view.excluded).toMatchObject([place('cart.py')]);
  await expect(mark({ place: { uri: uri(outer.path('other.py')) }, mark: 'pinned' })).rejects.toThrow('is not in');
  first.child.kill('SIGKILL');

  const second = await startServer({ storage });
  expect(await second.sendRequest(protocol.LocateRequest, { folder })).toEqual(view);
  const cleared = await second.sendRequest(protocol.MarkRequest, { folder, mark: 'none' });
  expect(lead(cleared.places)).toEqual(['shop/cart.py', 'Cart', 'total']);
  expect(outer.folder('plain').snapshot()).toEqual(before);
});

test('a pin and a ranking leave each other standing, and a new case has neither', async () => {
  const { repo } = cart();
  const folder = repo.root;
  const server = await startServer();
  await server.sendRequest(protocol.EditCaseRequest, { folder, add: at('..') });
  const place = { uri: uri(repo.path('cart.py')) };
  const pinned = new Promise<void>((resolve) =>
    server.onProgress(WorkDoneProgress.type, 'rank', ({ kind }) => {
      if (kind === 'report') resolve();
    }),
  ).then(() => server.sendRequest(protocol.MarkRequest, { folder, place, mark: 'pinned' }));
  await Promise.all([server.sendRequest(protocol.RankRequest, { folder, workDoneToken: 'rank' }), pinned]);
  const { ranking, focus } = await server.sendRequest(protocol.CaseRequest, { folder });
  expect([ranking?.candidates.length, focus.pinned]).toEqual([4, [{ file: 'cart.py' }]]);
  expect((await server.sendRequest(protocol.EditCaseRequest, { folder, issue: ISSUE })).focus).toEqual(focus);
  expect((await server.sendRequest(protocol.EditCaseRequest, { folder, reset: true })).focus.pinned).toEqual([]);
});

test('indexing reports progress, lets other requests through, and can be cancelled', async () => {
  const code = (file: number) =>
    Array.from({ length: 150 }, (_, index) => `def step_${file}_${index}(value):\n    return value + ${index}\n`).join(
      '',
    );
  const filler = Object.fromEntries(Array.from({ length: 600 }, (_, file) => [`steps/part_${file}.py`, code(file)]));
  const folder = scratch().write({ ...SHOP, ...filler }).root;
  const server = await startServer({ storage: scratch().root });
  await server.sendRequest(protocol.EditCaseRequest, { folder, issue: ISSUE });

  const cancellation = new CancellationTokenSource();
  const progress = new Promise((resolve) =>
    server.onProgress(WorkDoneProgress.type, 'index', (update) => {
      if (update.kind === 'report') resolve(update.message);
    }),
  );
  const indexing = server.sendRequest(protocol.PrepareRequest, { folder, workDoneToken: 'index' }, cancellation.token);
  expect(await progress).toMatch(/\w/);
  expect(await server.sendRequest(protocol.LocationsRequest, { folder })).toMatchObject({ outcome: 'not-located' });
  // Had the answer waited for the index, there would be nothing left to cancel.
  cancellation.cancel();
  await expect(indexing).rejects.toMatchObject({ code: LSPErrorCodes.RequestCancelled });
  expect(lead((await server.sendRequest(protocol.LocateRequest, { folder })).places)[0]).toBe('shop/cart.py');
});
