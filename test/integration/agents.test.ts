import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { expect, test, vi } from 'vitest';
import type { Generation, Ranking } from '../../core';
import { isRunning } from '../../core/support/running';
import { CART, ISSUE, VERSIONS } from '../support/cart';
import { scratch } from '../support/fixtures';
import { CLI, PROJECT, type Files } from '../support/folder';

const CLAMP = `fs.writeFileSync('cart.py', ${JSON.stringify(VERSIONS.clamp)});`;
const GENERATE = ['generate', '--issue', '../issue.md', '--out', '../out', '--format', 'json'];

/** A repository, and a way to make stand-ins for agents. Each is a script that has `fs`, `prompt`, `note` and `say`. */
function setUp(files: Files = {}) {
  const outer = scratch().write({ 'issue.md': ISSUE });
  const repo = outer.folder('repo').init({ 'cart.py': CART, '.gitignore': 'node_modules\n.env\n', ...files });
  const program = (name: string, body: string) => {
    const head = [
      `#!${process.execPath}`,
      "const fs = require('fs'), { execSync, spawn } = require('child_process'), prompt = fs.readFileSync(0, 'utf8');",
      `const note = (name, value) => fs.writeFileSync(${JSON.stringify(outer.root)} + '/' + name, String(value));`,
      'const say = (event) => console.log(JSON.stringify(event));',
    ];
    outer.write({ [`bin/${name}`]: { executable: [...head, body].join('\n') } });
    return `command:${outer.path(`bin/${name}`)}`;
  };
  const env = { PATH: [outer.path('bin'), '/usr/bin', '/bin'].join(delimiter), TMPDIR: outer.folder('tmp').root };
  const generate = (model: string, ...flags: string[]) => {
    const result = repo.run([...GENERATE, '-n', '1', '--model', model, ...flags], { env });
    return { ...result, ...(JSON.parse(result.stdout || '{}') as Generation) };
  };
  return { outer, repo, program, env, generate };
}

test('an agent gets the uncommitted work and the packages, and all that it changes is the candidate', () => {
  const { outer, repo, program, generate } = setUp({ 'old.txt': 'old\n' });
  repo.write({ 'notes.txt': 'mine\n', 'node_modules/left/index.js': 'pad', '.env': 'KEY=1' });
  const before = repo.snapshot();
  const agent = program(
    'author',
    `note('seen', [fs.readFileSync('notes.txt'), fs.readFileSync('node_modules/left/index.js'), fs.existsSync('.env')]);
     note('prompt', prompt); ${CLAMP} execSync('git rm -q old.txt && git -c user.name=a -c user.email=a@b commit -qam fix');
     fs.writeFileSync('test_cart.py', 'pass\\n'); fs.writeFileSync('node_modules/left/index.js', 'spoilt');
     fs.mkdirSync('__pycache__'); fs.writeFileSync('__pycache__/cart.pyc', 'x');
     console.error('working'); console.log('The total had no floor.');`,
  );
  const { candidates, stderr, notes } = generate(agent);
  expect(candidates).toMatchObject([
    { files: ['cart.py', 'old.txt', 'test_cart.py'], diagnosis: 'The total had no floor.' },
  ]);
  expect(outer.read('seen')).toBe('mine\n,pad,false');
  expect(outer.read('prompt')).toMatch(/add one test[^]*voucher[^]*guesses[^]*cart\.py:Cart\.total/i);
  expect(stderr).toMatch(/^.*Writing candidates takes 1 run of command:/);
  expect([notes, repo.snapshot()]).toEqual([[], before]);
  expect(repo.run(['apply', 'gen-1']).status).toBe(0);
  expect([repo.read('cart.py'), repo.read('notes.txt')]).toEqual([VERSIONS.clamp, 'mine\n']);
});

test("a preset runs the user's own program in its narrow mode, with their key, and reports tokens and cost", () => {
  const { outer, repo, program, env } = setUp();
  repo.write({ 'node_modules/.bin/claude': { executable: '#!/bin/sh\nexit 9\n' } });
  program(
    'claude',
    `note('args', process.argv.slice(2).join(' ')); ${CLAMP}
     say({ type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Edit', input: { file_path: process.cwd() + '/cart.py' } }] } });
     say({ type: 'result', result: 'Used ' + process.env.ANTHROPIC_API_KEY, total_cost_usd: 0.25, usage: { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 7 } });`,
  );
  const solve = ['solve', '--issue', '../issue.md', '-n', '1', '--model', 'agent:claude:opus'];
  const { stdout } = repo.run(solve, { env: { ...env, ANTHROPIC_API_KEY: 'stand-in-0123456789' } });
  expect(outer.read('args')).toMatch(/--model opus --permission-mode acceptEdits$/);
  expect(stdout).toMatch(/Used \[redacted\]\s+agent:claude:opus, \d+ s, 100 tokens sent, 7 received, \$0\.25/i);
  expect(repo.run(['doctor'], { env }).stdout).toMatch(/Agents +agent:claude is Claude Code/);
});

test('each way to give nothing has its own message', () => {
  const { program, generate } = setUp();
  const problemOf = (body: string, ...flags: string[]) =>
    generate(program('agent', body), ...flags).failures[0]?.problem;
  expect(generate('agent:gemini')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Gemini CLI is not installed'),
  });
  expect(generate('agent:nobody')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('There are claude, codex'),
  });
  expect(generate('command:no-such-program').failures[0]?.problem).toContain('is not installed');
  expect(problemOf("console.error('Not logged in. Please run /login'); process.exit(1)")).toContain('is not logged in');
  expect(problemOf(`${CLAMP} console.error('You have hit your usage limit'); process.exit(1)`)).toContain(
    'is out of quota',
  );
  expect(problemOf("console.log('It is right as it is.')")).toContain(
    'changed nothing. It said: It is right as it is.',
  );
  expect(problemOf(CLAMP, '--exclude', 'cart.py:Cart.total')).toContain(
    'changed Cart.total in cart.py, which you excluded',
  );
});

test("an agent that writes in the user's own tree is reported", () => {
  const { repo, program, generate } = setUp();
  const { notes, stderr } = generate(
    program('stray', `${CLAMP} fs.writeFileSync(${JSON.stringify(repo.path('stray.txt'))}, 'x');`),
  );
  for (const said of [notes.join(), stderr])
    expect(said).toMatch(/Your own working tree changed while .* ran: stray\.txt/);
});

const LINGERS = `note('helper', spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).pid); ${CLAMP}
  note('agent', process.pid); setInterval(() => {}, 1000);`;
const hasEnded = (pid: string) => vi.waitFor(() => expect(isRunning(Number(pid))).toBe(false), { timeout: 30_000 });

test.runIf(process.platform === 'linux')('a limit ends all that an agent started, and keeps its edits', async () => {
  const { outer, program, generate } = setUp();
  const body = LINGERS.replace(
    'setInterval',
    "for (const at of [1, 2]) say({ type: 'tool_use', part: { tool: 'read' } }); setInterval",
  );
  program('opencode', body);
  const { candidates } = generate('agent:opencode', '--max-turns', '1');
  expect(candidates).toMatchObject([{ files: ['cart.py'], ending: 'turn-limit' }]);
  for (const name of ['agent', 'helper']) await hasEnded(outer.read(name));
});

test.runIf(process.platform === 'linux').each(['SIGINT', 'SIGKILL'] as const)(
  "after %s no agent runs, finished candidates stay, and the user's tree is untouched",
  async (signal) => {
    const { outer, repo, program, env } = setUp();
    const before = repo.snapshot();
    const models = ['--model', program('quick', CLAMP), '--model', program('slow', LINGERS)];
    const child = spawn(process.execPath, [CLI, ...GENERATE, '-n', '2', ...models], {
      cwd: repo.root,
      env: { ...process.env, ...env },
      stdio: 'ignore',
    });
    const isUnderWay = () => ['agent', 'out/gen-1.patch'].every((name) => existsSync(outer.path(name)));
    await vi.waitFor(() => expect(isUnderWay() && outer.read('agent') !== '').toBe(true), { timeout: 60_000 });
    child.kill(signal);
    await once(child, 'close');
    for (const name of ['agent', 'helper']) await hasEnded(outer.read(name));
    expect(repo.snapshot()).toEqual(before);
    expect(repo.json('rank', ['gen-1']).candidates).toMatchObject([{ status: 'ranked' }]);
  },
);

test('the roles that only read start in a copy of the base, without its hooks, and their answers are checked', () => {
  const { outer, repo, program, env } = setUp({ '.claude/settings.json': '{}' });
  outer.write({
    'a.patch': repo.diff({ 'cart.py': VERSIONS.clamp }),
    'b.patch': repo.diff({ 'cart.py': VERSIONS.stray }),
  });
  const before = repo.snapshot();
  const agent = program(
    'reader',
    `note('base', [fs.readFileSync('cart.py', 'utf8') === ${JSON.stringify(CART)}, fs.existsSync('.claude')]);
     fs.writeFileSync('cart.py', 'spoilt');
     const right = /Patch 1:[^]*max\\(subtotal[^]*Patch 2:/.test(prompt) ? 1 : 2, scores = (n) => ({ approach: n, precision: n, minimality: n, side_effects: n, consistency: n });
     if (prompt.includes('localization_finish')) say({ locations: [{ file: prompt.includes('None of these') ? 'cart.py' : 'nowhere.py' }] });
     else if (prompt.includes('submit_grades')) say({ name: 'submit_grades', arguments: { grades: [1, 2].map((patch) => ({ patch, ...scores(patch === right ? 5 : 1) })) } });
     else console.log('Patch ' + right + ': it clamps.\\nPatch ' + (3 - right) + ': it misses.\\n\\\\boxed{' + right + '}');`,
  );
  const run = (...args: string[]) =>
    repo.run([...args, '--issue', '../issue.md', '--model', agent, '--format', 'json'], { env });
  const reasoned = run('rank', '../a.patch', '../b.patch', '--judge', 'reason');
  expect(reasoned.stderr).toContain('The judge takes 1 to 2 runs of');
  expect((JSON.parse(reasoned.stdout) as Ranking).candidates.map(({ judgement }) => judgement)).toMatchObject([
    { votes: { correct: 1, of: 1 }, reasoning: expect.stringMatching(/^Patch \d: it clamps\.$/) },
    { votes: { correct: 0, of: 1 }, reasoning: expect.stringMatching(/^Patch \d: it misses\.$/) },
  ]);
  expect(JSON.parse(run('rank', '../a.patch', '../b.patch', '--judge', 'grade').stdout).judge.order).toEqual([
    ['../a.patch'],
    ['../b.patch'],
  ]);
  expect(JSON.parse(run('locate', '--agent').stdout).agent).toMatchObject({
    ending: 'finished',
    chosen: [{ file: 'cart.py' }],
  });
  expect([outer.read('base'), repo.snapshot()]).toEqual(['true,false', before]);
});

test('an agent refines a candidate from its edits, unless those could give it a hook', () => {
  const { outer, repo, program, env } = setUp();
  outer.write({
    'a.patch': repo.diff({ 'cart.py': VERSIONS.clamp }),
    'hook.patch': repo.diff({ '.claude/settings.json': '{}\n' }),
  });
  const agent = program(
    'refiner',
    "fs.appendFileSync('cart.py', '# ' + /The user asks: (\\w+)/.exec(prompt)[1] + '\\n');",
  );
  const refine = (id: string) =>
    repo.run(['refine', id, '--instruction', 'sign', '--model', agent, '--format', 'json'], { env });
  expect(JSON.parse(refine('../a.patch').stdout).candidates[0].patch).toMatch(/\+ +return max\(subtotal[^]*\+# sign/);
  expect(refine('../hook.patch')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('.claude/settings.json'),
  });
});

test('through ACP an author may edit its folder, and neither run a command nor write elsewhere', () => {
  const { outer, generate } = setUp();
  const sdk = `${PROJECT}/node_modules/@agentclientprotocol/sdk/dist/v1/stable/acp.js`;
  outer.write({
    'acp.mjs': `import fs from 'node:fs'; import { Readable, Writable } from 'node:stream';
      import { agent, methods, ndJsonStream } from ${JSON.stringify(sdk)};
      const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
      agent({ name: 'stand-in' })
        .onRequest(methods.agent.initialize, () => ({ protocolVersion: 1 }))
        .onRequest(methods.agent.session.new, () => ({ sessionId: 's' }))
        .onRequest(methods.agent.session.prompt, async ({ client }) => {
          const said = [];
          for (const [kind, path] of [['edit', process.cwd() + '/cart.py'], ['edit', '/elsewhere'], ['execute', '.']]) {
            const toolCall = { toolCallId: 't', kind, locations: [{ path }] };
            said.push((await client.request(methods.client.session.requestPermission, { sessionId: 's', toolCall, options })).outcome.optionId);
          }
          ${CLAMP}
          await client.notify(methods.client.session.update, { sessionId: 's', update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: said.join() } } });
          return { stopReason: 'end_turn' };
        })
        .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));`,
  });
  expect(generate(`acp:${process.execPath} ${outer.path('acp.mjs')}`).candidates).toMatchObject([
    { files: ['cart.py'], diagnosis: 'allow_once,reject_once,reject_once' },
  ]);
  expect(generate('acp:echo hello').failures[0]?.problem).toMatch(/does not speak ACP|closed/);
});
