import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/folder';

test(
  'a real OpenCode writes candidates through its preset and through ACP, and judges them',
  { timeout: 600_000 },
  () => {
    expect(process.env.OPENCODE, 'OPENCODE must name its program, as .ci/run does').toBeDefined();
    const offline = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
    const scenario = [process.execPath, '--import', 'tsx', 'test/support/opencode-scenario.ts'];
    const { solved, judged, isUntouched } = JSON.parse(
      execFileSync('bwrap', [...offline, ...scenario], { cwd: PROJECT }).toString(),
    );
    expect(solved.status, solved.stderr).toBe(0);
    const { generation, judge, candidates } = JSON.parse(solved.stdout);
    expect(generation.candidates, solved.stderr).toMatchObject([
      { model: 'agent:opencode', files: ['cart.py'], usage: { inputTokens: 300 } },
      { model: 'acp:opencode acp', files: ['cart.py'], diagnosis: expect.stringContaining('It had no floor') },
    ]);
    expect(generation.candidates[0].diagnosis).not.toMatch(/bash|webfetch/);
    expect(judge, judge.problem).toMatchObject({ ran: true, model: 'agent:opencode' });
    expect(candidates[0].judgement.reasoning).not.toMatch(/bash|edit/);
    expect(JSON.parse(judged.stdout).candidates[0].judgement.votes).toEqual({ correct: 1, of: 1 });
    expect(isUntouched).toBe(true);
  },
);
