import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jsonLines, parseLines, scratch } from '../support/fixtures';
import { Folder } from '../support/folder';
import { edit } from '../support/generator';
import { runCli, withScriptedServer } from '../support/scripted-server';
import { arithmetic, CHECK, moduleOf } from '../support/socratic';

function project() {
  const outer = scratch();
  const repo = arithmetic(outer.folder('repo'));
  const bug = (name: string, body: string) => repo.diff({ [`lib/${name}.js`]: moduleOf(name, body) }).toString();
  const good = { issue: '`area()` is too small in lib/area.js.', bug_patch: bug('area', 'a + b'), test_command: CHECK };
  return { outer, repo, bug, good };
}

test('each seeded bad task falls at its gate, with its reason, and the checkout is untouched', () => {
  const { outer, repo, bug, good } = project();
  const mined = {
    ...{ bug_patch: undefined, base_commit: 'HEAD~1', issue: 'A total leaves out the `tax_rate` of my app.py' },
    gold_patch: repo.git('diff', 'HEAD~1', 'HEAD', '--', 'lib'),
    test_patch: repo.git('diff', 'HEAD~1', 'HEAD', '--', 'test'),
  };
  const turns = outer.path('turns');
  const cases: [task: object, stage: string | null, reason?: string][] = [
    [{}, null],
    [mined, null],
    [{ setup_command: 'cp test/check.js test/built.js', test_command: 'node test/built.js' }, null],
    [{ issue: ' ' }, 'format', '"issue" is empty'],
    [{ test_command: undefined }, 'format', '"test_command" must be of type string'],
    [{ bug_patch: 'Make it add.' }, 'format', 'its bug_patch cannot be read'],
    [{ ...mined, base_commit: undefined }, 'format', 'needs either'],
    [{ issue: 'Write `return a * b` in area.' }, 'format', 'gives away the fix'],
    [{ bug_patch: repo.diff({ 'test/check.js': 'process.exit(1);\n' }).toString() }, 'format', 'changes the tests'],
    [{ bug_patch: good.bug_patch.replaceAll('area.js', 'volume.js') }, 'grounding', 'does not apply'],
    [{ ...mined, base_commit: 'f'.repeat(40) }, 'grounding', 'commit does not exist'],
    [{ issue: 'lib/volume.js is wrong under Node.js.' }, 'grounding', 'a file that does not exist: lib/volume.js'],
    [{ issue: '`parseInt()` and `shop.net_area` fail.' }, 'grounding', 'code that does not exist: net_area'],
    [{ test_command: 'node test/volume.js' }, 'grounding', 'its check names a file'],
    [{ test_command: `echo >> ${turns}; test $(($(wc -l < ${turns}) % 2)) = 1` }, 'execution', 'flaky'],
    [{ test_command: 'sleep 300' }, 'execution', 'hangs: on the repaired state'],
    [{ bug_patch: bug('area', '(() => { for (;;); })()') }, 'execution', 'hangs: on the broken state'],
    [{ test_command: 'no-such-runner' }, 'execution', 'cannot be started'],
    [{ setup_command: 'exit 1' }, 'execution', 'setup fails'],
    [{ test_command: `${CHECK} || true` }, 'semantics', 'passes on the broken state'],
    [{ bug_patch: bug('unused', 'a - b') }, 'semantics', 'passes on the broken state'],
    [{ test_command: 'false' }, 'semantics', 'fails on the repaired state'],
  ];
  const rows = cases.map(([task], id) => ({ id, ...good, ...task }));
  repo.write({ 'lib/area.js': 'uncommitted' });
  const before = [repo.snapshot(), repo.git('count-objects'), repo.git('status', '--short')];
  const input = `${jsonLines([...rows, rows[0]])}{"id": \n`;
  // The flaky check counts its runs outside the checkout.
  const { status, stdout, stderr } = repo.run(
    ['tasks', 'validate', '--no-sandbox', '--timeout', '4', '--runs', '2', '-'],
    { input },
  );
  expect(parseLines(stdout)).toMatchObject([
    ...cases.map(([, stage, reason], id) => ({
      ...{ id, valid: stage === null, failed_stage: stage },
      ...(reason && { reason: expect.stringContaining(reason) }),
    })),
    { id: 0, failed_stage: 'format', reason: 'an earlier task has its id' },
    { id: null, failed_stage: 'format', reason: expect.stringContaining('not valid JSON') },
  ]);
  expect(stderr).toMatch(
    /Valid: 3 of 24\nFell at format: 8\n[^]*grounding: 5\n[^]*execution: 5\n {2}2: its check hangs[^]*semantics: 3/,
  );
  expect([status, repo.snapshot(), repo.git('count-objects'), repo.git('status', '--short')]).toEqual([0, ...before]);
});

test("made tasks export as SWE-bench's, and a solver's view holds no fix but has the dependencies", () => {
  const { outer, repo } = project();
  repo.write({ '.git/info/exclude': 'node_modules\n', 'node_modules/needed/index.js': '' });
  const flags = ['--test', 'node -r needed test/check.js', '--run-code', '--runs', '2', '--format', 'json'];
  const report = JSON.parse(repo.run(['tasks', 'generate', ...flags, '-n', '4', '--out', '../set']).stdout);
  expect(report).toMatchObject({ valid: 4, bySource: { history: { valid: 1 }, mutation: { valid: 3 } } });
  const [instances, tasks] = ['swe-bench', 'tasks'].map((name) => parseLines(outer.read(`set/${name}.jsonl`)));
  expect(instances![0]).toMatchObject({
    instance_id: expect.stringMatching(/^history-/),
    problem_statement: expect.stringMatching(/^Bug: total leaving out the tax\n[^]*expected: 7\nactual: 5/),
    FAIL_TO_PASS: '["total of 5 and 2"]',
  });
  for (const { repo: name, base_commit, patch, problem_statement } of instances!) {
    const view = new Folder(outer.path(`set/repos/${name}`));
    const [, fixedBlob = ''] = /^index \w+\.\.(\w+)/m.exec(patch) ?? [];
    expect(repo.git('cat-file', '-t', fixedBlob)).toBe('blob\n');
    expect(view.git('cat-file', '--batch-all-objects', '--batch-check')).not.toContain(fixedBlob);
    expect([view.git('rev-list', '--all'), view.git('fsck')]).toEqual([`${base_commit}\n`, '']);
    expect(problem_statement).not.toMatch(/return|lib\/|adding/);
    expect(patch).not.toContain('unused');
  }
  const wrong = repo.diff({ 'lib/new.js': 'x\n' }).toString();
  const input = jsonLines(
    tasks!.map((task) => ({ id: 1, method: 'tests', params: { task, patches: [task.gold_patch, wrong] } })),
  );
  const scored = parseLines(
    outer.run(['rewards', '--repos', 'set/repos', '--commands', 'set/commands.json'], { input }).stdout,
  );
  expect(scored).toMatchObject(tasks!.map(() => ({ result: [{ resolved: true }, { resolved: false }] })));
});

test('a model proposes an issue, a bug and a check of its own, knowing a skill', async () => {
  const { outer, repo } = project();
  repo.write({
    '.patchjury/skills/a.md': '# Mind signs\n## Conditions\n- `lib/net.js`\n## Operations\n1. Redo the sum.\n',
  });
  const check = "process.exitCode = Number(require('../lib/unused').unused(1, 1) !== 2);";
  const proposing = (issue: string) => ({
    calls: [
      edit('lib/unused.js', 'a + b', 'a - b'),
      edit('test/unused.js', '', check),
      ['propose', { issue, test_command: 'node test/unused.js' }] as [string, unknown],
    ],
  });
  await withScriptedServer(
    [proposing('It needs `return a + b;`'), proposing('One and one make nothing.')],
    async ({ flags, requests }) => {
      const args = ['--test', CHECK, '--run-code', '--runs', '2', '--source', 'model', '-n', '1', '--out', '../set'];
      const { stdout } = await runCli(repo, ['tasks', 'generate', ...args, ...flags]);
      expect(stdout).toContain('Valid: 1 of 2\nFell at format: 1\n  1: its issue gives away the fix');
      expect(requests[0]!.text).toMatch(/Redo the sum[^]*exports\.net = /);
    },
  );
  const [task] = parseLines(outer.read('set/tasks.jsonl'));
  expect(task).toMatchObject({ source: 'model:Mind signs', test_patch: expect.stringContaining(check) });
  expect(new Folder(outer.path(`set/repos/${task.repo}`)).git('ls-tree', '-r', 'HEAD')).not.toContain('test/unused.js');
});

test.each([
  ['tasks', 'generate'],
  ['evolve', '--model', 'local:./never-opened'],
])('%s runs nothing without consent, and reports failing tests before any work', (...command) => {
  const { outer, repo } = project();
  const args = [...command, '--test', `echo >> ${outer.path('ran')}; ${CHECK}`, '--out', '../out', '--no-sandbox'];
  expect(repo.run(args)).toMatchObject({ status: 2, stderr: expect.stringContaining('Add --run-code') });
  expect(existsSync(outer.path('ran'))).toBe(false);
  repo.commit({ 'lib/area.js': moduleOf('area', '0') });
  expect(repo.run([...args, '--run-code', '--runs', '2'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/The tests already fail at \w+: area of 5 and 3/),
  });
  expect([outer.read('ran'), existsSync(outer.path('out'))]).toEqual(['\n\n', false]);
});
