import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { EvolveResult } from '../../lab/evolve/report';
import { parseLines, scratch } from '../support/fixtures';
import { confined } from '../support/confinement';
import { CLI } from '../support/folder';
import { failure, runCli, withScriptedServer, type Script } from '../support/scripted-server';
import { arithmetic, CHECK, scriptedPolicy } from '../support/socratic';

const SMALL = ['--tasks', '2', '-n', '2', '--validation-tasks', '1', '--runs', '2', '--one-shot'];

function project() {
  const outer = scratch();
  const repo = arithmetic(outer.folder('repo'));
  const place = ['--out', outer.path('out'), '--training', outer.path('absent'), '--policy', 'any'];
  const args = ['evolve', '--test', CHECK, '--run-code', '--source', 'mutation,model', ...SMALL, ...place];
  return { outer, repo, args, policy: scriptedPolicy(outer.path('out')) };
}

test('rounds go on after a kill, repeat no finished step, and say that no weights are updated', async () => {
  const { outer, repo, args, policy } = project();
  const before = [repo.snapshot(), readdirSync(repo.path('.git')), repo.git('count-objects')];
  const env = { TMPDIR: outer.folder('tmp').root };
  let kill: (() => void) | undefined;
  const script: Script = (request) => {
    // The first time that round 2 asks for a task.
    if (request.text.includes('practice task') && readdirSync(outer.path('out')).includes('round-1')) kill?.();
    return policy(request);
  };
  await withScriptedServer(script, async ({ flags, requests }) => {
    const all = [...args, ...flags, '--rounds', '2', '--format', 'json'];
    const child = spawn(process.execPath, [CLI, ...confined(all)], {
      cwd: repo.root,
      env: { ...process.env, ...env },
      stdio: 'ignore',
    });
    kill = () => void child.kill('SIGKILL');
    expect(await once(child, 'close')).toEqual([null, 'SIGKILL']);
    const asked = requests.length;
    expect(await runCli(repo, all)).toMatchObject({ status: 2, stderr: expect.stringContaining('Add --resume') });
    expect((await runCli(repo, [...all, '--resume', '--seed', '5'])).stderr).toContain('began with seed 0');

    const { status, stdout, stderr } = await runCli(repo, [...all, '--resume'], { env });
    expect([status, stderr]).toEqual([
      0,
      expect.stringContaining('No weights will be updated, as training/ is not installed'),
    ]);
    const seeds = requests.map(({ body }) => body.seed);
    expect([seeds[asked], new Set(seeds).size]).toEqual([seeds[asked - 1], seeds.length - 1]);

    const { rounds }: EvolveResult = JSON.parse(stdout);
    expect(rounds).toEqual([1, 2].map((round) => JSON.parse(outer.read(`out/round-${round}/report.json`))));
    for (const { solved, gates, tasks, selected_by, training, generator_rewards: rewards } of rounds) {
      expect(solved).toMatchObject({ curriculum: { attempts: 4, resolved: 2 }, validation: { tasks: 1 } });
      expect([selected_by, training, gates.bySource.model?.proposed]).toEqual(['pass-rate', undefined, 2]);
      expect(tasks.map(({ weight }) => weight).slice(0, 3)).toEqual([1, 1, 0]);
      expect(rewards.filter((reward) => reward === 1)).toHaveLength(gates.bySource.model!.valid);
    }
    expect(rounds[0]!.skills.added).toEqual(
      expect.arrayContaining(['Check the operator', 'Trace the failing case through the fix']),
    );
    expect(requests.at(-1)!.text).toContain('Redo the sum.');
    expect(requests[asked]!.text).toContain('Solved 1 of 2 times');
    const ids = parseLines(outer.read('out/tasks/swe-bench.jsonl')).map(({ instance_id }) => instance_id);
    expect(new Set(ids).size).toBe(2 + rounds[0]!.gates.valid + rounds[1]!.gates.valid);
    expect(ids.join()).not.toContain('history');
  });
  expect([repo.snapshot(), readdirSync(repo.path('.git')), repo.git('count-objects')]).toEqual(before);
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test('a spent budget and an outage both stop it where it can go on', async () => {
  const { outer, repo, args, policy } = project();
  await withScriptedServer(
    (request, index) => (index < 2 ? policy(request) : failure(401, 'No key')),
    async ({ flags, requests }) => {
      const spent = await runCli(repo, [...args, ...flags, '--budget-tokens', '200']);
      expect([spent.status, spent.stdout, requests.length]).toEqual([0, 'No round was finished.\n', 2]);
      expect(spent.stderr).toContain('The budget of tokens is spent');
      const failed = await runCli(repo, [...args, ...flags, '--resume']);
      expect(failed).toMatchObject({ status: 3, stderr: expect.stringContaining('The model gave no reply') });
      const late = await runCli(repo, [...args, ...flags, '--resume', '--budget-minutes', '0.001']);
      expect(late).toMatchObject({ status: 0, stderr: expect.stringContaining('The budget of minutes is spent') });
    },
  );
  expect(readdirSync(outer.path('out/state/steps')).filter((name) => name.includes('solve'))).toHaveLength(1);
});
