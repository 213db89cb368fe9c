// What only the real interface can show of a review: squiggles, the light bulb, trust, consent and the matrix.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CART, VERSIONS } from '../support/cart';
import type { Folder } from '../support/folder';
import { CLUTTERED, DEBUG_LINE } from './versions';
import type { Workbench } from './workbench';

const testsOf = (...cases: [name: string, voucher: number, total: number][]) =>
  'import unittest\n\nfrom cart import Cart\n\n\nclass CartTest(unittest.TestCase):' +
  cases
    .map(
      ([name, voucher, total]) =>
        `\n    def test_${name}(self):\n        cart = Cart(voucher=${voucher})\n        cart.add("pen, 100, 3")\n        self.assertEqual(cart.total(), ${total})\n`,
    )
    .join('');

function shopIn(outer: Folder) {
  const old: [string, number, number] = ['small_voucher', 50, 250];
  return outer
    .folder('shop')
    .init({ 'cart.py': CART, 'test_cart.py': testsOf(old) })
    .branch('agent-1', { ...CLUTTERED, 'test_cart.py': testsOf(old, ['large_voucher', 500, 0]) })
    .branch('agent-2', { 'cart.py': VERSIONS.stray })
    .branch('agent-3', { 'cart.py': CART.replace('subtotal - self.voucher', 'max(self.voucher - subtotal, 0)') });
}

export async function reviewWalkThrough(workbench: Workbench, outer: Folder) {
  const { page, row, choice, button, shoot, palette, answer } = workbench;
  const squiggle = page.locator('.editor-instance :is(.squiggly-warning, .squiggly-info)').first();
  const debugLine = page.locator('.editor-instance .view-line', { hasText: 'DEBUG' }).first();
  const dialog = page.locator('.monaco-dialog-box');
  const results = page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  const quickFix = async (title: string) => {
    await debugLine.click({ position: { x: 120, y: 5 } });
    await page
      .locator('.editor-instance .lightBulbWidget:visible, .editor-instance [class*="gutter-lightbulb"]')
      .first()
      .waitFor();
    await page.keyboard.press('Control+.');
    const action = page.locator('.action-widget .monaco-list-row', { hasText: title }).first();
    await action.waitFor();
    await shoot('quick-fix');
    // The menu ignores the mouse until it has moved.
    await page.mouse.move(900, 20);
    await action.click();
  };

  const repo = shopIn(outer);
  await workbench.open(repo);
  await workbench.expand('Locations', false);
  await workbench.typeIssue('Cart.total is negative when the voucher is worth more than the goods');
  await row('Add candidates').click();
  for (const name of ['agent-1', 'agent-2', 'agent-3']) await choice(name).click();
  await button('OK').click();

  await row('Tests not run').click();
  await page.locator('.notification-toast', { hasText: 'need a trusted workspace' }).waitFor();
  await button('Manage Workspace Trust').click();
  await page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust\b/ })
    .first()
    .click();
  await page.getByText('You trust this folder').waitFor();
  await palette('View: Close All Editors');

  // The sandbox keeps a command from leaving a file, but a setup command may call a server that it names.
  let calls = 0;
  const witness = createServer((_, response) => response.end(String(++calls))).unref();
  await once(witness.listen(0, '127.0.0.1'), 'listening');
  const { port } = witness.address() as AddressInfo;
  const call = `import http.client as h; c = h.HTTPConnection('127.0.0.1', ${port}); c.request('GET', '/'); c.getresponse()`;
  for (const reply of ['Cancel', 'Run']) {
    await row('Tests not run').click();
    await choice('unittest').click();
    await dialog.getByRole('button', { name: 'Options…' }).click();
    await choice('Setup command').click();
    await answer('Runs first in each checkout', `touch ${outer.path('ran')}; python3 -c "${call}"`);
    await dialog.getByText(/in a sandbox[^]*Setup: touch[^]*Tests: .*unittest/).waitFor();
    await shoot('consent');
    assert.equal(calls, 0, 'A command ran without consent.');
    await dialog.getByRole('button', { name: reply, exact: true }).click();
  }
  const matrixRow = results.locator('tr.code', { hasText: 'test_large_voucher' });
  await matrixRow.getByText('base: failed').waitFor({ timeout: 90_000 });
  assert.ok(calls > 0, 'The setup command never called.');
  assert.deepEqual(await matrixRow.locator('td .words').allInnerTexts(), ['passed', 'failed', 'failed']);
  assert.equal(existsSync(outer.path('ran')), false);
  await row(/agent-1.*tests passed/).waitFor();
  await row(/agent-3.*tests failed/).waitFor();
  await shoot('trial');

  await results.locator('td', { hasText: 'failed' }).getByText('In full').first().click();
  await results.getByText('AssertionError').locator('visible=true').first().waitFor();

  await results.getByRole('button', { name: 'Run Tests…' }).click();
  await choice('Type a command').click();
  await answer('The command that runs the tests', 'sleep 100');
  await dialog.getByRole('button', { name: 'Run', exact: true }).click();
  const progress = page.locator('.notification-toast', { hasText: 'Running tests' });
  await progress.getByRole('button', { name: 'Cancel' }).click();
  await progress.waitFor({ state: 'detached' });
  // The setup command is remembered, and without its server that run would have ended before it was cancelled.
  witness.close();

  await row(/agent-1.*tests passed/).click();
  await page.locator('.multiDiffEditor .squiggly-warning').first().waitFor();
  await shoot('all-files');
  await page.locator('.tab.active').click({ button: 'middle' });

  await workbench.unfold(row(/^agent-1/));
  await row('Impact').click();
  await row(/Cart\.total.*modified.*tests?/).waitFor();
  await row('cart.py:29').click();
  await page.locator('.monaco-diff-editor .editor.modified :is(.squiggly-warning, .squiggly-info)').first().waitFor();
  await palette('View: Focus Problems');
  await page.locator('.markers-panel .monaco-list-row', { hasText: 'agent-1' }).first().waitFor();
  await debugLine.hover({ position: { x: 120, y: 5 } });
  await page.locator('.monaco-hover:visible', { hasText: 'counts against minimality' }).waitFor();
  await shoot('findings');

  await workbench.act(row('a script for trying'), 'Dismiss Finding');
  await row('1 finding dismissed').waitFor();

  await quickFix('Drop this line');
  await debugLine.waitFor({ state: 'detached' });
  await row(/agent-1.*edited/).waitFor();
  await row('Tests not run on 1 candidate').waitFor();
  await page.locator('.tab', { hasText: 'Compare' }).click();
  await matrixRow.getByText('not run').waitFor();
  await workbench.act(row('reproduce_issue.py'), 'Drop File');
  await row('reproduce_issue.py').waitFor({ state: 'detached' });
  assert.equal(repo.git('show', 'agent-1:cart.py'), CLUTTERED['cart.py']);

  await palette('View: Close All Editors');
  await workbench.openFile('cart.py');
  await palette('Patchjury: Review My Changes');
  await page.locator('.statusbar', { hasText: 'Reviewing changes' }).waitFor();
  await page.locator('.editor-instance .view-lines').first().click();
  await page.keyboard.press('Control+End');
  await page.keyboard.press('ArrowUp');
  await page.evaluate((text) => navigator.clipboard.writeText(text), DEBUG_LINE);
  await page.keyboard.press('Control+V');
  await squiggle.waitFor();
  const dismiss = page.locator('.codelens-decoration a', { hasText: 'Dismiss debug-output' });
  await dismiss.waitFor();
  await shoot('my-changes');
  await dismiss.click();
  await dismiss.waitFor({ state: 'detached' });
  assert.equal(repo.read('cart.py'), CART);
}
