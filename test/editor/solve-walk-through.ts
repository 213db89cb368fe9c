// From an empty case to judged candidates: first with a server on loopback, then with VS Code's own models.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import type { Folder } from '../support/folder';
import { FAULTS, withScriptedServer, type Script, type SeenRequest } from '../support/scripted-server';
import { SHOP } from './shop';
import { CLAMPED, fixing, grading, locating, OBJECTION, roleOf, TITLE } from './solve-script';
import type { Workbench } from './workbench';

// Replies are held back here for as long as the interface takes.
delete process.env.PATCHJURY_STALL_SECONDS;

const KEY = 'sk-test-0123456789abcdef';
const CART = 'shop/cart.py';

export async function solveWalkThrough(workbench: Workbench, outer: Folder) {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  let attempts = 0;
  const script: Script = async (request) => {
    if (!request.headers.authorization) return FAULTS.unauthorized;
    if (roleOf(request) === 'locator') return locating(CART);
    if (roleOf(request) === 'grade') return grading(CART, 2);
    if (attempts++ === 0) return fixing(CART, CLAMPED, 'The voucher is subtracted with no floor at zero.');
    await released;
    return fixing(CART, 'return abs(subtotal - self.voucher)', 'The total has the wrong sign.');
  };
  await withScriptedServer(script, async ({ endpoint, requests }) => {
    const listings: string[] = [];
    const front = createServer((incoming, response) => {
      const { method, headers, url = '' } = incoming;
      if (method === 'GET') listings.push(url);
      if (method === 'GET') response.end(JSON.stringify({ data: [{ id: 'coder' }] }));
      else
        incoming.pipe(
          forward(new URL(url, endpoint), { method, headers }, (reply) =>
            reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
          ),
        );
    });
    await once(front.listen(0, '127.0.0.1'), 'listening');
    try {
      const planted = `openai:planted@${endpoint}`;
      const settings = {
        'patchjury.models.generator': [planted],
        'patchjury.models.locator': planted,
        'patchjury.models.judge': planted,
      };
      const shop = outer.folder('shop').init({ ...SHOP, '.vscode/settings.json': JSON.stringify(settings) });
      const standIn = buildStandIn(outer.folder('stand-in'));
      // An untrusted workspace would prove less about its settings.
      workbench.configure({
        'patchjury.solve.candidates': 2,
        'patchjury.trace.server': 'verbose',
        'security.workspace.trust.enabled': false,
      });
      await workbench.open(shop, standIn);
      const address = `http://127.0.0.1:${(front.address() as AddressInfo).port}/v1`;
      await withServer(workbench, address, requests, release);
      assert.deepEqual(listings, ['/v1/models']);
      assert.deepEqual([...new Set(requests.map(({ body }) => body.model))], ['coder']);
      await withEditorModels(workbench, standIn);

      const kept = [
        workbench.profile.path('../logs'),
        workbench.profile.path('settings.json'),
        shop.path('.git'),
      ].flatMap(textsUnder);
      assert.ok(
        kept.some((text) => text.includes("Sending request 'patchjury/solve")),
        'The protocol was not traced.',
      );
      assert.ok(!kept.some((text) => text.includes(KEY)), 'The key was written down.');
    } finally {
      front.close().closeAllConnections();
    }
  });
}

async function withServer(workbench: Workbench, address: string, requests: SeenRequest[], release: () => void) {
  const { page, row, choice, button, shoot, palette, answer } = workbench;
  const shown = (text: string) => page.locator('.editor-instance .view-line', { hasText: text }).first().waitFor();
  await workbench.expand('Locations', false);
  // The list of logs is made once, and has ours only after the extension has started, which its first prompt shows.
  await workbench.link('set the issue').click();
  await choice('Type it').waitFor();
  await palette('Developer: Set Log Level');
  await page.locator('.quick-input-box input').fill('Patchjury');
  await choice('Patchjury').click();
  await choice('Trace').click();
  await shoot('welcome');

  await workbench.link('have an agent write').click();
  await choice('Type it').click();
  await answer('What should the patches fix?', TITLE);
  await choice('In process').waitFor();
  await shoot('providers');
  await choice('OpenAI-compatible').click();
  await answer("The server's address", address);
  await answer('The API key for', KEY);
  assert.equal(requests.length, 0);
  await choice('coder').click();
  await row(/^gen-1/).waitFor();
  await row('Solving…').waitFor();
  await shoot('solving');
  release();
  await row('220 tokens used').waitFor();
  await row('Tests not run').click();
  await choice('Type a command').click();
  await answer('The command that runs the tests', 'git --version');
  await page.locator('.monaco-dialog-box').getByRole('button', { name: 'Run', exact: true }).click();
  await row(/^gen-1.*tests passed/).waitFor();
  await palette('Patchjury: Ask a Judge');
  await choice('Grade').click();
  await choice('openai:coder').click();
  await page.locator('.monaco-dialog-box', { hasText: 'Tests: git --version' }).waitFor();
  await shoot('judge-consent');
  await button('Run Tests and Judge').click();
  await row("The judge's verdict").waitFor();
  assert.ok(requests.at(-1)!.tools.includes('run_tests'));
  for (const name of [/^gen-1/, /^gen-2/]) await workbench.unfold(row(name));
  await row(`Model: ${OBJECTION}`).click();
  await page.locator('.squiggly-warning').first().waitFor();
  await shoot('solved');
  await workbench.fromMenu(row("The judge's verdict"), "Show the Judge's Reasoning");
  await shown('It mends the cause');
  await row('By openai:coder').click();
  await shown('Ending: finished');
  await shoot('trace');

  await workbench.expand('Locations', true);
  await workbench.act(workbench.header('Locations'), 'Locate with Agent');
  await choice('openai:coder').click();
  await row('Agent: openai:coder').waitFor();
  await shoot('agent');
  await workbench.expand('Locations', false);
  assert.ok(requests.every(({ headers }) => headers.authorization === `Bearer ${KEY}`));

  await palette('Patchjury: Choose Model');
  await choice('Remove a key').click();
  await choice(address).click();
  await page.locator('.notification-toast', { hasText: 'is removed' }).waitFor();
  await palette('Patchjury: Ask a Judge');
  await choice('Reason').click();
  await row('The judge did not run').waitFor();
  await page.locator('.notification-toast', { hasText: 'Give one in Choose Model' }).waitFor();
  await shoot('judge-failed');
}

async function withEditorModels(workbench: Workbench, standIn: Folder) {
  const { page, row, choice, shoot, palette, answer } = workbench;
  const toast = (text: string | RegExp) => page.locator('.notification-toast', { hasText: text }).first().waitFor();
  const refine = async (instruction: string) => {
    await row(/^Refining/).waitFor({ state: 'detached' });
    await workbench.fromMenu(row(/^gen-1/), 'Refine Candidate');
    await answer('What should change?', instruction);
  };

  await page.locator('.notification-toast').getByRole('button', { name: 'Choose Model' }).click();
  await choice('Writes candidates').click();
  await choice("VS Code's models").click();
  await choice('Fixer').click();
  await toast('will write candidates');
  await refine('Cap the voucher.');
  await workbench.unfold(row(/^gen-3/));
  await row('By editor:stand-in/fixer').waitFor();
  await toast('Wrote 1 candidate');
  await palette('Notifications: Clear All Notifications');
  await refine('ACT_SPENT');
  await toast(/quota is used up.*Monthly allowance/);
  await row('1 attempt failed').waitFor();
  await shoot('attempt-failed');
  await refine('ACT_DENIED');
  await toast('may not be used by Patchjury');
  await row('may not be').waitFor();
  await palette('Notifications: Clear All Notifications');
  await refine('ACT_SILENT');
  for (let triesLeft = 600; !existsSync(standIn.path('silent')); triesLeft--) {
    assert.ok(triesLeft > 0, 'The model was never asked.');
    await sleep(50);
  }
  await palette('Patchjury: Stop the Model');
  await toast('Stopped.');
}

function buildStandIn(folder: Folder) {
  const manifest = {
    name: 'stand-in',
    publisher: 'test',
    version: '0.0.0',
    engines: { vscode: '^1.104.0' },
    main: 'main.js',
    activationEvents: ['onLanguageModelChatProvider:stand-in'],
    capabilities: { untrustedWorkspaces: { supported: true } },
    contributes: { languageModelChatProviders: [{ vendor: 'stand-in', displayName: 'Stand-in' }] },
  };
  folder.write({ 'package.json': JSON.stringify(manifest) });
  buildSync({
    entryPoints: [`${__dirname}/stand-in-models.ts`],
    outfile: folder.path('main.js'),
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });
  return folder;
}

function textsUnder(path: string): string[] {
  if (path.endsWith('.json')) return [readFileSync(path, 'utf8')];
  return readdirSync(path, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
}
