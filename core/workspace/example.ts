import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { git } from '../repo/git';
import { renamePatiently } from '../support/atomic-file';
import { assetPath } from '../support/assets';
import type { Source } from '../sources/source';

const EXAMPLE = join('examples', 'links');
const FILES = ['links.mjs', 'links.test.mjs'];
// The user may have no name in git, or may sign every commit.
const CONFIG = { 'user.name': 'Patchjury', 'user.email': 'example@patchjury.invalid', 'commit.gpgSign': 'false' };

/** Makes the repository of the built-in example at `folder`, unless it is there. Returns its issue and patches. */
export async function prepareExample(folder: string): Promise<{ issue: string; sources: Source[] }> {
  const read = (...path: string[]): Promise<string> => readFile(join(assetPath(EXAMPLE), ...path), 'utf8');
  if (!existsSync(folder)) await makeRepository(folder);
  const names = (await readdir(join(assetPath(EXAMPLE), 'patches'))).sort();
  return {
    issue: await read('issue.md'),
    sources: await Promise.all(names.map(async (id) => ({ id, text: await read('patches', id) }))),
  };
}

/** It is made beside its place and moved there whole, as two windows may be at it. */
async function makeRepository(folder: string): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}-`);
  try {
    await mkdir(join(draft, EXAMPLE), { recursive: true });
    for (const name of FILES) await writeFile(join(draft, EXAMPLE, name), await readFile(assetPath(EXAMPLE, name)));
    await git(draft, ['init', '--quiet', '--template=']);
    await git(draft, ['add', '--force', '.']);
    await git(draft, ['commit', '--quiet', '--message', 'Add the links'], { config: CONFIG });
    await renamePatiently(draft, folder);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
}
