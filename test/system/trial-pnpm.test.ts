import { execFileSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { PROJECT } from '../support/folder';
import { trialProject } from '../support/trial-project';

const manifest = (name: string, dependencies = {}) =>
  JSON.stringify({ name, version: '1.0.0', scripts: { test: 'node --test --test-reporter=tap' }, dependencies });
const check = (name: string, claim: string) =>
  `require('node:test')('${name}', () => require('node:assert').ok(${claim}));\n`;
const money = (body: string) => ({ 'packages/money/index.js': `exports.format = (cents) => ${body};\n` });

it('tries four worktrees of a pnpm workspace, and fails the one that breaks a sibling package', () => {
  const { outer, repo, leftovers } = trialProject({
    '.gitignore': 'node_modules\n',
    'package.json': '{ "private": true }',
    'pnpm-workspace.yaml': "packages: ['packages/*']\n",
    'packages/money/package.json': manifest('money'),
    ...money("'$' + cents / 100"),
    'packages/money/money.test.js': check('has the amount', "require('.').format(150).includes('1.5')"),
    'packages/shop/package.json': manifest('shop', { money: 'workspace:*', shout: 'file:../../../shout-1.0.0.tgz' }),
    'packages/shop/index.js': "exports.label = (cents) => require('shout')(require('money').format(cents));\n",
    'packages/shop/shop.test.js': check('labels in dollars', "/^\\$1\\.50?!$/.test(require('.').label(150))"),
  });
  vi.stubEnv('PATH', [join(PROJECT, 'node_modules', '.bin'), process.env.PATH].join(delimiter));
  vi.stubEnv('npm_config_update_notifier', 'false');
  vi.stubEnv('npm_config_store_dir', outer.path('store'));
  vi.stubEnv('NODE_DISABLE_COMPILE_CACHE', '1');
  // A package from a tarball is installed as one from a registry is, and needs no network.
  outer.write({
    'package/package.json': manifest('shout'),
    'package/index.js': "module.exports = (text) => text + '!';\n",
  });
  execFileSync('tar', ['czf', 'shout-1.0.0.tgz', 'package'], { cwd: outer.root });
  execFileSync('pnpm', ['install', '--offline'], { cwd: repo.root });
  repo.commit({});

  const worktrees = {
    pads: {
      ...money("'$' + (cents / 100).toFixed(2)"),
      'packages/money/pads.test.js': check('pads', "require('.').format(150) === '$1.50'"),
    },
    template: money('`$${(cents / 100).toFixed(2)}`'),
    idle: money("'$' + String(cents / 100)"),
    sibling: money('(cents / 100).toFixed(2)'),
  };
  for (const [name, files] of Object.entries(worktrees)) {
    repo.git('worktree', 'add', '-q', outer.path(name));
    outer.folder(name).write(files);
  }
  const before = [repo.snapshot(), repo.git('worktree', 'list'), leftovers()];
  const ids = Object.keys(worktrees).map((name) => `../${name}`);
  const { candidates } = repo.json('rank', ['--test', 'pnpm -r --no-bail test', ...ids]);

  expect(candidates.slice(0, 2).map(({ trial }) => trial.outcome)).toEqual(['passed', 'passed']);
  expect(candidates.slice(2)).toMatchObject([
    { id: '../idle', trial: { broken: [], failsRivals: ['packages/money > pads'] } },
    { id: '../sibling', trial: { outcome: 'failed', broken: ['packages/shop > labels in dollars'] } },
  ]);
  expect([repo.snapshot(), repo.git('worktree', 'list'), leftovers()]).toEqual(before);
});
