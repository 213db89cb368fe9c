import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { PROJECT, type Files, type Folder } from '../support/folder';
import { trialProject, tryEdits } from '../support/trial-project';

// Each project has a dependency that only the user's cache can supply, as the sandbox has no network.

const run = (folder: Folder, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd: folder.root, stdio: 'pipe' }).toString();

const GO = {
  'go.mod': 'module calc\n\ngo 1.18\n',
  'calc.go': 'package calc\n\nfunc Area(w, h int) int { return w + h }\n',
  'calc_test.go': `//go:build mine\n\npackage calc\n\nimport "testing"\n\nfunc TestArea(t *testing.T) { if Area(2, 3) != 6 { t.Fatal() } }\n`,
};
const fixed = (repo: Folder, path: string): Files => ({ [path]: repo.read(path).replace('w + h', 'w * h') });

it('runs Go with its module cache and the settings of `go env -w`', async () => {
  const { outer, repo } = trialProject({ ...GO, 'id.go': 'package calc\n\nimport _ "github.com/google/uuid"\n' });
  vi.stubEnv('GOENV', outer.path('go/env'));
  run(repo, 'go', 'env', '-w', 'GOFLAGS=-tags=mine -modcacherw', `GOMODCACHE=${outer.path('modules')}`);
  run(repo, 'go', 'get', 'github.com/google/uuid@v1.6.0');
  spawnSync('go', ['test'], { cwd: repo.root });
  repo.commit({});
  const { of } = await tryEdits(repo, { good: fixed(repo, 'calc.go') }, { test: 'go test ./...' });
  expect(of.good.fixed).toEqual(['calc > TestArea']);
});

it('runs Cargo with a crate that setup downloads, and leaves the cache as it was', async () => {
  const { outer, repo } = trialProject({
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml':
      '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n[dependencies]\nitoa = "1"\n',
    'src/lib.rs': `pub fn area(w: i32, h: i32) -> i32 { w + h }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn area() { assert_eq!(itoa::Buffer::new().format(super::area(2, 3)), "6"); }\n}\n`,
  });
  const cargo = outer.folder('cargo').write({ 'registry/CACHEDIR.TAG': '' });
  vi.stubEnv('CARGO_HOME', cargo.root);
  const edits = { good: fixed(repo, 'src/lib.rs') };
  const installed = await tryEdits(repo, edits, { setup: 'cargo fetch', test: 'cargo test' });
  expect([installed.of.good.fixed, Object.keys(cargo.snapshot())]).toEqual([
    ['calc > tests::area'],
    ['registry', 'registry/CACHEDIR.TAG'],
  ]);

  run(repo, 'cargo', 'fetch');
  repo.git('add', '--force', 'Cargo.lock');
  repo.commit({});
  expect((await tryEdits(repo, edits, { test: 'cargo test' })).of.good.fixed).toEqual(['calc > tests::area']);
});

it('runs Maven from its local repository', async () => {
  const source = 'src/main/java/Calc.java';
  const { repo } = trialProject({
    '.gitignore': 'target\n',
    'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>calc</artifactId><version>1</version>
      <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
      <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`,
    [source]: 'class Calc { static int area(int w, int h) { return w + h; } }\n',
    'src/test/java/CalcTest.java':
      'public class CalcTest { @org.junit.Test public void area() { org.junit.Assert.assertEquals(6, Calc.area(2, 3)); } }\n',
  });
  run(repo, 'mvn', '--quiet', '--batch-mode', '-Dmaven.test.failure.ignore', 'test');
  const { of } = await tryEdits(repo, { good: fixed(repo, source) }, { test: 'mvn --batch-mode test' });
  expect(of.good.fixed).toEqual(['CalcTest > area']);
}, 300_000);

it('runs Jest', async () => {
  const { repo } = trialProject({
    '.gitignore': 'node_modules\n',
    'package.json': '{ "scripts": { "test": "jest" } }',
    'calc.js': 'exports.area = (w, h) => w + h;\n',
    'calc.test.js': "test('area', () => expect(require('./calc').area(2, 3)).toBe(6));\n",
  });
  run(repo, 'npm', 'install', '--no-save', '--ignore-scripts', '--no-audit', '--no-update-notifier', 'jest@29');
  const { of } = await tryEdits(repo, { good: fixed(repo, 'calc.js') }, { test: 'npm test' });
  expect(of.good.fixed).toEqual(['calc.test.js > area']);
});

it.runIf(process.getuid?.() === 0).each(['bubblewrap', 'unshare'])('confines an ordinary user with %s', (name) => {
  const { outer, repo } = trialProject({
    'calc.js': 'exports.area = (w, h) => w + h;\n',
    '.gitignore': 'node_modules\n',
  });
  for (const part of ['dist', 'models', 'package.json'])
    cpSync(join(PROJECT, part), outer.path(`app/${part}`), { recursive: true });
  outer.write({
    'good.patch': repo.diff(fixed(repo, 'calc.js')),
    'home/decoy': 'mine',
    'repo/node_modules/dep/index.js': '',
  });
  if (name === 'unshare') outer.write({ 'bin/bwrap': { executable: '#!/bin/sh\nexit 1\n' } });
  cpSync(process.execPath, outer.path('bin/node'));
  run(outer, 'chown', '-R', '4321:4321', '.');
  const test = `test "$(id -u)" = 4321 && ! grep -qs mine ~/decoy && echo > ~/decoy && echo > node_modules/dep/index.js &&
    mkdir locked && chmod 0 locked && node -e 'process.exit(require("./calc").area(2, 3) - 6)'`;
  const env = {
    HOME: outer.path('home'),
    TMPDIR: outer.path('tmp'),
    PATH: `${outer.path('bin')}:/usr/bin:/bin`,
    ORT_DISABLE_TELEMETRY: '1',
  };
  const args = [outer.path('app/dist/cli.js'), 'rank', '--format', 'json', '--test', test, '../good.patch'];
  const ranking = JSON.parse(
    execFileSync(outer.path('bin/node'), args, { cwd: repo.root, env, uid: 4321, gid: 4321 }).toString(),
  );
  // A bubblewrap without overlays gives way to unshare, which has them.
  expect([name, 'unshare']).toContain(ranking.trial.sandbox);
  expect([ranking.candidates[0].trial.fixed, outer.read('home/decoy')]).toEqual([['the test command'], 'mine']);
});
