// Locating in a workspace of two folders, of which the second is no repository.
import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import { ISSUE } from '../support/cart';
import type { Folder } from '../support/folder';
import { startGitHub } from './github-stand-in';
import { SHOP } from './shop';
import type { Workbench } from './workbench';

export async function locateWalkThrough(workbench: Workbench, outer: Folder) {
  const [title, ...body] = ISSUE.replace('# ', '').split('\n');
  const github = await startGitHub({ 'acme/shop/issues/7': { body: { title, body: body.join('\n') } } });
  try {
    outer.folder('shop').init(SHOP).git('remote', 'add', 'origin', `${github.site}/acme/shop.git`);
    outer.write({
      'scripts/report.js': 'function formatInvoice(order) {\n  return order.lines.join();\n}\n',
      'both.code-workspace': JSON.stringify({ folders: [{ path: 'shop' }, { path: 'scripts' }] }),
    });
    workbench.configure({ 'github-enterprise.uri': github.site });
    await workbench.open(outer.path('both.code-workspace'));
    await walk(workbench);
    assert.deepEqual(
      github.requests.map(({ path }) => path),
      ['/api/v3/repos/acme/shop/issues/8', '/api/v3/repos/acme/shop/issues/7'],
    );
  } finally {
    github.close();
  }
}

async function walk(workbench: Workbench) {
  const { page, row, choice, button, shoot, palette, answer, header } = workbench;
  const view = page.locator('.sidebar .pane').filter({ has: page.locator('.pane-header', { hasText: 'Locations' }) });
  const place = (text: string | RegExp) => view.locator('.monaco-list-row').filter({ hasText: text }).first();
  const lens = (text: string | RegExp) => page.locator('.codelens-decoration').filter({ hasText: text }).first();
  const codeLine = (text: string) => page.locator('.editor-instance .view-line', { hasText: text }).first();
  const act = async (target: Locator, name: RegExp) => {
    await workbench.act(target, name);
  };
  const { fromMenu } = workbench;
  const typeIssue = async (text: string) => {
    await palette('Patchjury: Set Issue…');
    await choice('Type it').click();
    await answer('What should the patches fix?', text);
  };

  await workbench.expand('Locations', true);
  await view.getByText('read one from GitHub').click();
  await answer("The issue's number or URL", '8');
  await page.locator('.notification-toast', { hasText: 'acme/shop#8 was not found' }).waitFor();
  await button('Sign In').waitFor();
  await palette('Notifications: Clear All Notifications');
  await typeIssue('#7');
  await place(/^total\d+% · confident/).click();
  // Other functions may be suspected too. Their lenses give other chances.
  const chance = /\d+%/.exec(await place(/^total/).innerText())![0];
  const lensOfTotal = lens(new RegExp(`Suspected\\s·\\s${chance}`));
  await lensOfTotal.waitFor();
  await page.locator('.statusbar', { hasText: 'Ln 26, Col 5' }).waitFor();
  await shoot('locations');

  await lensOfTotal.getByText('Exclude').click();
  await place(/^Cart\.total/).waitFor();
  await lens('Excluded').getByText('Include again').click();
  await act(place(/^total/), /^Pin/);
  await lens('Pinned').waitFor();

  await page.locator('.activitybar [aria-label^="Explorer"]').first().click();
  await fromMenu(row('checkout.py'), 'Exclude from Patchjury Locations');
  await row('mail.py').click();
  await fromMenu(codeLine('Yours'), 'Pin as Patchjury Location');
  await choice('Mailer.sign').click();
  await page.locator('.activitybar [aria-label^="Patchjury"]').first().click();
  await place(/^shop\/checkout\.py/).waitFor();
  await place(/^sign.*pinned/).waitFor();
  await lens('Pinned').waitFor();
  await shoot('pinned');

  await act(header('Locations'), /^Choose Workspace Folder/);
  await choice('scripts').click();
  await view.getByText('read one from GitHub').waitFor();
  await typeIssue('The quokka hiccups');
  await view.getByText('Nothing here matches the issue').waitFor();
  await shoot('no-match');
  await workbench.openFile('report.js');
  await codeLine('formatInvoice').click();
  await page.keyboard.press('Control+End');
  await page.keyboard.insertText('function quokkaHiccups() {}');
  await workbench.save();
  await place(/^quokkaHiccups/).waitFor();

  await act(header('Locations'), /^Choose Workspace Folder/);
  await choice('shop').click();
  await place(/^sign.*pinned/).waitFor();
}
