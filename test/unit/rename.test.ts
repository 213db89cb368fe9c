import { rename } from 'node:fs/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { renamePatiently } from '../../core/support/atomic-file';

vi.mock('node:fs/promises', () => ({ rename: vi.fn() }));
vi.mock('node:timers/promises', () => ({ setTimeout: () => Promise.resolve() }));

const { platform } = process;
const runOn = (value: string) => Object.defineProperty(process, 'platform', { value });
const failure = (code: string) => Object.assign(new Error(code), { code });

afterEach(() => {
  runOn(platform);
  vi.mocked(rename).mockReset();
});

test.each(['EPERM', 'EBUSY', 'EACCES'])('on Windows, a rename outlasts a passing %s', async (code) => {
  runOn('win32');
  vi.mocked(rename).mockRejectedValueOnce(failure(code)).mockRejectedValueOnce(failure(code));
  await renamePatiently('a', 'b');
  expect(rename).toHaveBeenCalledTimes(3);
});

test.each([
  ['win32', 'EPERM', 10],
  ['win32', 'ENOENT', 1],
  ['linux', 'EPERM', 1],
])('on %s, a lasting %s is reported after %i tries', async (system, code, tries) => {
  runOn(system);
  vi.mocked(rename).mockRejectedValue(failure(code));
  await expect(renamePatiently('a', 'b')).rejects.toThrow(code);
  expect(rename).toHaveBeenCalledTimes(tries);
});
