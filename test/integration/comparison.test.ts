import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { compareCandidates } from '../../core/compare/comparison';
import { Engine } from '../../core/engine';
import { KINDS } from '../../core/evidence/kinds';
import { symbolsOf } from '../../core/locate/symbols';
import type { OpenCase } from '../../core/workspace/open-case';
import { buildSheet } from '../../extension/compare/build-sheet';
import { picksOf } from '../../extension/compare/map-section';
import { readMessage } from '../../extension/compare/page-messages';
import type { Sheet } from '../../extension/compare/sheet';
import { markdownOf } from '../../server/cli/render/markdown';
import { rankingText } from '../../server/cli/render/ranking-text';
import { answerOf } from '../../server/mcp/rank-tool';
import type { Place } from '../../server/protocol';
import { ATTEMPTS, CART, CHECKOUT, CLAMPED, GUARDED, rankAttempts, shopWithAttempts } from '../editor/compare-case';
import { Folder } from '../support/folder';
import { LONG_VALUE, oracle } from '../support/toy-evidence';

const patchjury = new Engine({ device: 'cpu' });
const outer = Folder.temporary();
let repo: Folder;
let openCase: OpenCase;
let sheet: Sheet;

const suspect = (file: string, function_name: string, class_name?: string): Place => ({
  ...{ file, function_name, class_name, uri: '', reasons: [], children: [] },
  ...{ isConfident: true, mark: 'none' },
});

async function sheetOf(places: Place[] = []) {
  const comparison = await compareCandidates(
    openCase,
    async (path, text) => (await symbolsOf(patchjury.syntax, path, text)) ?? [],
  );
  return buildSheet({ view: await openCase.view(), comparison, places, outcomes: [] });
}

const rowOf = (label: string, from = sheet) =>
  from.sections.flatMap(({ rows }) => rows).find((row) => row.label === label)!;
const cellOf = (label: string, id: string, from = sheet) =>
  rowOf(label, from).cells[from.columns.findIndex((column) => column.id === id)];
const said = (label: string) =>
  Object.fromEntries(
    sheet.columns.map(({ id }) => [
      id,
      cellOf(label, id)
        .entries.map(({ text }) => text)
        .join(),
    ]),
  );

beforeAll(async () => {
  repo = shopWithAttempts(outer);
  const stale = repo
    .diff({ 'shop/cart.py': CLAMPED })
    .toString()
    .replace('-        due = goods', '-        due = wares');
  repo.write({ '../stale.patch': stale, '../prose.patch': 'I could not find the bug.\n' });
  repo.branch('twin', ATTEMPTS['agent-3']);
  repo.branch('helper', { 'shop/checkout.py': `import math\n${CHECKOUT}\n\ndef floor(amount):\n    return 0\n` });
  const ids = [...Object.keys(ATTEMPTS), 'twin', 'helper', '../stale.patch', '../prose.patch'];
  openCase = await rankAttempts(patchjury, repo, ids);
  sheet = await sheetOf([suspect('shop/cart.py', 'total', 'Cart'), suspect('shop/shipping.py', 'postage')]);
}, 60_000);
afterAll(async () => {
  await patchjury.close();
  outer.remove();
});

test('the map says who makes the same edit, who strays and who misses the suspected function', () => {
  expect(said('Cart.total')).toEqual({
    'agent-1': '2 agree',
    'agent-2': '2 agree',
    'agent-3': '2 agree',
    'agent-4': 'leaves it unchanged',
    helper: 'leaves it unchanged',
    '../stale.patch': 'its own edit',
    '../prose.patch': '',
  });
  const [first, second, third] = ['agent-1', 'agent-2', 'agent-3'].map((id) => cellOf('Cart.total', id).entries[0]);
  expect([first.sign === second.sign, first.sign === third.sign]).toEqual([true, false]);
  expect(first.action).toEqual({ kind: 'open', id: 'agent-1', path: 'shop/cart.py', line: 17 });
  expect(said('reproduce.py')['agent-2']).toBe('only this one');
  expect(cellOf('floor', 'helper').entries[0]).toMatchObject({ detail: '+4 −0', action: { line: 11 } });
  expect(cellOf('(top level)', 'helper').entries[0]).toMatchObject({ detail: '+1 −0', action: { line: 1 } });
  expect(rowOf('postage').details).toMatchObject([{ text: 'the issue points here' }]);
  expect(new Set(Object.values(said('postage')))).toEqual(new Set(['']));
});

test('missing evidence is shown as missing, and a broken candidate cannot be applied', () => {
  expect(new Set(Object.values(said('Tests')))).toEqual(new Set(['not run']));
  expect(said('Approach')['../prose.patch']).toBe('not reviewed');
  expect(sheet.columns.filter(({ canApply }) => !canApply).map(({ standing }) => standing)).toEqual([
    'does not apply',
    'cannot be read',
  ]);
  expect(cellOf('Minimality', 'agent-2').entries[0].action).toHaveProperty('line');
});

test('the page is believed only about what it was shown', () => {
  const { hunks } = cellOf('Cart.total', 'agent-1');
  expect(readMessage({ kind: 'apply-chosen', hunks }, sheet)).toEqual({ kind: 'apply-chosen', hunks });
  const refused = [
    null,
    { kind: 'command', name: 'newCase' },
    { kind: 'apply', id: 'main' },
    { kind: 'open', id: 'agent-1', line: 0 },
    { kind: 'apply-chosen', hunks: [] },
    { kind: 'apply-chosen', hunks: cellOf('Cart.total', '../stale.patch').hunks },
  ];
  for (const message of refused) expect(readMessage(message, sheet)).toBeUndefined();
});

test('ticked cells are what is applied, and a moved base is named as a conflict', async () => {
  const keys = [...cellOf('Cart.total', 'agent-2').hunks!, ...cellOf('charge', 'agent-4').hunks!];
  await openCase.applySelection({ picks: picksOf(keys) });
  expect([repo.read('shop/cart.py'), repo.read('shop/checkout.py')]).toEqual([CLAMPED, GUARDED]);
  expect(repo.git('status', '--short')).not.toContain('reproduce.py');

  repo.commit({ 'shop/cart.py': CART.replace('goods - self', 'goods + 0 - self'), 'shop/checkout.py': CHECKOUT });
  const moved = await sheetOf();
  expect(cellOf('Applies now', 'agent-1', moved).entries[0]).toMatchObject({
    text: 'no',
    detail: expect.stringContaining('shop/cart.py'),
  });
  expect(cellOf('Applies now', 'agent-4', moved).entries[0].text).toBe('yes');
});

test('a kind of evidence that no way in knows is drawn by all four, and long values fit a terminal', async () => {
  KINDS.push(oracle);
  onTestFinished(() => void KINDS.pop());
  await openCase.rank();
  const view = await openCase.view();
  const ranking = view.ranking!;
  expect(ranking.candidates[0]?.id).toBe('helper');
  const lines = rankingText(ranking).map((line) =>
    [line]
      .flat()
      .map((part) => [part].flat().at(-1))
      .join(''),
  );
  const page = buildSheet({
    view,
    comparison: { files: [], hunks: [], conflicts: [] },
    places: [],
    outcomes: [],
  });
  for (const drawn of [lines, markdownOf(ranking), answerOf(ranking), page].map((one) => JSON.stringify(one)))
    for (const text of [
      'has spoken',
      'omen of agent-4',
      'total(nothing)',
      'raises IndexError',
      'key 11',
      'may be wrong',
    ])
      expect(drawn).toContain(text);

  const table = lines.slice(lines.indexOf('  Inputs:'), lines.indexOf('  It may be wrong.'));
  expect(Math.max(...table.map(({ length }) => length))).toBeLessThanOrEqual(100);
  const column = table.find((line) => line.includes('raises'))!.indexOf('raises');
  const values = table.slice(2).map((line) => line.slice(column));
  expect(values.join('').replace('None', '')).toBe(`raises IndexError${LONG_VALUE}`);
  expect(cellOf('total(nothing)', 'helper', page).entries).toMatchObject([{ text: LONG_VALUE }]);
  expect(cellOf('Omen', 'helper', page).entries).toMatchObject([{ text: 'omen of helper' }]);
});
