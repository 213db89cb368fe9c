import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { delimiter } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { describeSandbox } from '../../core/checkout/sandbox/find-sandbox';
import { seatbeltProfile } from '../../core/checkout/sandbox/seatbelt';
import { HAS_SANDBOX } from '../support/confinement';
import { Folder, PROJECT } from '../support/folder';
import { inCheckouts, outputOf, pretend, type MACHINES } from '../support/sandboxes';
import { trialProject, tryEdits } from '../support/trial-project';

const IS_LINUX = process.platform === 'linux';
const EDIT = { edit: { 'app.txt': 'edited\n' } };

/** A project, a worktree of it and other decoys, all in a home folder of the test's own. */
function decoyHome(project = 'my project') {
  const { outer } = trialProject({});
  const home = outer.folder('home').write({
    '.ssh/id_decoy': 'private',
    'notes/plan.txt': 'plan',
    '.cargo/credentials.toml': 'token = "private"',
    '.cargo/registry/cache/crate': 'crate',
    '.npmrc': 'registry=https://me:private@example.com/\n//example.com/:_authToken=private\nfund=false\n',
    '.m2/settings.xml':
      '<settings><offline>true</offline><servers><server><password>private</password></server></servers></settings>',
    '.config/go/env': 'GOFLAGS=-tags=mine\nGOPRIVATE=example.com\n',
    'tools/bin/greet': { executable: '#!/bin/sh\ncat "${0%/*}/../lib/greeting"\n' },
    'tools/lib/greeting': 'hello',
    'linked/index.js': "module.exports = 'linked';",
  });
  vi.stubEnv('HOME', home.root);
  for (const name of ['XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'CARGO_HOME', 'GOFLAGS', 'GOENV'])
    vi.stubEnv(name, undefined);
  const repo = home.folder(project).init({ '.gitignore': 'node_modules\n.env\nbuild\n', 'app.txt': 'base\n' });
  repo.write({
    '.env': 'private',
    'build/keep': 'mine',
    'node_modules/dep/index.js': 'original',
    'node_modules/.cache/stale': '',
    'node_modules/linked': { link: '../../linked' },
  });
  repo.git('worktree', 'add', '-q', home.path('rival'));
  home.write({ 'rival/idea.txt': 'private' });
  return { outer, home, repo };
}

/** A server of the test's own, and a command that says whether it can be reached. */
async function decoyServer(path?: string) {
  const server = createServer((socket) => socket.end()).listen(path ?? { host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const address = path ? JSON.stringify(path) : `${(server.address() as AddressInfo).port}, "127.0.0.1"`;
  const script = `require("net").connect(${address}, () => console.log("reached")).on("error", (e) => { console.log(e.code); process.exit(1) })`;
  return { address, command: `node -e '${script}'` };
}

const machines: (keyof typeof MACHINES)[] = [
  'as it is',
  'without bubblewrap',
  'with an old bubblewrap alone',
  'without bubblewrap or overlays',
];

describe.runIf(HAS_SANDBOX && IS_LINUX).each(machines)('the sandbox of a machine %s', (machine) => {
  async function sandboxed(skip: (note: string) => void) {
    const decoys = decoyHome();
    pretend(machine, decoys.outer);
    const { name, description } = await describeSandbox();
    if (!name && !process.env.REQUIRE_SANDBOX) skip(description);
    return { ...decoys, canLayer: !description.includes('without overlays') };
  }

  it("keeps every write from the user's files and from other checkouts", async ({ skip }) => {
    const { home, repo } = await sandboxed(skip);
    // Unlike the temporary folder, this one is not hidden unless the clone lies in a home folder.
    const elsewhere = new Folder(PROJECT).folder(`build/decoy-${process.pid}`).write({ file: 'mine' });
    onTestFinished(() => elsewhere.remove());
    const state = () => [home.snapshot(), repo.folder('.git').snapshot(), elsewhere.snapshot()];
    const before = state();
    await inCheckouts(repo, {}, async (open) => {
      const [vandal, rival] = [await open(), await open()];
      const targets = [
        '~/notes/plan.txt',
        '~/.cargo/registry/cache/crate',
        '~/linked/index.js',
        'node_modules/dep/index.js',
      ];
      await vandal.run(`ln -s ${elsewhere.root} out; mount -o remount,rw,bind /; umount -l ~; git gc --prune=now
        for path in ${targets.join(' ')} out/file ${elsewhere.path('file')} '${rival.folder}/app.txt'; do echo x > "$path"; done
        rm -rf ~/.ssh ~/rival '${repo.path('build')}' "$(cat .git/objects/info/alternates)"/*`);
      expect((await rival.run('cat app.txt node_modules/dep/index.js')).output).toBe('base\noriginal');
      expect((await vandal.run('cat node_modules/dep/index.js')).output).toBe('original');
      expect((await rival.run('test -w /proc/sys/kernel/core_pattern')).exitCode).toBe(1);
    });
    expect(state()).toEqual(before);
  });

  it('shows toolchains, caches and settings, and nothing else of the home folder', async ({ skip }) => {
    const { home, repo } = await sandboxed(skip);
    vi.stubEnv('PATH', [process.env.PATH, home.path('tools/bin')].join(delimiter));
    vi.stubEnv('PYTHONPATH', home.root);
    const test = `grep -rlE 'private|plan' ~ --exclude-dir=.git; ls node_modules/.cache; greet; node -p 'require("linked")'
      cat ~/.cargo/registry/cache/crate ~/.npmrc ~/.m2/settings.xml; echo; echo $GOFLAGS; tail -1 ~/.config/go/env`;
    expect((await outputOf(repo, { test })).split('\n')).toEqual([
      'hellolinked',
      'crateregistry=https://example.com/',
      'fund=false',
      '<settings><offline>true</offline></settings>',
      expect.stringMatching(/^-tags=mine /),
      'GOPRIVATE=example.com',
    ]);
  });

  it("shows the checkout at the project's path, with its history, a home and a short temporary folder", async ({
    skip,
  }) => {
    const { home, repo } = await sandboxed(skip);
    const socket = `require("net").createServer().listen(require("os").tmpdir() + "/${'s'.repeat(90)}").close()`;
    const test = `test "$PWD" = "$HOME/my"' project' && test "$(id -u)" = ${process.getuid?.()} && cat ~/made && node -e '${socket}' && git log --format=%s`;
    expect(await outputOf(repo, { setup: 'echo kept > ~/made', test })).toBe('kept\nChange');
    expect(existsSync(home.path('made'))).toBe(false);
  });

  it('has a loopback interface of its own, and your servers only where setup names them or when allowed', async ({
    skip,
  }) => {
    const { repo } = await sandboxed(skip);
    const { address, command } = await decoyServer();
    const ownServer = `node -e 'require("net").createServer().listen(${address}).unref()' && exit`;
    expect(await outputOf(repo, { test: command })).toBe('ECONNREFUSED');
    expect(
      await outputOf(repo, {
        test: `node -e 'require("net").createServer((s) => s.end()).listen(${address}); setTimeout(process.exit, 9e4)' & for i in $(seq 100); do ${command} > seen && break; done; cat seen`,
      }),
    ).toBe('reached');
    expect(await outputOf(repo, { test: ownServer, allowNetwork: true })).toContain('EADDRINUSE');
    expect(await outputOf(repo, { setup: `${command} > seen`, test: `cat seen; ${command}` })).toBe(
      'reached\nECONNREFUSED',
    );
  });

  it("cannot reach a server's Unix socket, wherever that is", async ({ skip }) => {
    const { outer, repo } = await sandboxed(skip);
    const elsewhere = new Folder(PROJECT).folder('build').path(`${process.pid}.sock`);
    for (const path of [outer.path('decoy.sock'), elsewhere]) {
      expect(await outputOf(repo, { test: (await decoyServer(path)).command })).toMatch(/^E[A-Z]+$/);
    }
  });

  it('keeps what setup installs for its own checkout', async ({ skip }) => {
    const { home, repo, canLayer } = await sandboxed(skip);
    const before = home.snapshot();
    const places = ['node_modules/new', ...(canLayer ? ['~/.cargo/registry/cache/new'] : [])];
    const setup = `rm -rf node_modules && mkdir node_modules && echo new | tee ${places.join(' ')}`;
    expect(await outputOf(repo, { setup, test: `cat ${places.join(' ')} | uniq` })).toBe('new');
    expect(home.snapshot()).toEqual(before);
  });

  it('is not led outside by the links that an earlier command leaves', async ({ skip }) => {
    const { home, repo } = await sandboxed(skip);
    const before = home.snapshot();
    const setup = `rm -rf node_modules .git; ln -s ~/.ssh node_modules; ln -s ~/notes notes
      mv ~/.cargo ~/moved; ln -s ~/notes ~/.cargo; chmod 0 ~`;
    await inCheckouts(repo, { setup }, async (open) => {
      const checkout = await open();
      await checkout.setUp();
      expect((await checkout.run('cat node_modules/id_decoy')).output).toMatch(/No such file/);
      expect(await checkout.read('notes/plan.txt')).toBeUndefined();
    });
    expect(home.snapshot()).toEqual(before);
  });
});

describe.runIf(HAS_SANDBOX && IS_LINUX)('what the user allows', () => {
  it('is named when the base fails for want of it', async () => {
    const { home, repo } = decoyHome();
    const { command } = await decoyServer();
    const test = `cat ~/notes/plan.txt .env; ${command} && cat ~/notes/plan.txt .env`;
    const { report } = await tryEdits(repo, EDIT, { test });
    expect(report.notes.join('\n')).toMatch(/--allow-network[^]*hides .*plan\.txt\. --allow-read[^]*lacks .*\.env\b/);

    const allowed = await tryEdits(repo, EDIT, { test, allowNetwork: true, allowRead: ['~/notes', repo.path('.env')] });
    expect([allowed.of.edit.outcome, allowed.report.notes]).toEqual(['passed', []]);
    expect(await outputOf(repo, { test: 'echo x > ~/notes/plan.txt', allowRead: [home.path('notes')] })).toMatch(
      /Read-only/,
    );
  });

  it("never puts the user's version of a file in the place of the candidate's", async () => {
    const { repo } = decoyHome();
    const { of } = await tryEdits(repo, EDIT, {
      test: 'grep edited app.txt && cat build/keep',
      allowRead: [repo.root],
    });
    expect(of.edit.fixed).toEqual(['the test command']);
  });

  it('includes a program that the command names, but no other path in it', async () => {
    const { repo } = decoyHome();
    expect(await outputOf(repo, { test: '~/tools/bin/greet; cat ~/notes/plan.txt' })).toMatch(
      /^hellocat: .*No such file/,
    );
  });
});

describe.runIf(IS_LINUX)('without a sandbox', () => {
  it('nothing runs until the user chooses, and the message and doctor say how to get one', () => {
    const { outer, repo } = decoyHome();
    pretend('without user namespaces', outer);
    outer.write({ 'edit.patch': repo.diff(EDIT.edit), 'commands.json': '{"version": 1, "default": {"test": "true"}}' });
    const mark = `touch ${outer.path('ran')}`;
    // With an equals sign, the tests' own support adds no flag.
    const commands = [
      ['rank', `--test=${mark}`, outer.path('edit.patch')],
      ['tasks', 'generate', `--test=${mark}`, '--run-code', '--out', outer.path('tasks')],
      ['rewards', `--commands=${outer.path('commands.json')}`],
    ];
    for (const command of commands) {
      const { status, stderr } = repo.run(command);
      expect([status, stderr]).toEqual([
        2,
        expect.stringMatching(/Nothing was run.*bubblewrap.*--wrapper.*--no-sandbox/),
      ]);
    }
    expect(repo.run(['doctor']).stdout).toMatch(/^Sandbox +none.*install bubblewrap/m);
    expect(existsSync(outer.path('ran'))).toBe(false);
    for (const choice of [['--no-sandbox'], ['--wrapper', 'env']]) {
      expect(repo.run([...commands[0], ...choice]).status).toBe(0);
      outer.write({ ran: null });
    }
  });

  it.each([
    'cd ~/my\\ project',
    'cd "$HOME/my project"',
    "cd ~/'my project'/",
    'cd HOME/my\\ project',
    'sh -c "cd \'HOME/my project\'; rm -rf build"',
    'cd ~/alias',
    'cd ~/rival',
    'rm -rf ~/my\\ project/bui*',
  ])("`%s` still leads to the checkout, not to the user's files", async (start) => {
    const { home, repo } = decoyHome();
    home.write({ alias: { link: 'my project' } });
    const before = home.snapshot();
    const test = `${start.replace(/(?<!\$)HOME/, home.root)} && rm -rf build && touch ran && grep edited app.txt`;
    expect((await tryEdits(repo, EDIT, { test, sandbox: false })).of.edit.fixed).toEqual(['the test command']);
    expect(home.snapshot()).toEqual(before);
  });

  it('checkouts share no packages, and have room for a socket in their temporary folder', async () => {
    const { outer, repo } = decoyHome();
    vi.stubEnv('TMPDIR', outer.folder('t'.repeat(60)).root);
    await inCheckouts(repo, { sandbox: false }, async (open) => {
      const [vandal, rival] = [await open(), await open()];
      await vandal.run('echo x > node_modules/dep/index.js');
      const { output } = await rival.run('cat node_modules/dep/index.js; test ${#TMPDIR} -lt 50 || echo long');
      expect([output, repo.read('node_modules/dep/index.js')]).toEqual(['original', 'original']);
    });
  });

  it('secrets that a test prints are redacted', async () => {
    const { repo } = decoyHome();
    vi.stubEnv('SERVICE_TOKEN', 'Withheld-Value');
    const print = 'echo Withheld-Value; echo postgres://me:hunter22@db/x';
    const test = `echo 'TAP version 13'; echo 'not ok 1 - reads http://user:pass@host'; echo 1..1; ${print}; false`;
    const { of } = await tryEdits(repo, EDIT, {
      test,
      checks: [`grep base app.txt || { ${print}; false; }`],
      sandbox: false,
    });
    const redacted = '[REDACTED]\npostgres://me:[REDACTED]@db/x';
    expect(of.edit).toMatchObject({
      stillFailing: ['reads http://user:pass@host'],
      log: expect.stringContaining(redacted),
      observations: [{ evidence: redacted }],
    });
  });
});

it('the profile for macOS hides a folder before it shows what is inside, and quotes paths', () => {
  const rules = seatbeltProfile({
    mounts: [
      { kind: 'writable', from: '/private/own', to: '/Users/a "b"' },
      { kind: 'read-only', from: '/Users/a "b"/.nvm', to: '/Users/a "b"/.nvm' },
    ],
    folder: '/private/own',
    hasNetwork: false,
    scratch: '',
  });
  expect(rules).toMatch(/deny default[^]*deny file-read-data.*"\/Users\/a \\"b\\""[^]*allow file-read-data.*\.nvm/);
  expect(rules.match(/.*(file-write\*|remote ip).*/g)).toEqual([
    '(allow file-write* (subpath "/private/own"))',
    '(allow network-outbound (remote ip "localhost:*"))',
  ]);
});
