import { expect, test } from 'vitest';
import type { Ranking } from '../../core';
import { numberOf } from '../support/judging';
import { runCli, withScriptedServer, type Script } from '../support/scripted-server';
import { SHOP, totalModule, trialProject } from '../support/trial-project';

// They differ only on a price that no search would guess, as it stands in neither.
const TOTALS = {
  plain: 'Math.max(0, price - voucher)',
  odd: '(price * price * price === 415160936 ? -7 : Math.max(0, price - voucher))',
};
const IMPORT = "const { total } = require('./cart.js');\n";

async function rankWith(script: Script, ...flags: string[]) {
  const { outer, repo } = trialProject(SHOP);
  for (const [id, total] of Object.entries(TOTALS))
    outer.write({ [`${id}.patch`]: repo.diff({ 'cart.js': totalModule(total) }) });
  outer.write({ 'issue.md': 'A total is below zero.', 'probe.cjs': `${IMPORT}total(746, 1);\n` });
  return withScriptedServer(script, async (server) => {
    const args = ['rank', '--issue', '../issue.md', '../plain.patch', '../odd.patch', '--format', 'json'];
    const { stdout, stderr } = await runCli(repo, [...args, ...flags, ...server.flags], {
      env: { PATCHJURY_STALL_SECONDS: '60' },
    });
    expect(stdout, stderr).not.toBe('');
    return { repo, requests: server.requests, ranking: JSON.parse(stdout) as Ranking };
  });
}

test('a model writes probes for the candidates that the search leaves alike, and revises until they split', async () => {
  const probes = ['assert(total(1, 2) === 0);', 'total(3, 1);', 'total(746, 1);'];
  const script = probes.map((code): Script & unknown[] => [{ calls: [['run_probe', { code: IMPORT + code }]] }]).flat();
  const { ranking, requests } = await rankWith(script, '--probe', '--probe-time', '2');
  expect(requests.map(({ last }) => last)).toEqual([
    expect.stringContaining('These behave alike so far: patches 1, 2'),
    expect.stringContaining('without assertions'),
    expect.stringMatching(/total\(3, 1\);\n {2}before: 2\n {2}all patches: 2/),
  ]);
  expect(ranking.questions).toMatchObject([
    { code: 'total(746, 1);', options: [{ outcome: '745' }, { outcome: '-7' }] },
  ]);
  expect(ranking.behaviour?.prober).toMatchObject({ model: 'openai:scripted', usage: { inputTokens: 300 } });
});

test("a judge sees the differences, and its answer is marked as its own and gives way to the user's", async () => {
  const script: Script = (request) => ({ text: `Wanted 1: B\n\\boxed{${numberOf(request, '-7')}}` });
  const { repo, ranking, requests } = await rankWith(script, '--probe-file', '../probe.cjs', '--judge', 'reason');
  expect(requests[0]?.text).toMatch(
    /Input 1:[^]*total\(746, 1\);\n {2}before: 745\n {2}A \(patch \d\): 745\n {2}B \(patch \d\): -7/,
  );
  expect(ranking.questions?.[0]?.options.map(({ proposedBy }) => proposedBy)).toEqual([undefined, 'openai:scripted']);
  expect([ranking.candidates[0]?.id, ranking.answered]).toEqual(['../odd.patch', []]);
  expect(repo.json('answer', ['q1', '1']).candidates[0].id).toBe('../plain.patch');
});
