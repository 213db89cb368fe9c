import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, it, vi } from 'vitest';
import { CLI } from '../support/folder';
import { confined, HAS_SANDBOX } from '../support/confinement';
import { NODE_TEST, nodeTests, SHOP, spawner, totalModule, trialProject } from '../support/trial-project';

function shop() {
  const project = trialProject(SHOP);
  const { outer, repo } = project;
  const good = {
    'cart.js': totalModule('Math.max(0, price - voucher)'),
    'test/new.test.js': nodeTests({ clamps: 'cart.total(1, 2) === 0' }),
  };
  outer.write({
    'good.patch': repo.diff(good),
    'bad.patch': repo.diff({ 'cart.js': totalModule('price + voucher') }),
    'twin.patch': repo.diff({ 'cart.js': totalModule('price + voucher') }),
  });
  return project;
}

describe('the trial on the command line', () => {
  it('puts a candidate that passes above two that agree and fail, and shows why', () => {
    const { stdout, status } = shop().repo.run([
      'rank',
      '--test',
      NODE_TEST,
      '../bad.patch',
      '../twin.patch',
      '../good.patch',
    ]);
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /1\. .*good\.patch[^]*Tests +✓ passed[^]*bad\.patch[^]*Tests +✗ failed[^]*Breaks +✗ subtracts/,
    );
    expect(stdout).toMatch(/base +good\.patch +bad\.patch\n +clamps +✗ failed +✓ passed +✗ failed\n/);
    expect(stdout.includes('without a sandbox')).toBe(!HAS_SANDBOX);
  });

  it('reviews uncommitted changes against the tests of their base', () => {
    const { repo } = shop();
    repo.write({ 'cart.js': totalModule('0'), 'test/cart.test.js': nodeTests({ subtracts: 'true' }) });
    const [{ trial }] = repo.json('review', ['--test', NODE_TEST]).candidates;
    expect(trial).toMatchObject({ outcome: 'failed', broken: ['subtracts'] });
  });

  it("gates on a check's new errors", () => {
    const args = ['review', '--fail-on', 'error', '--check', "! grep -Hn '+ voucher' cart.js"];
    const { repo } = shop();
    expect(['good', 'bad'].map((name) => repo.run([...args, `../${name}.patch`]).status)).toEqual([0, 1]);
  });

  it.each([
    [['--test', ' '], '--test needs a command'],
    [['--test', 'true', '--timeout', 'soon'], '--timeout must be a number of seconds above 0, not "soon"'],
    [['--test', 'true', '--timeout', '1e9'], 'at most 604800 seconds'],
    [['--serial'], '--serial has no effect without --test, --check or a probe'],
  ])('refuses %j', (flags, message) => {
    const { status, stderr } = shop().repo.run(['rank', ...flags, '../good.patch']);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });

  it.runIf(process.platform === 'linux').each(['SIGINT', 'SIGTERM', 'SIGKILL'] as const)(
    'leaves nothing after %s',
    async (signal) => {
      const { outer, repo, leftovers } = shop();
      const { command, alive } = spawner(outer);
      const child = spawn(
        process.execPath,
        [CLI, ...confined(['rank', '--test', `${command}; sleep 300`, '../bad.patch'])],
        {
          cwd: repo.root,
        },
      );
      await vi.waitUntil(() => alive() === 4, 60_000);
      child.kill(signal);
      await once(child, 'exit');
      await vi.waitUntil(() => alive() === 0, 10_000);
      // A killed command cannot remove its checkouts, so the next one does.
      if (signal === 'SIGKILL') repo.json('rank', ['--test', 'true', '../bad.patch']);
      expect(leftovers()).toEqual([]);
    },
  );
});
