import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { Store } from '../../core/store/store';
import { scratch } from '../support/fixtures';

const FIRST = { name: 'notes', format: 1, schema: z.string() };
const SECOND = {
  name: 'notes',
  format: 2,
  schema: z.object({ text: z.string() }),
  migrations: { 1: (text: unknown) => ({ text }) },
};

test('an older record is migrated, and a newer one is refused', async () => {
  const store = new Store(scratch().root);
  await store.write(FIRST, 'old', 'hello');
  await store.write(SECOND, 'new', { text: 'hello' });
  expect(await store.read(SECOND, 'old')).toEqual({ text: 'hello' });
  await expect(store.read(FIRST, 'new')).rejects.toThrow('written by a newer Patchjury');
  expect(await store.ids(FIRST)).toEqual(['new', 'old']);
});

test('damage is reported with the path', async () => {
  const folder = scratch();
  const store = new Store(folder.root);
  const hash = await store.putBlob(Buffer.from('content'));
  folder.write({ 'patchjury/notes/cut.json': '{"format": 1, "da', [`patchjury/blobs/${hash}`]: 'CONTENT' });
  await expect(store.read(FIRST, 'cut')).rejects.toThrow('cut.json is damaged');
  await expect(store.getBlob(hash)).rejects.toThrow('missing or damaged');
  await store.putBlob(Buffer.from('content'));
  expect(String(await store.getBlob(hash))).toBe('content');
});

test('under the lock, no update is lost', async () => {
  const store = new Store(scratch().root);
  const append = () =>
    store.withLock('test', async () => store.write(FIRST, 'log', `${(await store.read(FIRST, 'log')) ?? ''}x`));
  await Promise.all(Array.from({ length: 8 }, append));
  expect(await store.read(FIRST, 'log')).toBe('xxxxxxxx');
});
