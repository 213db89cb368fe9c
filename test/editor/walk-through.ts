// What only the real interface can show: the picker, the rows, the dialog and the notification.
import assert from 'node:assert/strict';
import { CART, VERSIONS } from '../support/cart';
import type { Folder } from '../support/folder';
import type { Workbench } from './workbench';

export async function walkThrough(workbench: Workbench, repo: Folder) {
  const { page, row, choice, button, shoot, palette } = workbench;
  await workbench.open(repo);
  await shoot('welcome');
  await workbench.expand('Locations', false);

  await workbench.typeIssue('Cart.total is negative when the voucher is worth more than the goods');
  await row('Add candidates').click();
  await choice('clamp-total').click();
  await choice('my-attempt').click();
  await shoot('picker');
  await button('OK').click();
  await row('clamp-total').waitFor();

  await page.locator('.activitybar [aria-label^="Explorer"]').first().click();
  await row('patches').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Add as Patchjury Candidates' }).click({ delay: 200 });
  await row(/^broken.*breaks syntax/).waitFor();
  await row(/^clamp-total.*max/).waitFor();

  await row('clamp-total').click();
  await page.locator('.multiDiffEditor .line-insert').first().waitFor();
  await page.mouse.move(900, 700);
  await shoot('ranking');

  await workbench.openFile('cart.py');
  await page.keyboard.press('Control+Home');
  await page.keyboard.insertText('# Mine.\n');
  await page.locator('.tab.dirty').waitFor();
  await workbench.act(row('clamp-total'), 'Apply Candidate');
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
}
