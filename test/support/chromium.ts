import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

export function chromiumPath() {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  if (!found) throw new Error('These tests need chromium on the PATH.');
  return found;
}

/** The Vulkan driver that Chromium ships for machines without a GPU. */
export function swiftShaderManifest() {
  const name = 'vk_swiftshader_icd.json';
  const folder = dirname(chromiumPath());
  const found = [join(folder, name), join(folder, '..', 'lib', 'chromium', name)].find(existsSync);
  if (!found) throw new Error(`Chromium's ${name} was not found.`);
  return found;
}
