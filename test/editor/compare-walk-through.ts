// The comparison page as its user meets it: by eye, by keyboard, by screen reader, and after a reload.
import assert from 'node:assert/strict';
import { Engine } from '../../core/engine';
import type { Folder } from '../support/folder';
import {
  ATTEMPTS,
  CART,
  CHECKOUT,
  CLAMPED,
  GUARDED,
  MARKUP,
  moreAttempts,
  rankAttempts,
  shopWithAttempts,
} from './compare-case';
import { accessibilityFaults, inEachTheme, sheetIn } from './compare-page';
import type { Workbench } from './workbench';

export async function compareWalkThrough(workbench: Workbench, outer: Folder) {
  const patchjury = new Engine({ device: 'cpu' });
  const size = workbench.page.viewportSize()!;
  await workbench.page.setViewportSize({ ...size, height: 1100 });
  await decide(workbench, outer, patchjury).finally(() => patchjury.close());
  await workbench.page.setViewportSize(size);
}

async function decide(workbench: Workbench, outer: Folder, patchjury: Engine) {
  const { page, choice, shoot, answer } = workbench;
  const sheet = sheetIn(workbench);
  const rowOf = (label: string | RegExp) =>
    sheet.getByRole('row').filter({ has: sheet.locator('th .label', { hasText: label }) });
  const said = (label: string | RegExp) =>
    rowOf(label)
      .locator('td .words')
      .allTextContents()
      .then((texts) => texts.map((text) => text.trim()));
  const tick = (name: string) => sheet.getByRole('checkbox', { name: `Choose ${name}`, exact: true });
  const tab = (text: string) => page.locator('.tab.active', { hasText: text });
  const confirmFault = () =>
    page
      .locator('.monaco-dialog-box', { hasText: 'agent-4 failed its tests' })
      .getByRole('button', { name: 'Apply Anyway' })
      .click();
  const backToPage = async () => {
    await page.locator('.tab', { hasText: 'Compare' }).click();
    await sheet.getByRole('grid').waitFor();
  };

  const repo = shopWithAttempts(outer);
  const openCase = await rankAttempts(patchjury, repo, Object.keys(ATTEMPTS), { test: 'python3 -m unittest -v' });
  await workbench.visit(repo);
  await workbench.palette('Patchjury: Compare Candidates');
  await rowOf('Cart.total').getByText('the issue points here').waitFor();
  await page.locator('.activitybar .checked').click();
  const order = (await openCase.view()).ranking!.candidates.map(({ id }) => id);
  assert.deepEqual(await sheet.locator('thead bdi').allTextContents(), order);
  assert.deepEqual(order.slice(2), ['agent-3', 'agent-4']);
  const edits = ['2 agree +1 −1', '2 agree +1 −1', 'its own edit +1 −1', 'leaves it unchanged'];
  assert.deepEqual(await said('Cart.total'), edits);
  assert.deepEqual(await said(/test_cart\.CartTest\.test_large_voucher/), ['passed', 'passed', 'failed', 'failed']);

  await inEachTheme(workbench, 'compare');

  await sheet
    .getByRole('button', { name: /cart\.py:13/ })
    .first()
    .click();
  await tab('shop/cart.py (agent-2)').waitFor();
  await page.locator('.statusbar', { hasText: 'Ln 13,' }).waitFor();
  await backToPage();

  await tick('Cart.total from agent-1').focus();
  for (const key of ['Space', 'End', 'ArrowLeft', 'Space']) await page.keyboard.press(key);
  await sheet.getByText(/Conflict: .*agent-1 .* and agent-3 .* change the same lines/).waitFor();
  await shoot('compare-overlap');
  for (const key of ['Space', 'End', 'ArrowDown', 'Space']) await page.keyboard.press(key);
  await sheet.getByText('2 hunks chosen from agent-1, agent-4').waitFor();

  // Unlike the browser's own reload, this waits until VS Code has stored its state.
  await Promise.all([page.waitForEvent('load', { timeout: 90_000 }), workbench.palette('Developer: Reload Window')]);
  await tick('charge from agent-4').and(sheet.locator(':checked')).waitFor({ timeout: 60_000 });
  await tick('charge from agent-4').focus();
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await confirmFault();
  await page.locator('.notification-toast', { hasText: 'Applied part of agent-1 and agent-4' }).waitFor();
  assert.deepEqual([repo.read('shop/cart.py'), repo.read('shop/checkout.py')], [CLAMPED, GUARDED]);
  assert.equal(repo.git('status', '--short', 'tests'), '');
  await rowOf('Applies now')
    .getByText(/shop\/cart\.py/)
    .first()
    .waitFor();
  await sheet.getByRole('columnheader', { name: /agent-1.*partly applied/ }).waitFor();
  await shoot('compare-conflicts');
  await sheet.getByRole('button', { name: 'Undo Apply' }).click();
  await rowOf('Applies now').waitFor({ state: 'detached' });
  assert.deepEqual([repo.read('shop/cart.py'), repo.read('shop/checkout.py')], [CART, CHECKOUT]);

  await sheet.getByRole('button', { name: 'Reject agent-2' }).click();
  await choice('Minimality').click();
  await sheet.getByRole('columnheader', { name: /agent-2.*rejected/ }).waitFor();
  await sheet.locator('thead th:last-child', { hasText: 'agent-2' }).waitFor();

  const more = async (id: string, action: string) => {
    await sheet.getByRole('button', { name: `More actions for ${id}` }).click();
    await choice(action).click();
  };
  await more('agent-4', 'Apply to New Branch');
  await answer('The name of the branch', 'guard');
  await confirmFault();
  await page.locator('.notification-toast', { hasText: 'the branch guard was made' }).waitFor();
  assert.deepEqual([repo.git('show', 'guard:shop/checkout.py'), repo.read('shop/checkout.py')], [GUARDED, CHECKOUT]);

  await more('agent-1', 'Diff Against');
  await choice('agent-3').click();
  await tab('agent-1 ↔ agent-3').waitFor();
  await page.locator('.multiDiffEditor .editor.modified .view-line', { hasText: 'abs(goods' }).waitFor();
  await shoot('compare-diff');
  await backToPage();

  await more('agent-3', 'Edit Candidate');
  await workbench.editing('cart.py', 'patchjury');
  await page.locator('.editor-instance .view-line', { hasText: 'abs(goods' }).click();
  await page.keyboard.press('End');
  await page.keyboard.press('Shift+Home');
  await page.keyboard.insertText('due = max(goods - self.voucher, 0)');
  await workbench.save();
  await backToPage();
  await rowOf('Cart.total').getByText('3 agree').first().waitFor();
  await sheet.getByRole('columnheader', { name: /agent-3.*edited/ }).waitFor();
  const [ids, tests] = [await sheet.locator('thead bdi').allTextContents(), await said(/^Tests$/)];
  assert.deepEqual(Object.fromEntries(ids.map((id, index) => [id, /^(not run|\w+)/.exec(tests[index])![0]])), {
    'agent-1': 'passed',
    'agent-2': 'passed',
    'agent-3': 'not run',
    'agent-4': 'failed',
  });

  await openCase.edit({ add: moreAttempts() });
  await sheet.getByRole('button', { name: 'Rank Again' }).click();
  await sheet.getByRole('columnheader', { name: 'prose, cannot be read' }).waitFor();
  assert.equal(await sheet.locator('thead bdi').count(), 16);
  assert.equal(await sheet.locator('ins', { hasText: MARKUP }).count(), 1);
  assert.equal(await sheet.locator('img').count(), 0);
  await shoot('compare-sixteen');
  await tick('Cart.total from agent-1').focus();
  await page.keyboard.press('End');
  const last = (await sheet.locator(':focus').boundingBox())!;
  assert.ok(last.x + last.width <= page.viewportSize()!.width + 1, 'The last column is not in sight.');
  await shoot('compare-broken');
  assert.deepEqual(await accessibilityFaults(sheet), []);
}
