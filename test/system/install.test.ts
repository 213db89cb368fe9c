import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { cart } from '../support/fixtures';
import { Folder, PROJECT } from '../support/folder';

const MINUTES = 60_000;
// What a user's shell would have: nothing that npm or these tests have set.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|ORT_|ONNXRUNTIME_|NODE_ENV)/i.test(name)),
);
env.PATH = env.PATH?.split(':')
  .filter((folder) => !folder.includes('node_modules'))
  .join(':');

function run(folder: Folder, command: string, ...args: string[]) {
  return execFileSync(command, args, { cwd: folder.root, env, encoding: 'utf8', stdio: 'pipe' });
}

function expectToRank(repo: Folder, command: string) {
  const ranking = JSON.parse(run(repo, command, 'rank', '--format', 'json', '../broken.patch', '../clamp.patch'));
  expect(ranking).toMatchObject({
    candidates: [{ id: '../clamp.patch' }, { status: 'breaks-syntax' }],
    device: { runtime: 'native' },
  });
}

/** The project as a fresh clone would have it, with uncommitted work included. */
function freshCopy(outer: Folder) {
  const copy = outer.folder('source');
  const files = new Folder(PROJECT)
    .git('ls-files', '-z', '--cached', '--others', '--exclude-standard')
    .split('\0')
    .slice(0, -1);
  for (const file of files) if (existsSync(join(PROJECT, file))) cpSync(join(PROJECT, file), copy.path(file));
  return copy.init({});
}

test('a fresh clone starts, and its tarball installs and ranks elsewhere', { timeout: 5 * MINUTES }, () => {
  const { outer, repo } = cart();
  const copy = freshCopy(outer);
  expect(run(copy, 'npm', 'start')).toContain('change `Cart.total` the same way');
  expect(copy.git('status', '--porcelain')).toBe('');
  const tarball = run(copy, 'npm', 'pack', '--pack-destination', outer.root).trim().split('\n').at(-1)!;
  copy.remove();
  run(outer, 'npm', 'install', '--global', '--prefix', outer.path('global'), outer.path(tarball));
  expectToRank(repo, outer.path('global/bin/patchjury'));
  expect(run(repo, outer.path('global/lib/node_modules/patchjury/dist/ripgrep/rg'), '--version')).toContain('ripgrep');
});

test('a git URL installs and ranks', { timeout: 5 * MINUTES }, () => {
  const { outer, repo } = cart();
  const user = outer.folder('user').write({ 'package.json': '{}' });
  run(user, 'npm', 'install', `git+${pathToFileURL(freshCopy(outer).root).href}`);
  expectToRank(repo, user.path('node_modules/.bin/patchjury'));
});
