import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { runShell } from '../../core/checkout/processes';
import { CONFINEMENT } from '../support/confinement';
import {
  candidatesOf,
  NODE_TEST,
  nodeTests,
  SHOP,
  spawner,
  totalModule,
  trialProject,
  tryCandidates,
  tryEdits,
} from '../support/trial-project';

const EDIT = { edit: { 'cart.js': totalModule('price - voucher + 0') } };

describe("the user's repository", () => {
  it('is not written to, and neither its hooks nor a filter that a candidate picks run', async () => {
    const { outer, repo, leftovers } = trialProject(SHOP);
    const candidates = await candidatesOf(repo, { edit: { ...EDIT.edit, '.gitattributes': '*.js filter=spy\n' } });
    const spy = `#!/bin/sh\ntouch ${outer.path('spied')}\ncat\n`;
    outer.write({ spy: { executable: spy }, 'repo/.git/hooks/post-checkout': { executable: spy } });
    outer.write({ gitconfig: `[filter "spy"]\nsmudge = ${outer.path('spy')}\n` });
    repo.git('config', 'filter.spy.smudge', outer.path('spy'));
    vi.stubEnv('GIT_CONFIG_GLOBAL', outer.path('gitconfig'));
    vi.stubEnv('GIT_DIR', repo.path('.git'));
    const state = () => [repo.snapshot(), repo.folder('.git').snapshot()];
    const before = state();

    const test = `cd ${repo.root} && echo x > cart.js && git tag mine && git add -A && git commit -qm x`;
    const { of } = await tryCandidates(candidates, { test });
    expect(of.edit.outcome).toBe('passed');
    expect(state()).toEqual(before);
    expect(existsSync(outer.path('spied'))).toBe(false);
    expect(leftovers()).toEqual([]);
  });

  it.each(['a commit', 'the working tree'])('gives %s its files through its own filters', async (base) => {
    const { repo } = trialProject({});
    repo.git('config', 'filter.shift.clean', 'tr a-y b-z');
    repo.git('config', 'filter.shift.smudge', 'tr b-z a-y');
    repo.commit({ '.gitattributes': '*.txt filter=shift eol=crlf\n', 'kept.txt': 'kept\r\n', 'edited.txt': 'old\r\n' });
    const [candidate] = await candidatesOf(repo, { edit: { 'edited.txt': 'new\r\n' } });
    const test = String.raw`test "$(cat kept.txt edited.txt)" = "$(printf 'kept\r\nnew\r\n')"`;
    const { of } = await tryCandidates(
      [base === 'a commit' ? candidate : { ...candidate, base: { root: repo.root } }],
      { test },
    );
    expect(of.edit.fixed).toEqual(['the test command']);
  });

  it('fetches the files of a base that a partial clone lacks', async () => {
    const { outer, repo } = trialProject({ ...SHOP, 'data.txt': 'old\n' });
    const [candidate] = await candidatesOf(repo, EDIT);
    repo.commit({ 'data.txt': 'new\n' }).git('config', 'uploadpack.allowFilter', 'true');
    outer.git('clone', '-q', '--filter=blob:none', `file://${repo.root}`, 'clone');
    const base = { ...candidate.base, root: outer.path('clone') };
    const { of } = await tryCandidates([{ ...candidate, base }], { test: 'grep old data.txt' });
    expect(of.edit.outcome).toBe('passed');
  });

  it('gives its uncommitted and untracked files to a base without a commit, but not what it ignores', async () => {
    const { repo } = trialProject({ ...SHOP, '.gitignore': '.env\n', gone: '' });
    const [candidate] = await candidatesOf(repo, EDIT);
    repo.write({ untracked: 'new', '.env': 'KEY=1', gone: null });
    const test = 'test -f untracked && test ! -e .env && test ! -e gone && grep -q "+ 0" cart.js';
    const { of } = await tryCandidates([{ ...candidate, base: { root: repo.root } }], { test });
    expect(of.edit.fixed).toEqual(['the test command']);
  });

  it('gets deletions, modes, links and a file that becomes a folder right', async () => {
    const { repo } = trialProject({ 'old/only': 'x', thing: 'file', 'run.sh': 'true\n' });
    const edit = {
      old: null,
      thing: null,
      'thing/inner': 'y',
      'run.sh': { executable: 'true\n' },
      alias: { link: 'run.sh' },
    };
    const { of } = await tryEdits(repo, { edit }, { test: 'test ! -e old && test -f thing/inner && ./alias' });
    expect(of.edit.fixed).toEqual(['the test command']);
  });
});

describe('node_modules', () => {
  const workspace = () => {
    const project = trialProject({
      '.gitignore': 'node_modules\n',
      'packages/lib/index.js': 'module.exports = 3;\n',
    });
    project.repo.write({
      'node_modules/lib': { link: '../packages/lib' },
      'node_modules/absolute': { link: project.repo.path('packages/lib') },
      'node_modules/plugin/index.js': "module.exports = require('lib');\n",
    });
    return project;
  };
  const edits = {
    same: { 'packages/lib/index.js': 'module.exports = 1 + 2;\n' },
    other: { 'packages/lib/index.js': 'module.exports = 4;\n' },
  };
  const test = "node -e \"process.exit([require('lib'), require('plugin'), require('absolute')].includes(3) ? 0 : 1)\"";

  it("leads workspace links to the candidate's code, also from inside an installed package", async () => {
    const { of } = await tryEdits(workspace().repo, edits, { test });
    expect([of.same.outcome, of.other.outcome]).toEqual(['passed', 'failed']);
  });

  it.each(['shares', 'lacks'])('does so from a worktree that %s those of the main one', async (kind) => {
    const { outer, repo } = workspace();
    repo.git('worktree', 'add', '-q', outer.path('side'));
    const side = outer.folder('side');
    if (kind === 'shares') side.write({ node_modules: { link: repo.path('node_modules') } });
    const { of } = await tryEdits(side, edits, { test });
    expect([of.same.outcome, of.other.outcome]).toEqual(['passed', 'failed']);
  });

  it('are not replaced by a link to the original that a candidate brings', async () => {
    const { repo } = workspace();
    const [other] = await candidatesOf(repo, { other: edits.other });
    const link = {
      path: 'node_modules',
      after: { mode: '120000', content: Buffer.from(repo.path('node_modules')) },
    } as const;
    const { of } = await tryCandidates([{ ...other, changes: [...other.changes, link] }], { test });
    expect(of.other.outcome).toBe('failed');
  });

  it('cannot be changed by a setup command or a test', async () => {
    const { repo } = workspace();
    const before = repo.snapshot();
    const vandal =
      'echo 1 >> node_modules/plugin/index.js && echo 1 >> node_modules/absolute/index.js && rm -rf node_modules/*';
    for (const options of [{ setup: vandal, test: 'true' }, { test: vandal }]) {
      expect((await tryEdits(repo, { same: edits.same }, options)).of.same.outcome).toBe('passed');
    }
    expect(repo.snapshot()).toEqual(before);
  });
});

describe('commands', () => {
  it('see no keys, and keep the rest of the environment', async () => {
    const { outer, repo } = trialProject(SHOP);
    const secrets = {
      OPENAI_API_KEY: 'hush1',
      GITHUB_TOKEN: 'hush2',
      DATABASE_URL: 'postgres://me:hush3@db/x',
      PGPASSWORD: 'hush4',
      ODBC: 'Server=db;Uid=me;Pwd=hush6;',
      JDBC: 'jdbc:postgresql://db/x?user=me&password=hush7',
      LIBPQ: 'host=db password=hush8',
      MYSQL: 'me:hush9@tcp(db:3306)/x',
      STORAGE: 'AccountName=me;AccountKey=hush10==',
      INDEX: 'https://hush11aaaaaaaaaaaaaaaa@example.com/simple',
      LLM: 'sk-hush5aaaaaaaaaaaaaaa',
    };
    const plain = { KEYBOARD: 'plain', DOCS: 'https://example.com/a?b=c', REMOTE: 'ssh://git@example.com/x' };
    for (const [name, value] of Object.entries({ ...secrets, ...plain })) vi.stubEnv(name, value);
    await tryEdits(repo, EDIT, { sandbox: false, test: `env >> ${outer.path('env')}` });
    for (const pair of Object.entries(plain)) expect(outer.read('env')).toContain(pair.join('='));
    expect(outer.read('env')).not.toContain('hush');
  });

  it('run whole inside the wrapper, after the setup', async () => {
    const options = {
      wrapper: 'env BOX=1',
      setup: 'echo "$BOX" > built',
      test: `true && test "$BOX$(cat 'built')" = 11`,
    };
    expect((await tryEdits(trialProject(SHOP).repo, EDIT, options)).of.edit.outcome).toBe('passed');
  });

  it('overlap, unless the trial is serial', async () => {
    const { outer, repo } = trialProject(SHOP);
    const test = `mkdir ${outer.path('port')} || { touch ${outer.path('clash')}; exit; }; sleep 1; rmdir ${outer.path('port')}`;
    await tryEdits(repo, EDIT, { test, sandbox: false, serial: true });
    expect(existsSync(outer.path('clash'))).toBe(false);
    await tryEdits(repo, EDIT, { test, sandbox: false });
    expect(existsSync(outer.path('clash'))).toBe(true);
  });

  it('fail a candidate that hangs or does not build, where the base does neither', async () => {
    const { repo } = trialProject(SHOP);
    const edits = { hangs: { 'cart.js': 'setInterval(() => {}, 1000);\n' }, unbuilt: { 'cart.js': '(\n' } };
    const { of } = await tryEdits(repo, edits, {
      setup: 'node --check cart.js',
      test: 'node cart.js',
      timeoutSeconds: 4,
    });
    expect(of.hangs).toMatchObject({ outcome: 'failed', summary: 'the time limit was reached' });
    expect(of.unbuilt).toMatchObject({ outcome: 'failed', summary: 'setting up the checkout failed' });
    expect(of.unbuilt.log).toContain('SyntaxError');
  });

  it("run a rival's tests on a fresh build", async () => {
    const { repo } = trialProject({ ...SHOP, '.gitignore': 'out\n' });
    const author = {
      'cart.js': totalModule('Math.max(0, price - voucher)'),
      'test/new.test.js': nodeTests({ clamps: 'cart.total(1, 2) === 0' }),
    };
    const options = { setup: 'rm -rf out && mkdir out && cp -r cart.js test out', test: `cd out && ${NODE_TEST}` };
    const { report } = await tryEdits(repo, { author, ...EDIT }, options);
    expect(report.crossExamination).toMatchObject([{ test: 'clamps', verdict: 'author-only' }]);
  });

  it('do not trip over what an earlier run left', async () => {
    const { of } = await tryEdits(trialProject(SHOP).repo, EDIT, { test: 'mkdir state && grep -q "+ 0" cart.js' });
    expect(of.edit).toMatchObject({ fixed: ['the test command'], flaky: [] });
  });

  it('go on for the others when a candidate removes its checkout or cannot be written', async () => {
    const { repo } = trialProject({ 'app.js': '' });
    const [fine, wipes] = await candidatesOf(repo, { fine: { 'app.js': '1' }, wipes: { 'app.js': 'wipe' } });
    const long = {
      ...fine,
      id: 'long',
      hash: 'long',
      changes: [{ path: 'x'.repeat(300), after: fine.changes[0].after }],
    };
    const test = 'test -f app.js && if grep -q wipe app.js; then rm -rf "$PATCHJURY_CHECKOUT"; false; fi';
    const { of } = await tryCandidates([fine, wipes, long], { test });
    expect([of.fine.outcome, of.wipes.outcome, of.long.outcome]).toEqual(['passed', 'failed', 'failed']);
  });

  it('have their output capped, keeping both ends', async () => {
    const { temporary } = trialProject(SHOP);
    const settings = { folder: temporary.root, env: process.env, timeoutSeconds: 60 };
    const { output, truncated } = await runShell('echo first; head -c 60000000 /dev/zero; echo last', settings);
    expect([output.slice(0, 5), output.slice(-5), truncated]).toEqual(['first', 'last\n', true]);
    expect(output.length).toBeLessThan(26e6);
  });
});

describe.runIf(process.platform === 'linux')('processes and folders', () => {
  const ways = [CONFINEMENT, { sandbox: false }];

  it.each(ways)('are gone after an ordinary end, with %j', async (way) => {
    const { outer, repo, leftovers } = trialProject(SHOP);
    const { command, alive } = spawner(outer);
    const test = `mkdir -p "$TMPDIR/a/b"; chmod 500 "$TMPDIR/a"; ${command}`;
    expect((await tryEdits(repo, EDIT, { ...way, test })).of.edit.outcome).toBe('passed');
    expect([alive(), leftovers()]).toEqual([0, []]);
  });

  it.each(ways.flatMap((way) => ['the time limit', 'a cancellation'].map((end) => [end, way] as const)))(
    'are gone after %s, with %j',
    async (end, way) => {
      const { outer, repo, leftovers } = trialProject(SHOP);
      const { command, alive } = spawner(outer);
      const cancel = new AbortController();
      const options = { ...way, test: `${command}; sleep 300`, timeoutSeconds: end === 'the time limit' ? 4 : 300 };
      const trial = tryEdits(repo, EDIT, options, { signal: cancel.signal }).then(({ of }) => of.edit.summary, String);
      await vi.waitUntil(() => alive() === 4, 30_000);
      if (end === 'a cancellation') cancel.abort();
      expect(await trial).toMatch(end === 'a cancellation' ? /abort/ : /time limit/);
      expect([alive(), leftovers()]).toEqual([0, []]);
    },
  );

  it("of a killed trial go at the next, and a live one's stay", async () => {
    const { repo, temporary, leftovers } = trialProject(SHOP);
    const dead = execFileSync('sh', ['-c', 'echo $$']).toString().trim();
    temporary.write({
      [`patchjury-trial-${dead}-abcdef/file`]: '',
      [`patchjury-trial-${process.pid}-abcdef/file`]: '',
    });
    await tryEdits(repo, EDIT, { test: 'true' });
    expect(leftovers()).toEqual([`patchjury-trial-${process.pid}-abcdef`]);
  });
});
