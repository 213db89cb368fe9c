import { expect, onTestFinished, test } from 'vitest';
import { Engine } from '../../core/engine';
import type { Localization, LocateRequest } from '../../core/locate/localization';
import { SemanticStage } from '../../core/locate/semantic';
import { blend } from '../../core/locate/semantic-blend';
import { readerFor } from '../../core/locate/semantic-sources';
import { scratch } from '../support/fixtures';
import { standInHub } from '../support/hub';
import { tinyEncoder } from '../support/tiny-encoder';

const SOURCES: Record<string, string> = {
  'a.py': 'def draw(order):\n    return order.image\n',
  'b.py': 'def wait(order):\r\n    sleep(1)\r\n\r\ndef cancel(order):\r\n    order.refund()\r\n',
  'c.txt': 'photo',
};
const ISSUE = '<!-- Attach a picture, an image or a photo. -->\nMy order is gone and so is my money';

const file = (name: string, probability: number) => ({ file: name, probability, reasons: ['shares words'] });
const FOUND: Localization = {
  files: [file('a.py', 0.4), file('b.py', 0.38), file('c.txt', 0.1), file('gone.py', 0.01)],
  classes: [],
  locations: [
    { ...file('a.py', 0.3), function_name: 'draw', line: 1, end_line: 2 },
    { ...file('b.py', 0.29), function_name: 'wait', line: 1, end_line: 2 },
    { ...file('b.py', 0.28), function_name: 'cancel', line: 4, end_line: 5 },
  ],
  confident: [],
  notes: ['an earlier note'],
};

function rerank(encoder: string, control = {}, found = FOUND) {
  const stage = new SemanticStage('cpu');
  onTestFinished(() => stage.close());
  return stage.rerank(found, ISSUE, encoder, readerFor(scratch().write(SOURCES).root, {}), control);
}

test('lifts what means the same in other words, and says why and on which device', async () => {
  await standInHub({ 'test/tiny': tinyEncoder() });
  const { files, locations, notes } = await rerank('test/tiny');
  expect(files.map(({ file }) => file)).toEqual(['b.py', 'a.py', 'c.txt', 'gone.py']);
  expect(locations.map(({ function_name, reasons }) => [function_name, ...reasons])).toEqual([
    ['cancel', 'shares words', 'close to the issue in meaning'],
    ['draw', 'shares words'],
    ['wait', 'shares words'],
  ]);
  expect(notes).toEqual(['an earlier note', 'Re-ranked with test/tiny, on cpu: the CPU was asked for.']);
  expect((await rerank('test/tiny')).locations).toEqual(locations);
});

test('an encoder that fails only adds a note, and a cancel is not taken for a failure', async () => {
  const hub = await standInHub({});
  const broken = scratch().write({ ...tinyEncoder(), 'tokenizer.json': '{' });
  for (const encoder of ['test/absent', broken.root]) {
    const note = expect.stringContaining(`Ranked without the encoder: ${encoder} `);
    expect(await rerank(encoder)).toEqual({ ...FOUND, notes: [...FOUND.notes, note] });
  }
  expect((await rerank(broken.root)).notes[1]).toContain('tokenizer.json is not valid JSON');
  hub.requests.length = 0;
  await expect(rerank('test/absent', { signal: AbortSignal.abort() })).rejects.toMatchObject({ name: 'AbortError' });
  const nothing = { ...FOUND, files: [], locations: [] };
  expect(await rerank('test/absent', {}, nothing)).toEqual(nothing);
  expect(hub.requests).toEqual([]);
});

test('blending keeps the total probability, and does not overturn a sure answer or act on noise', () => {
  const ranked = [file('sure', 0.95), file('second', 0.03), file('third', 0.029), file('unread', 0.001)];
  const blended = blend(ranked, [0.1, 0.2, 0.9], 0.5);
  expect(blended.map(({ file }) => file)).toEqual(['sure', 'third', 'second', 'unread']);
  expect(blended.reduce((total, { probability }) => total + probability, 0)).toBeCloseTo(1.01, 6);
  expect(blend(ranked, [0.5, 0.5, 0.50001], 0.5).map(({ file }) => file)).toEqual(ranked.map(({ file }) => file));
  const extremes = blend([file('all', 1), file('none', 0)], [0, 1], 0.5);
  expect(extremes.map(({ probability }) => probability)).toEqual([expect.closeTo(1), expect.closeTo(0)]);
});

test('the localizer uses an encoder only when asked, and on the text that the request means', async () => {
  const hub = await standInHub({ 'test/tiny': tinyEncoder() });
  const sources = (first: string, second: string) => ({
    'shop/orders.py': `def first(order):\n    return order.${first}\n\ndef second(order):\n    return order.${second}\n`,
  });
  const repo = scratch().init(sources('image', 'refund')).write(sources('refund', 'image'));
  const patchjury = new Engine({ device: 'cpu' });
  onTestFinished(() => patchjury.close());
  const oddsOfFirst = async (request: Partial<LocateRequest>) => {
    const { locations } = await patchjury.locator.locate(repo.path('shop'), { issue: ISSUE, ...request });
    const [first, second] = ['first', 'second'].map((name) => locations.find((one) => one.function_name === name)!);
    return first.probability / second.probability;
  };
  const gain = async (request: Partial<LocateRequest>) =>
    (await oddsOfFirst({ ...request, encoder: 'test/tiny' })) / (await oddsOfFirst(request));

  await oddsOfFirst({});
  expect(hub.requests).toEqual([]);
  expect(await gain({})).toBeGreaterThan(1);
  expect(await gain({ base: 'HEAD' })).toBeLessThan(1);
  expect(await gain({ unsaved: new Map(Object.entries(sources('image', 'refund'))) })).toBeLessThan(1);
});
