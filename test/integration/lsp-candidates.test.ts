import { expect, test } from 'vitest';
import * as protocol from '../../server/protocol';
import { at, startServer } from '../editor/lsp-client';
import { CLUTTERED, DEBUG_AT, withDebugLine } from '../editor/versions';
import { CART, ISSUE, VERSIONS } from '../support/cart';
import { cart, scratch, tinyPatch } from '../support/fixtures';
import type { Folder } from '../support/folder';

const uriOf = (id: string, path = 'cart.py') => protocol.candidateUri({ id, side: 'after', path });
const [CART_URI, SCRIPT_URI] = [uriOf('agent'), uriOf('agent', 'reproduce_issue.py')];
const DEBUG = `debug-output ${DEBUG_AT}`;

async function ranked(repo: Folder, ...sources: string[]) {
  const server = await startServer({ reviewChanges: false }, repo.root);
  const folder = repo.root;
  if (sources.length) await server.sendRequest(protocol.EditCaseRequest, { folder, issue: ISSUE, add: at(...sources) });
  const rank = () => server.sendRequest(protocol.RankRequest, { folder });
  await rank();
  return Object.assign(server, {
    rank,
    view: () => server.sendRequest(protocol.CaseRequest, { folder }),
    async files(id: string) {
      const { files } = await server.sendRequest(protocol.ContentRequest, { folder, id });
      return Object.fromEntries(files!.map(({ path, after }) => [path, after]));
    },
  });
}

test("findings are on a candidate's lines, and every lens is also a code action", async () => {
  const { repo } = cart();
  const server = await ranked(repo.branch('agent', CLUTTERED), 'agent', '../swapped.patch');
  expect([...server.published.keys()].sort()).toEqual([CART_URI, SCRIPT_URI]);
  expect(server.findings(CART_URI)).toEqual([DEBUG]);
  expect((await server.hover(CART_URI, DEBUG_AT))?.contents.value).toContain('print("DEBUG subtotal", subtotal)');
  expect(await server.hover(CART_URI, DEBUG_AT + 1)).toBeNull();

  const lenses = (await server.lenses(CART_URI)).map(({ command }) => command);
  expect(lenses.map((lens) => lens?.title)).toEqual([
    'Drop this line',
    'Dismiss debug-output',
    'Drop all clutter (2 findings)',
  ]);
  expect((await server.actions(CART_URI, DEBUG_AT)).map(({ command }) => command)).toEqual(lenses);
});

test('a fix changes the candidate and not its source, lasts, and is what gets applied', async () => {
  const { repo } = cart();
  // The branch no longer fits HEAD as text, so the fix must keep its merge base.
  const moved = (text: string) => text.replace('to pay, in cents', 'due');
  repo
    .branch('agent', CLUTTERED)
    .branch('twin', CLUTTERED)
    .commit({ 'cart.py': moved(CART) });
  const before = [repo.snapshot(), repo.git('show-ref')];
  const first = await ranked(repo, 'agent', 'twin', '../stray.patch');
  expect(first.findings(uriOf('twin'))).toEqual([]);
  await first.open(uriOf('twin'), CLUTTERED['cart.py']);
  const [outdated] = await first.actions(CART_URI, DEBUG_AT);
  expect(first.findings(uriOf('twin'))).toEqual([DEBUG]);
  await first.choose(SCRIPT_URI, 1, /Drop this file/);
  expect(await first.files('agent')).toEqual({ 'cart.py': CLUTTERED['cart.py'] });
  await expect(first.run(outdated.command!)).rejects.toThrow('has changed since');
  await first.choose(CART_URI, DEBUG_AT, /Drop this line/);
  expect([first.findings(CART_URI), first.findings(SCRIPT_URI)]).toEqual([[], []]);
  expect([repo.snapshot(), repo.git('show-ref')]).toEqual(before);
  first.child.kill('SIGKILL');

  const second = await ranked(repo);
  expect(await second.files('twin')).toEqual({ 'cart.py': VERSIONS.clamp });
  expect((await second.view()).revised.map(({ id, steps }) => [id, steps.length])).toEqual([
    ['agent', 2],
    ['twin', 2],
  ]);
  await second.sendRequest(protocol.ApplyRequest, { folder: repo.root, id: 'agent' });
  expect(repo.read('cart.py')).toBe(moved(VERSIONS.clamp));
  expect(repo.git('status', '--short')).toBe(' M cart.py\n');

  await second.choose(CART_URI, 1, /Revert/);
  expect(await second.files('agent')).toEqual(CLUTTERED);
  expect(second.findings(CART_URI)).toEqual([DEBUG]);
});

test('all clutter goes in one step, until the source itself changes', async () => {
  const { outer, repo } = cart();
  repo.git('worktree', 'add', '-q', '../agent');
  const agent = outer.folder('agent').write(CLUTTERED);
  const server = await ranked(repo, '../agent', '../clamp.patch');
  await server.choose(uriOf('../agent'), 1, /Drop all clutter/);
  expect((await server.view()).ranking!.candidates[0].identicalTo).toHaveLength(1);
  expect(agent.read('cart.py')).toBe(CLUTTERED['cart.py']);

  agent.write({ 'cart.py': VERSIONS.swapped });
  const { revised, ranking } = await server.rank();
  expect(revised).toEqual([]);
  expect(ranking!.candidates.find(({ id }) => id === '../agent')!.notes.join()).toContain('edits were left behind');
  expect((await server.files('../agent'))['cart.py']).toBe(VERSIONS.swapped);
});

test('dropping a hunk gives back the lines that it replaced, and keeps the other hunks', async () => {
  const { repo } = cart();
  repo.branch('agent', { 'cart.py': VERSIONS.clamp.replace('row.split(",")', "row.split( ',' )") });
  const server = await ranked(repo, 'agent');
  await server.choose(CART_URI, 14, /Drop this hunk/);
  expect(await server.files('agent')).toEqual({ 'cart.py': VERSIONS.clamp });
});

test('a fix may not empty a candidate, and a malformed command is refused', async () => {
  const { repo } = cart();
  const server = await ranked(repo.branch('agent', { 'cart.py': withDebugLine(CART) }), 'agent');
  await expect(server.choose(CART_URI, DEBUG_AT, /Drop this line/)).rejects.toThrow('leave nothing');
  await expect(server.run({ command: 'patchjury.server.revise', arguments: [{ id: 1 }] })).rejects.toMatchObject({
    code: protocol.BAD_INPUT,
  });
  expect((await server.view()).revised).toEqual([]);
});

test('fixes that together would break the syntax are not made', async () => {
  const { repo } = cart();
  const block = '        if subtotal < 0:\n            print("DEBUG a")\n            print("DEBUG b")\n';
  const server = await ranked(repo.branch('agent', { 'cart.py': withDebugLine(VERSIONS.clamp, block) }), 'agent');
  await expect(server.choose(CART_URI, 1, /Drop all clutter/)).rejects.toThrow('break the syntax');
  expect((await server.files('agent'))['cart.py']).toContain(block);
});

test('a dismissal outlives the server, and can be taken back', async () => {
  const { repo } = cart();
  const first = await ranked(repo.branch('agent', CLUTTERED), 'agent');
  await first.choose(CART_URI, DEBUG_AT, /Dismiss debug-output/);
  expect(first.findings(CART_URI)).toEqual([]);
  first.child.kill('SIGKILL');

  const second = await ranked(repo);
  expect([...second.published.keys()]).toEqual([SCRIPT_URI]);
  await second.run({ command: 'patchjury.server.restoreDismissed' });
  expect(second.findings(CART_URI)).toEqual([DEBUG]);
});

test('the callers that a candidate breaks are related locations that can be opened', async () => {
  const { repo } = cart();
  const caller = 'from cart import parse\n\nfirst = parse("pen, 1, 1")\n';
  repo
    .commit({ 'shop.py': caller })
    .branch('agent', { 'cart.py': CART.replace('parse(row: str)', 'parse(row: str, rate: int)') });
  const server = await ranked(repo, 'agent');
  const related = server.published.get(CART_URI)!.flatMap(({ relatedInformation = [] }) => relatedInformation);
  expect(related.map(({ location }) => [location.uri, location.range.start.line])).toContainEqual([
    uriOf('agent', 'shop.py'),
    2,
  ]);
  const read = (path: string) =>
    server.sendRequest(protocol.UntouchedRequest, { folder: repo.root, id: 'agent', path });
  expect([await read('shop.py'), await read('../issue.md')]).toEqual([caller, null]);
});

test('without files, findings are on the lines of the patch', async () => {
  const folder = scratch().root;
  const server = await startServer({ storage: scratch().root });
  const text = tinyPatch('return width * height  # noqa');
  await server.sendRequest(protocol.EditCaseRequest, { folder, add: [{ id: 'pasted', text }] });
  await server.sendRequest(protocol.RankRequest, { folder });
  expect(server.findings(protocol.patchUri('pasted'))).toEqual(['silenced-check 6']);
});
