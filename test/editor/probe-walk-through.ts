// Probes as their user meets them: trust, consent, progress, questions, an expression, a reload, and the tests that stay.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { Engine } from '../../core/engine';
import type { Folder } from '../support/folder';
import { MARKUP, rankAttempts, shopWithAttempts } from './compare-case';
import { accessibilityFaults, inEachTheme, sheetIn } from './compare-page';
import type { Workbench } from './workbench';

const SEARCH = { timeout: 120_000 };

export async function probeWalkThrough(workbench: Workbench, outer: Folder) {
  const size = workbench.page.viewportSize()!;
  await workbench.page.setViewportSize({ ...size, height: 900 });
  await inOwnFolder(workbench, outer);
  await inExample(workbench);
  await workbench.page.setViewportSize(size);
}

function partsOf(workbench: Workbench) {
  const [{ page }, sheet] = [workbench, sheetIn(workbench)];
  const panel = sheet.getByRole('region', { name: 'Behaviour' });
  const dialog = page.locator('.monaco-dialog-box');
  return {
    sheet,
    panel,
    dialog,
    press: (name: string | RegExp) => panel.getByRole('button', { name }).first().click(),
    agree: () => dialog.getByRole('button', { name: /^Run( Without a Sandbox)?$/ }).click(),
    toast: (text: string) => page.locator('.notification-toast', { hasText: text }),
    leader: (id: string) => sheet.locator('thead th:nth-child(2).leader', { hasText: id }).waitFor(),
    async tryOut(expression: string) {
      await panel.getByLabel('Try an expression').fill(expression);
      await page.keyboard.press('Enter');
    },
  };
}

async function inOwnFolder(workbench: Workbench, outer: Folder) {
  const { page, row, choice, button, shoot, palette, answer } = workbench;
  const { sheet, panel, dialog, press, agree, toast, tryOut } = partsOf(workbench);
  const patchjury = new Engine({ device: 'cpu' });
  const repo = shopWithAttempts(outer);
  await rankAttempts(patchjury, repo, ['agent-1', 'agent-3', 'agent-4'], { test: 'python3 -m unittest -v' }).finally(
    () => patchjury.close(),
  );
  await workbench.visit(repo);
  await page.locator('.activitybar [aria-label^="Patchjury"]').first().click();
  await row('A question is open').waitFor();
  await workbench.expand('Locations', false);

  // An answer runs nothing, so it needs no trust.
  await row('A question is open').click();
  await panel.getByText('Only its author passes this test').waitFor();
  await shoot('probe-test-question');
  await press(/passes.*agent-1/);
  await sheet.getByText('agent-1 is the only one that fits your answers.').waitFor();
  await press('Take Back');
  await press('Open the Test');
  await page.locator('.tab.active', { hasText: 'test_cart.py (agent-1)' }).waitFor();

  await row('See how they behave').click();
  await toast('Probes run the workspace').waitFor();
  await button('Manage Workspace Trust').click();
  await page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust\b/ })
    .first()
    .click();
  await page.getByText('You trust this folder').waitFor();
  await palette('View: Close All Editors');

  const runWithSetup = async (setup: string) => {
    await palette('Patchjury: Run Probes');
    await dialog.getByRole('button', { name: 'Options…' }).click();
    await choice('Setup command').click();
    await answer('Runs first in each checkout', setup);
    await dialog.getByText(`Setup: ${setup}`).waitFor();
    await agree();
  };
  await runWithSetup('sleep 600');
  await panel.getByText('Copying the project').waitFor();
  await row('Running probes').waitFor();
  await press('Cancel');
  await panel.getByRole('button', { name: 'Run Probes…' }).waitFor();

  await runWithSetup('if grep -q abs shop/cart.py; then echo no compiler; exit 1; fi');
  await panel.getByText('could not run: the setup command failed: no compiler').waitFor(SEARCH);
  await tryOut(`"${MARKUP}" + str(Cart(voucher=5).total())`);
  await panel.locator('.option', { hasText: `${MARKUP}-5` }).waitFor(SEARCH);
  assert.equal(await sheet.locator('img').count(), 0);
  await shoot('probe-python');
  await sheet.getByRole('button', { name: 'Reject agent-3' }).click();
  await choice('Give no reason').click();
  await sheet.getByRole('columnheader', { name: /agent-3.*rejected/ }).waitFor();
  await press('None of These');
  await panel.getByText('No candidate satisfies all your answers.').waitFor();
  await shoot('probe-none');
  assert.deepEqual(await accessibilityFaults(sheet), []);
  await press('Edit It Yourself');
  await choice('shop/cart.py').click();
  await page.locator('.tab.active', { hasText: 'cart.py' }).waitFor();
  await palette('View: Close All Editors');
}

async function inExample(workbench: Workbench) {
  const { page, row, shoot, palette, profile } = workbench;
  const { sheet, panel, dialog, press, agree, toast, leader, tryOut } = partsOf(workbench);
  await palette('Patchjury: Try the Example');
  await row(/^agent-3/).waitFor();
  await palette('Patchjury: Compare Candidates');
  await leader('agent-1.patch');
  await palette('Notifications: Clear All Notifications');
  await shoot('probe-before');

  await press('Run Probes…');
  await dialog.getByText('code from the issue').waitFor();
  await shoot('probe-consent');
  await agree();
  await panel.getByRole('log').getByText('withBase(').first().waitFor(SEARCH);
  await shoot('probe-running');
  const asBefore = panel.getByRole('button', { name: /as before.*agent-3\.patch$/ });
  await asBefore.waitFor(SEARCH);
  await leader('agent-1.patch');
  await row('A question is open').waitFor();
  await page.locator('.statusbar', { hasText: '1 open question' }).waitFor();
  await inEachTheme(workbench, 'question');
  const overflow = await sheet.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth);
  assert.deepEqual([await sheet.locator('thead bdi').count(), overflow], [5, 0]);
  assert.equal(await page.locator('.sidebar .monaco-list-row').count(), 10);
  const cutOff = await page
    .locator('.sidebar .monaco-list-row .monaco-icon-label-container', { hasText: /^agent-/ })
    .evaluateAll((labels) => labels.flatMap((one) => (one.scrollWidth > one.clientWidth ? one.textContent : [])));
  assert.deepEqual(cutOff, []);
  await panel.getByText('The whole script').click();
  await panel.getByText('import { withBase }').waitFor();
  const size = page.viewportSize()!;
  await page.setViewportSize({ ...size, width: 760 });
  await shoot('probe-narrow');
  const { x, width } = (await asBefore.boundingBox())!;
  assert.ok(x + width <= 760, 'The options do not fit a narrow window.');
  await page.setViewportSize(size);

  // By keyboard alone, from the palette to the answer and back.
  await palette('Patchjury: Answer the Open Question');
  await panel.locator('h3:focus').waitFor();
  await page.keyboard.press('1');
  await leader('agent-3.patch');
  await panel.locator('h3:focus', { hasText: 'No question is left' }).waitFor();
  for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
  await leader('agent-1.patch');
  await panel.locator('h3:focus', { hasText: 'What should this do?' }).waitFor();
  for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
  await leader('agent-3.patch');
  await shoot('probe-answered');

  await tryOut('withBase("/users", ');
  await panel.getByText(/line 1/).waitFor(SEARCH);
  await tryOut('menuLinks([{ link: "/users" }], "/admin")');
  await panel.getByText(/All are alike on menuLinks.*\/admin\/users.*as before/).waitFor(SEARCH);
  await shoot('probe-tried');

  await Promise.all([page.waitForEvent('load', { timeout: 90_000 }), palette('Developer: Reload Window')]);
  await panel.getByText('No question is left').waitFor({ timeout: 60_000 });
  await leader('agent-3.patch');
  // The consent has gone with the window.
  await tryOut('withBase("/admin?tab=users", "/admin")');
  await dialog.getByText('Expression: withBase').waitFor();
  await agree();
  await panel.getByRole('button', { name: /"\/admin\?tab=users".*as before/ }).click(SEARCH);
  await panel.getByText('fits 2 answers').waitFor();

  const [marker] = Object.keys(profile.snapshot('workspaceStorage')).filter((path) => path.endsWith('example-links'));
  const example = profile.folder(marker);
  const before = example.snapshot();
  await sheet.getByRole('button', { name: 'Apply agent-3.patch', exact: true }).click();
  await dialog.getByText('Keep your answers as regression tests?').waitFor();
  await shoot('probe-offer');
  await dialog.getByRole('button', { name: 'Apply with Tests' }).click();
  await toast('Wrote 3 tests').getByRole('button', { name: 'Open Tests' }).click();
  await page.locator('.editor-instance .view-line', { hasText: 'node:assert' }).waitFor();
  await shoot('probe-tests');
  const [path] = Object.keys(example.snapshot()).filter((one) => !(one in before));
  const tests = example.read(path);
  const status = () => spawnSync(process.execPath, ['--test', path], { cwd: example.root }).status;
  assert.equal(status(), 0);

  await palette('Patchjury: Undo Apply');
  await toast('Undid').waitFor();
  assert.deepEqual(example.snapshot(), before);
  example.write({ [path]: tests });
  assert.equal(status(), 1);
}
