import { expect, test } from 'vitest';
import type { EvolveResult } from '../../lab/evolve/report';
import { parseLines, scratch } from '../support/fixtures';
import { runCli, withScriptedServer } from '../support/scripted-server';
import { arithmetic, CHECK, scriptedPolicy } from '../support/socratic';

const POLICY = process.env.PATCHJURY_TEST_MODEL ?? 'HuggingFaceTB/SmolLM2-135M-Instruct';

test('a round weights its tasks by real gradients, and updates a real model', { timeout: 600_000 }, async () => {
  const outer = scratch().write({ "one layer's.toml": '[model]\nlayers = 1\n' });
  const repo = arithmetic(outer.folder('repo'));
  const sizes = ['--rounds', '1', '--tasks', '2', '-n', '2', '--validation-tasks', '1', '--runs', '2', '--one-shot'];
  const training = ['--policy', POLICY, '--train-config', "../one layer's.toml", '--out', '../the run'];
  const { stdout, stderr } = await withScriptedServer(scriptedPolicy(outer.path('the run')), ({ flags }) =>
    runCli(repo, ['evolve', '--test', CHECK, '--run-code', '--format', 'json', ...sizes, ...training, ...flags]),
  );
  expect(stdout, stderr).not.toBe('');
  const {
    rounds: [round],
    model,
  }: EvolveResult = JSON.parse(stdout);
  expect([round!.selected_by, model]).toEqual(['gradient', outer.path('the run/round-1/train/model')]);
  expect(round!.training!.largest_change).toBeGreaterThan(0);
  const trained = parseLines(outer.read('the run/round-1/train.rollouts.jsonl')).filter(
    ({ role }) => role === 'solver',
  );
  const chosen = round!.tasks.filter(({ weight }) => weight > 0);
  expect(new Set(trained.map(({ task }) => task))).toEqual(new Set(chosen.map(({ id }) => id)));
  for (const { score } of chosen) expect(score > 0 && score < 1).toBe(true);
});
