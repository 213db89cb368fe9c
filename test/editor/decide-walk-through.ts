// A newcomer's first minutes, in a window with no folder: the walkthrough, the example, decisions and earlier cases.
import assert from 'node:assert/strict';
import type { Folder } from '../support/folder';
import type { Workbench } from './workbench';

export async function decideWalkThrough(workbench: Workbench, outer: Folder) {
  const { page, row, choice, shoot, palette } = workbench;
  const toast = (text: string) => page.locator('.notification-toast', { hasText: text }).waitFor();
  const rejected = row(/^agent-3.*rejected/);
  await workbench.visitEmptyWindow();
  await palette('Patchjury: Get Started');
  const start = page.locator('.gettingStartedContainer .monaco-button', { hasText: 'Try the Example' });
  await start.waitFor();
  const clicked = Date.now();
  await start.click();
  await row(/^agent-\d.*likeliest/).waitFor({ timeout: 60_000 });
  console.log(`        the example was ranked ${Date.now() - clicked} ms after the click`);
  await page.locator('.statusbar', { hasText: /5 candidates, agent-\d.*likeliest/ }).waitFor();
  await toast('Patchjury records which patches');
  await workbench.expand('Locations', false);
  await shoot('walkthrough');

  await row(/^agent-3/).click();
  await page.locator('.multiDiffEditor .line-insert').first().waitFor();
  await workbench.act(row(/^agent-3/), 'Reject Candidate');
  await choice('Side effects').click();
  await rejected.waitFor();
  await palette('Patchjury: Choose Without Applying');
  await choice('agent-2.patch').click();
  await row(/^agent-2.*chosen/).waitFor();
  await palette('Patchjury: View Decisions');
  await choice('You rejected agent-3.patch').waitFor();
  await shoot('decisions');

  await choice('Export…').click();
  await choice('DPO pairs').click();
  await choice('Everything').click();
  // The dialog takes no answer until it has listed the folder.
  await choice('..').waitFor();
  await page.locator('.quick-input-box input').fill(outer.write({ 'exports/marker': '' }).path('exports/pairs.jsonl'));
  await choice('marker').waitFor();
  await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await toast('Exported');
  const pairs = outer
    .read('exports/pairs.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.ok(pairs.length > 0 && pairs.every(({ chosen }) => chosen.includes('link === base')));
  assert.ok(pairs.every(({ prompt }) => prompt.includes('withBase leaves out the base')));

  await palette('Patchjury: View Decisions');
  await choice('Adapt the ranking').click();
  const dialog = page.locator('.monaco-dialog-box');
  await dialog.waitFor();
  await shoot('adapt');
  await dialog.getByRole('button', { name: 'OK' }).click();

  await palette('Patchjury: New Case');
  await row('Add candidates').waitFor();
  await page.reload();
  await page.locator('.activitybar [aria-label^="Patchjury"]').first().waitFor();
  await palette('Patchjury: Open Earlier Case');
  await choice('5 candidates').waitFor();
  await shoot('earlier');
  await choice('5 candidates').click();
  await rejected.waitFor();

  await row('This is an example').click();
  await workbench.link('open their repository').waitFor();
  await shoot('no-folder');
}
