// Runs the editor tests against the packaged .vsix: under code-server if CODE_SERVER_PREFIX names one, else on the desktop.
// Name parts to run only those: `npm run test:editor -- locate review`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath, runTests } from '@vscode/test-electron';
import { buildSync } from 'esbuild';
import '../support/environment';
import { cartRepository, VERSIONS } from '../support/cart';
import { Folder, PROJECT } from '../support/folder';
import { runSuiteInPage, withCodeServer } from './code-server';
import { compareWalkThrough } from './compare-walk-through';
import { decideWalkThrough } from './decide-walk-through';
import { followWalkThrough } from './follow-walk-through';
import { locateWalkThrough } from './locate-walk-through';
import { marksWalkThrough } from './marks-walk-through';
import { pathWalkThrough } from './path-walk-through';
import { probeWalkThrough } from './probe-walk-through';
import { reviewWalkThrough } from './review-walk-through';
import { skillsWalkThrough } from './skills-walk-through';
import { solveWalkThrough } from './solve-walk-through';
import { truthfulWalkThrough } from './truthful-walk-through';
import { CLUTTERED, withDebugLine } from './versions';
import { walkThrough } from './walk-through';
import { Workbench } from './workbench';

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'json.schemaDownload.enable': false,
  'files.autoSave': 'off',
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  'git.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'security.workspace.trust.banner': 'never',
  'security.workspace.trust.untrustedFiles': 'open',
};

const build = new Folder(PROJECT).folder('build');
const vsix = build.path(`patchjury-${process.platform}-${process.arch}.vsix`);

function workspaceIn(outer: Folder) {
  const repo = cartRepository(outer);
  outer.write({ 'cluttered.patch': repo.diff({ ...CLUTTERED, 'cart.py': withDebugLine(VERSIONS.swapped) }) });
  repo.git('worktree', 'add', '-q', '../agent');
  outer.folder('agent').write({ 'cart.py': VERSIONS.swapped, 'test_cart.py': 'def test_total():\n    pass\n' });
  return repo;
}

/** The parts that drive the interface, and so need code-server. Each has a folder of its own, and needs no other part. */
const WALK_THROUGHS: Record<string, (workbench: Workbench, outer: Folder) => Promise<void>> = {
  ranking(workbench, outer) {
    const shop = workspaceIn(outer).branch('clamp-total', { 'cart.py': VERSIONS.clamp });
    shop.branch('my-attempt', { 'cart.py': VERSIONS.clamp });
    for (const name of ['stray', 'broken']) shop.write({ [`patches/${name}.patch`]: outer.read(`${name}.patch`) });
    return walkThrough(workbench, shop);
  },
  marks: marksWalkThrough,
  review: reviewWalkThrough,
  probe: probeWalkThrough,
  locate: locateWalkThrough,
  solve: solveWalkThrough,
  decide: decideWalkThrough,
  follow: followWalkThrough,
  compare: compareWalkThrough,
  skills: skillsWalkThrough,
  truthful: truthfulWalkThrough,
  path: pathWalkThrough,
};
const PARTS = ['suite', ...Object.keys(WALK_THROUGHS)];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : PARTS;

/** The suite is hosted by an empty extension, so that the Patchjury under test is the installed one. */
function buildSuite() {
  const manifest = { name: 'suite', publisher: 'test', version: '0.0.0', engines: { vscode: '*' }, main: 'suite.js' };
  const host = build.folder('suite').write({ 'package.json': JSON.stringify(manifest) });
  const outfile = host.path('suite.js');
  buildSync({
    entryPoints: [`${__dirname}/suite.ts`],
    outfile,
    bundle: true,
    platform: 'node',
    external: ['vscode', 'mocha'],
  });
  return { extensionDevelopmentPath: host.root, extensionTestsPath: outfile };
}

async function onDesktop(profileFlags: string[], repo: Folder) {
  const vscodeExecutablePath = await downloadAndUnzipVSCode();
  const cli = resolveCliPathFromVSCodeExecutablePath(vscodeExecutablePath);
  execFileSync(cli, [...profileFlags, '--install-extension', vsix], {
    stdio: 'inherit',
    shell: process.platform === 'win32',
  });
  await runTests({
    vscodeExecutablePath,
    ...buildSuite(),
    launchArgs: [repo.root, ...profileFlags, '--disable-telemetry'],
  });
}

async function underCodeServer(prefix: string, profileFlags: string[], repo: Folder, outer: Folder) {
  const flags = [...profileFlags, '--config', outer.path('code-server.yaml')];
  await withCodeServer(prefix, flags, vsix, async (page, address) => {
    if (chosen.includes('suite'))
      assert.equal(await runSuiteInPage(page, address, repo.root, buildSuite()), 0, 'The editor suite failed.');

    const workbench = new Workbench(page, address, build.folder('screenshots'), outer.folder('user/User'));
    for (const part of chosen.filter((name) => name !== 'suite')) {
      const start = Date.now();
      try {
        await WALK_THROUGHS[part](workbench, outer.folder(part));
        console.log(`ok      the interface: ${part} (${Math.round((Date.now() - start) / 1000)} s)`);
      } catch (error) {
        console.log(`FAILED  the interface: ${part}`, error);
        process.exitCode = 1;
        await workbench.shoot(`failure-${part}`);
        console.log('        on the screen:', await workbench.texts());
      }
    }
  });
}

async function main() {
  for (const part of chosen)
    assert.ok(PARTS.includes(part), `There is no part ${part}. Choose from ${PARTS.join(', ')}.`);
  assert.ok(process.env.CODE_SERVER_PREFIX ?? chosen.includes('suite'), 'Only the suite runs without code-server.');
  const outer = Folder.temporary().write({ 'user/User/settings.json': JSON.stringify(SETTINGS) });
  const profileFlags = ['--user-data-dir', outer.path('user'), '--extensions-dir', outer.path('extensions')];
  const prefix = process.env.CODE_SERVER_PREFIX;
  try {
    const repo = workspaceIn(outer);
    await (prefix ? underCodeServer(prefix, profileFlags, repo, outer) : onDesktop(profileFlags, repo));
  } finally {
    if (existsSync(outer.path('suite.log'))) console.log(outer.read('suite.log'));
    outer.remove();
  }
}

void main();
