// Nothing that the user has set is lost, and nothing on screen passes for what it is not.
import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { cartRepository, VERSIONS } from '../support/cart';
import type { Folder } from '../support/folder';
import { withDebugLine } from './versions';
import type { Workbench } from './workbench';

export async function truthfulWalkThrough(workbench: Workbench, outer: Folder) {
  const { page, row, choice, button, answer, palette, shoot } = workbench;
  const shown = (text: string) => page.locator('.editor-instance .view-line', { hasText: text }).first();
  const problem = page.locator('.markers-panel .monaco-list-row', { hasText: 'debug-output' }).first();
  const repo = cartRepository(outer);
  const changes = { noisy: withDebugLine(VERSIONS.clamp), broken: VERSIONS.broken, idle: undefined, mode: undefined };
  for (const [name, text] of Object.entries(changes)) {
    repo.git('worktree', 'add', '-q', `../${name}`);
    if (text) outer.folder(name).write({ 'cart.py': text });
  }
  chmodSync(outer.path('mode/cart.py'), 0o755);
  await workbench.open(repo);
  await workbench.expand('Locations', false);

  // The user's own issue does not go into the example.
  await palette('Patchjury: Try the Example');
  await row(/^agent-\d.*likeliest/).waitFor({ timeout: 60_000 });
  await palette('Patchjury: Set Issue…');
  await choice('Type it').click();
  await answer('What should the patches fix?', 'The total is negative');
  await row('Add candidates').waitFor();

  // The issue can be read and edited, and an empty box does not erase it.
  await row('The total is negative').click();
  await shown('The total is negative').click();
  await page.keyboard.type(' with a voucher\nIt should be zero.');
  await workbench.save();
  await row('negative with a voucher').waitFor();
  await palette('Patchjury: Set Issue…');
  await choice('Type it').click();
  await answer('What should the patches fix?', '');

  // A worktree in which nothing was done is not offered.
  await row('Add candidates').click();
  await choice('../noisy').waitFor();
  assert.equal(await choice('../idle').count(), 0);
  await button('OK').click();
  await row(/noisy.*max/).waitFor();
  await row('negative with a voucher').waitFor();

  await palette('Patchjury: Open Diff');
  await choice('../mode').click();
  await shown('new mode 100755').waitFor();

  // A worktree that is removed leaves its patch.
  repo.git('worktree', 'remove', '--force', '../noisy');
  repo.git('branch', '-D', 'noisy');
  outer.folder('broken').write({ 'more.py': 'MORE = 1\n' });
  await palette('Patchjury: Rank Again');
  await workbench.unfold(row(/^broken/));
  await row('more.py').waitFor();
  await row(/noisy.*max/).waitFor();

  await palette('Patchjury: Apply Candidate');
  await choice('../broken').click();
  const dialog = page.locator('.monaco-dialog-box', { hasText: 'breaks the syntax' });
  await dialog.getByRole('button', { name: 'Cancel' }).click();

  // A candidate's file says that it is a copy, and after an apply the user's own opens.
  await palette('View: Focus Problems');
  await problem.dblclick();
  await page.locator('.tab.active', { hasText: 'cart.py' }).waitFor();
  await page.waitForFunction(() =>
    [...document.querySelectorAll('.view-line span')].some((span) =>
      getComputedStyle(span, '::after').content.includes('not your file'),
    ),
  );
  await shoot('copy');
  await palette('View: Close All Editors');
  await palette('Patchjury: Apply Candidate');
  await choice('../noisy').click();
  await row(/noisy.*applied/).waitFor();
  await problem.dblclick();
  await workbench.editing('cart.py');
  await page.keyboard.press('End');
  await page.keyboard.type('  # mine');
  await workbench.save();
  assert.match(repo.read('cart.py'), /# mine/);

  // A review goes on after a reload.
  await palette('Patchjury: New Case');
  await problem.waitFor({ state: 'detached' });
  await palette('Patchjury: Review My Changes');
  await problem.waitFor();
  await page.reload();
  await page.locator('.statusbar', { hasText: 'Reviewing changes' }).waitFor({ timeout: 60_000 });
  await palette('View: Focus Problems');
  await problem.waitFor();
}
