// What only the real interface can show: the picker, the rows, the dialog and the notification.
import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { CART, VERSIONS } from '../support/cart';
import type { Folder } from '../support/folder';

export async function walkThrough(page: Page, address: URL, repo: Folder, screenshots: Folder) {
  const row = (text: string | RegExp) => page.locator('.sidebar .monaco-list-row').filter({ hasText: text }).first();
  const choice = (text: string) => page.locator('.quick-input-list .monaco-list-row').filter({ hasText: text }).first();
  const button = (name: string | RegExp) => page.getByRole('button', { name }).first();
  const shoot = (name: string) => page.screenshot({ path: screenshots.path(`${name}.png`), animations: 'disabled' });
  const palette = async (text: string) => {
    await page.keyboard.press('F1');
    await page.keyboard.type(text);
    await choice(text).click();
  };

  try {
    await page.goto(`${address.href}?${new URLSearchParams({ folder: repo.root })}`);
    await page.locator('.activitybar [aria-label^="Patchjury"]').first().click();
    await button('Set Issue').waitFor();
    const sash = (await page.locator('.part.sidebar').boundingBox())!;
    await page.mouse.move(sash.x + sash.width, 400);
    await page.mouse.down();
    await page.mouse.move(620, 400, { steps: 4 });
    await page.mouse.up();
    await shoot('welcome');

    await button('Set Issue').click();
    await choice('Type it').click();
    await page.getByText('What should the patches fix?').waitFor();
    await page.keyboard.type('Cart.total is negative when the voucher is worth more than the goods\n');
    await row('Add candidates').click();
    await choice('clamp-total').click();
    await choice('my-attempt').click();
    await shoot('picker');
    await button('OK').click();
    await row('clamp-total').waitFor();

    await page.locator('.activitybar [aria-label^="Explorer"]').first().click();
    await row('patches').click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Add as Patchjury Candidates' }).click({ delay: 200 });
    await row(/broken\.patch.*breaks syntax/).waitFor();
    await row('change `Cart.total` the same way').waitFor();

    await row('clamp-total').hover();
    await row('clamp-total').getByRole('button', { name: 'Open Diff' }).click();
    await page.locator('.multiDiffEditor .line-insert').first().waitFor();
    await page.mouse.move(900, 700);
    await page.waitForTimeout(1500);
    await shoot('ranking');

    await page.keyboard.press('Control+P');
    await page.keyboard.type('cart.py');
    await choice('cart.py').click();
    await page.locator('.tab.active', { hasText: 'cart.py' }).waitFor();
    await page.keyboard.press('Control+Home');
    await page.keyboard.insertText('# Mine.\n');
    await page.locator('.tab.dirty').waitFor();
    await row('clamp-total').hover();
    await row('clamp-total').getByRole('button', { name: 'Apply Candidate' }).click();
    await button('Save and Apply').waitFor();
    await shoot('unsaved');
    assert.equal(repo.read('cart.py'), CART);
    await button('Save and Apply').click();
    await row(/clamp-total.*applied/).waitFor();
    assert.equal(repo.read('cart.py'), `# Mine.\n${VERSIONS.clamp}`);
    await shoot('applied');

    await page.reload();
    await row(/clamp-total.*applied/).waitFor();
    await palette('Patchjury: Undo Apply');
    await page.locator('.notification-toast', { hasText: 'Undid' }).waitFor();
    assert.equal(repo.read('cart.py'), `# Mine.\n${CART}`);
  } catch (error) {
    await shoot('failure');
    throw error;
  }
}
