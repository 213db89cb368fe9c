import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { cart, scratch } from '../support/fixtures';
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
  const probing = ['--probe', '--probe-time', '3', '--issue', '../issue.md', '../clamp.patch', '../stray.patch'];
  const { behaviour } = JSON.parse(run(repo, command, 'rank', '--format', 'json', ...probing));
  expect(behaviour).toMatchObject({ notRun: [], alike: { length: 2 } });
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

// Installing it is slow, so two tests share it.
const clone = Folder.temporary();
let started: { copy: Folder; output: string };
beforeAll(() => {
  const copy = freshCopy(clone);
  started = { copy, output: run(copy, 'npm', 'start') };
}, 10 * MINUTES);
afterAll(() => clone.remove());

test('a fresh clone starts, and its tarball installs and ranks elsewhere', { timeout: 10 * MINUTES }, () => {
  const { outer, repo } = cart();
  const { copy, output } = started;
  expect(output).toContain('change `Cart.total` in similar ways');
  expect(copy.git('status', '--porcelain')).toBe('');
  const tarball = run(copy, 'npm', 'pack', '--pack-destination', outer.root).trim().split('\n').at(-1)!;
  run(outer, 'npm', 'install', '--global', '--prefix', outer.path('global'), outer.path(tarball));
  // The installed command must need nothing of the clone.
  renameSync(copy.root, `${copy.root}-away`);
  onTestFinished(() => renameSync(`${copy.root}-away`, copy.root));
  expectToRank(repo, outer.path('global/bin/patchjury'));
  expect(run(repo, outer.path('global/lib/node_modules/patchjury/dist/ripgrep/rg'), '--version')).toContain('ripgrep');
});

test('a git URL installs and ranks', { timeout: 10 * MINUTES }, () => {
  const { outer, repo } = cart();
  const user = outer.folder('user').write({ 'package.json': '{}' });
  run(user, 'npm', 'install', `git+${pathToFileURL(freshCopy(outer).root).href}`);
  expectToRank(repo, user.path('node_modules/.bin/patchjury'));

  expect(run(user, 'node', 'node_modules/patchjury/examples/library/rank.mjs')).toMatch(/^1\. patches\/agent-\d/);
  user.write({
    'use.mts': `import { InputError, openJury, type Ranking } from 'patchjury';
      const jury = await openJury(${JSON.stringify(repo.root)});
      const ranking: Ranking = await jury.rank({ candidates: ['../broken.patch', '../clamp.patch'] });
      const { files } = await jury.locate({ issue: 'Cart.total goes below zero' });
      const applied = await jury.apply(ranking.candidates[0].id);
      await jury.undo();
      // @ts-expect-error A candidate is no number.
      const mistyped = () => jury.apply(1);
      const refused = await jury.undo().catch((error: unknown) => error instanceof InputError);
      await jury.close();
      console.log(applied.candidate, files[0].file, refused, typeof mistyped);`,
  });
  run(
    user,
    join(PROJECT, 'node_modules/.bin/tsc'),
    'use.mts',
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
  );
  expect(run(user, 'node', 'use.mjs')).toBe('../clamp.patch cart.py true function\n');
});

/** The system and processor that a program or library was built for, from its header. */
function platformOf(bytes: Buffer) {
  if (bytes.length < 1024) return undefined;
  const processor = (isArm: boolean) => (isArm ? 'arm64' : 'x64');
  if (bytes.toString('latin1', 1, 4) === 'ELF') return `linux-${processor(bytes.readUInt16LE(18) === 0xb7)}`;
  if (bytes.readUInt32LE(0) === 0xfeedfacf) return `darwin-${processor(bytes.readUInt32LE(4) === 0x0100000c)}`;
  if (bytes.toString('latin1', 0, 2) !== 'MZ') return undefined;
  return `win32-${processor(bytes.readUInt16LE(bytes.readUInt32LE(0x3c) + 4) === 0xaa64)}`;
}

test('the types are current, and each of six packages has its own binaries alone', { timeout: 15 * MINUTES }, () => {
  const outer = scratch();
  const { copy } = started;
  run(copy, 'npm', 'run', 'types');
  expect(copy.git('diff')).toBe('');

  run(copy, 'npm', 'run', 'package', '--', 'all');
  const packages = readdirSync(copy.path('build')).filter((name) => name.endsWith('.vsix'));
  expect(packages).toHaveLength(6);
  for (const name of packages) {
    const target = name.replace(/^patchjury-|\.vsix$/g, '');
    expect(statSync(copy.path(`build/${name}`)).size).toBeLessThan(50e6);
    run(copy, 'python3', '-m', 'zipfile', '-e', `build/${name}`, outer.path(target));
    const unpacked = outer.folder(target);
    const platforms = readdirSync(unpacked.root, { recursive: true, encoding: 'utf8' })
      .filter((path) => statSync(unpacked.path(path)).isFile())
      .flatMap((path) => platformOf(readFileSync(unpacked.path(path))) ?? []);
    expect(new Set(platforms)).toEqual(new Set([target]));
    // ripgrep, and but for Intel Macs the runtime with its binding.
    expect(platforms.length).toBeGreaterThanOrEqual(target === 'darwin-x64' ? 1 : 3);
    expect(unpacked.read('extension.vsixmanifest')).toContain(`TargetPlatform="${target}"`);
    expect(unpacked.read('extension/dist/THIRD-PARTY-NOTICES.txt')).toMatch(/ripgrep.*onnxruntime-node/s);
  }
});
