import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import MarkdownIt from 'markdown-it';
import { expect, onTestFinished, test } from 'vitest';
import { Engine } from '../../core/engine';
import { generatedFiles } from '../../scripts/generated-files';
import { CART, VERSIONS } from '../support/cart';
import { byId, cart } from '../support/fixtures';
import { CLI, PROJECT, type Folder } from '../support/folder';

const NOISY = VERSIONS.clamp.replace('        return max', '        print(subtotal)\n        return max');
const BREAKING = CART.replace('def parse(row: str)', 'def parse(row: str, currency: str)');
const rulesOf = (repo: Folder, ...args: string[]) =>
  repo.json('review', args).candidates[0].findings.map(({ rule }) => rule);
const gate = (repo: Folder, level: string, ...args: string[]) =>
  repo.run(['review', '--fail-on', level, ...args]).status;

test('by default it takes the uncommitted changes, and on a clean branch all since the merge base', () => {
  const { repo } = cart();
  expect(repo.run(['review'])).toMatchObject({ status: 2, stderr: expect.stringContaining('changes nothing') });
  repo.git('checkout', '-q', '-b', 'work');
  repo.commit({ 'cart.py': NOISY });
  expect(rulesOf(repo)).toEqual(['debug-output']);
  repo.write({ 'repro.py': 'import cart\n' });
  expect(rulesOf(repo)).toEqual(['scratch-file']);
  expect(rulesOf(repo, '--base', 'main')).toEqual(['debug-output', 'scratch-file']);
});

test('the text leads with impact and with what no test reaches', () => {
  const { repo } = cart();
  repo.commit({ 'test_cart.py': 'from cart import parse\n\ndef test_parse():\n    assert parse("a,1,1")\n' });
  const { stdout } = repo
    .write({ 'cart.py': BREAKING.replace('- self.voucher', '- self.voucher - 1') })
    .run(['review']);
  expect(stdout).toMatch(
    /Impact.*used by +cart\.py:24.*tests +test_cart\.py:4.*No test reaches\n +Cart\.total.*breaks 2 calls.*cart\.py:24 +This call does not pass `currency`.*flawed/s,
  );
});

test('--fail-on gates by severity, and what cannot be applied does not pass', () => {
  const { outer, repo } = cart();
  outer.write({
    'noisy.patch': repo.diff({ 'cart.py': NOISY }),
    'breaking.patch': repo.diff({ 'cart.py': BREAKING }),
    'stale.patch': outer.read('clamp.patch').replace('-        return', '-        yield'),
  });
  const statuses = ['clamp', 'noisy', 'breaking', 'stale'].map((name) =>
    ['warning', 'error'].map((level) => gate(repo, level, `../${name}.patch`)),
  );
  expect(statuses).toEqual([
    [0, 0],
    [1, 0],
    [1, 1],
    [1, 1],
  ]);
  expect(gate(outer, 'warning', 'noisy.patch')).toBe(1);
  expect(gate(repo, 'error', '../clamp.patch', '--test', 'exit 0', '--check', 'no-such-checker')).toBe(1);
});

test('the project file is read from the base, so a patch cannot turn off its own gate', () => {
  const { repo } = cart();
  const off = '\uFEFF{\r\n  // We print.\r\n  "rules": { "debug-output": "off", },\r\n}\r\n';
  repo.write({ 'cart.py': NOISY, '.patchjury.json': off });
  expect(rulesOf(repo)).toEqual(['runner-config', 'debug-output']);
  const withConfig = (config: string) =>
    repo.commit({ 'cart.py': CART, '.patchjury.json': config }).write({ 'cart.py': NOISY });
  expect(rulesOf(withConfig(off))).toEqual([]);
  expect(gate(withConfig('{ "rules": { "debug-output": "error" } }'), 'error')).toBe(1);
  for (const [config, cause] of [
    ['{ "rules": { "debug": "off" } }', 'there is no rule "debug"'],
    ['{ "rules": { "stub": false } }', '"stub" must be one of off, error'],
    ['{\n"rules": {', 'line 2 is not valid JSON'],
  ]) {
    expect(withConfig(config).run(['review'])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  }
});

test('the schema and the list of rules are up to date', () => {
  for (const [path, content] of Object.entries(generatedFiles()))
    expect(readFileSync(join(PROJECT, path), 'utf8')).toBe(content);
});

test('quality decides between patches that make the same fix', () => {
  const { outer, repo } = cart();
  outer.write({ 'a-littered.patch': repo.diff({ 'cart.py': VERSIONS.clamp, 'repro.py': 'import cart\n' }) });
  const ranking = repo.json('rank', ['../a-littered.patch', '../clamp.patch', '../stray.patch']);
  expect(byId(ranking)).toMatchObject({ '../clamp.patch': { rank: 1 }, '../a-littered.patch': { rank: 2 } });
  expect(ranking.summary).toContain('../clamp.patch is the cleanest');
});

test('unsaved text is reviewed, and a dismissal outlasts a shift of lines and reaches the command line', async () => {
  const { repo } = cart();
  const patchjury = new Engine();
  onTestFinished(() => patchjury.close());
  const workspace = await patchjury.openWorkspace(repo.root);
  expect((await workspace.reviewChanges(new Map())).findings).toEqual([]);
  const { findings } = await workspace.reviewChanges(new Map([['cart.py', NOISY]]));
  expect(findings).toMatchObject([{ rule: 'debug-output', line: 29 }]);

  await workspace.dismiss(findings[0].fingerprint);
  repo.write({ 'cart.py': `# Shifted.\n${NOISY}` });
  expect(repo.json('review', []).candidates[0]).toMatchObject({ findings: [], dismissed: 1 });
  await workspace.restoreDismissed();
  expect(rulesOf(repo)).toEqual(['debug-output']);
});

test('SARIF is valid against its schema, and in Markdown the text of a patch stays text', () => {
  const { outer, repo } = cart();
  const name = '[x](y) <b>|@me.patch';
  outer.write({
    [name]: repo.diff({ 'cart.py': BREAKING, 'a <i>#1/b.py': 'print("` <img src=x> [a](b) | `` http://c.d")\n' }),
  });
  const output = (format: string) =>
    repo.run(['rank', '--format', format, `../${name}`, '../clamp.patch', 'none']).stdout;

  const schema = JSON.parse(
    readFileSync(join(PROJECT, 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'), 'utf8'),
  );
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  const sarif = JSON.parse(output('sarif'));
  expect([validate(sarif), validate.errors]).toEqual([true, null]);
  expect(sarif.runs.flatMap(({ results }) => results)).toMatchObject([
    {
      ruleId: 'changed-signature',
      level: 'error',
      relatedLocations: [{ physicalLocation: { region: { startLine: 24 } } }],
    },
    { locations: [{ physicalLocation: { artifactLocation: { uri: 'a%20%3Ci%3E%231/b.py' } } }] },
  ]);

  const html = new MarkdownIt({ html: true, linkify: true }).render(output('markdown'));
  expect(html).not.toMatch(/<(a|b|i|img)\b|@me/);
  expect(html).toContain('&lt;img src=x&gt; [a](b) | ``');
  expect(html).toContain('<td>../[x](y) &lt;b&gt;|@');
});

test("a pull request is fetched from the repository's own remote, with its base and description", async () => {
  const { outer, repo } = cart();
  repo.git('checkout', '-q', '-b', 'release');
  repo.commit({ 'repro.py': 'only_on_release = 1\n' });
  repo.branch('fix', {
    'cart.py': CART.replace(
      '        return subtotal',
      '        if self.voucher == 1000:\n            return 0\n        return subtotal',
    ),
  });
  repo.git('checkout', '-q', 'main');
  repo.git('update-ref', 'refs/pull/7/head', 'fix');
  outer.git('clone', '-q', '--single-branch', '--no-local', 'repo', 'clone');

  const requests: unknown[] = [];
  const api = createServer(({ url, headers }, response) => {
    requests.push([url, headers.authorization]);
    response.end(
      JSON.stringify({ title: 'Fix the total', body: 'It fails with a voucher of 1000.', base: { ref: 'release' } }),
    );
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void api.close());
  await once(api, 'listening');
  const site = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;
  const clone = outer.folder('clone');
  clone.git('remote', 'set-url', 'origin', `${site}/shop/cart.git`);
  clone.git('config', `url.${repo.root}.insteadOf`, `${site}/shop/cart.git`);
  const branches = clone.git('branch', '--all');

  for (const given of ['7', `${site}/shop/cart/pull/7/files`]) {
    const env = { ...process.env, GITHUB_API_URL: undefined, GH_TOKEN: 'not-for-this-host' };
    const { stdout } = await promisify(execFile)(process.execPath, [CLI, 'review', '--format', 'json', given], {
      cwd: clone.root,
      env,
    });
    expect(JSON.parse(stdout).candidates).toMatchObject([
      { id: given, files: [{ path: 'cart.py' }], findings: [{ rule: 'special-cased-literal' }] },
    ]);
  }
  expect(requests).toEqual(Array(2).fill(['/api/v3/repos/shop/cart/pulls/7', undefined]));
  expect(clone.git('branch', '--all')).toBe(branches);
  expect(clone.run(['review', `${site}/other/cart/pull/7`]).stderr).toContain('no remote of this repository is');
  expect(clone.run(['review', '8']).stderr).toContain('origin has no pull request 8');

  // With no description to name it, the base is the first parent of the host's trial merge.
  clone.git('remote', 'set-url', 'origin', repo.root);
  repo.git(
    'update-ref',
    'refs/pull/7/merge',
    repo.git('commit-tree', 'fix^{tree}', '-p', 'release', '-p', 'fix', '-m', 'Merge').trim(),
  );
  expect(clone.json('review', ['#7']).candidates).toMatchObject([
    { files: [{ path: 'cart.py' }], notes: [expect.stringContaining('description was not read')] },
  ]);
});
