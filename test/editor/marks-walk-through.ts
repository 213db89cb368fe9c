// What the user has pinned or dismissed does not hide what comes later. The workspace is not trusted throughout.
import assert from 'node:assert/strict';
import type { Folder } from '../support/folder';
import type { Workbench } from './workbench';

const AREA = 'def area(width, height):\n    return width + height\n';
const caller = (name: string) => `from shapes import area\n\n\ndef ${name}():\n    return area(1, 2)\n`;

export async function marksWalkThrough(workbench: Workbench, outer: Folder) {
  const { page, row, choice, palette, answer } = workbench;
  const repo = outer.folder('shapes').init({ 'shapes.py': AREA, 'wall.py': caller('paint_wall') });
  await workbench.open(repo);
  await page.locator('.statusbar', { hasText: 'Restricted Mode' }).waitFor();
  await workbench.link('Add Candidates').waitFor();
  assert.equal(await page.locator('.sidebar .monaco-button').count(), 1);

  // An agent's worktree is noticed while the view is open.
  repo.git('worktree', 'add', '-q', '../agent');
  outer.folder('agent').write({ 'shapes.py': AREA.replace('height)', 'height, unit)').replace('+', '*') });
  await workbench.link('Compare the Worktrees').waitFor();
  await workbench.shoot('noticed');

  await workbench.expand('Locations', true);
  await workbench.typeIssue('`paint_wall` gives the wrong area');
  await workbench.act(row(/^wall\.py/), /^Exclude/);
  await row(/^Excluded/).waitFor();
  await workbench.act(row(/^shapes\.py/), /^Pin/);
  await row(/^shapes\.py.*pinned/).waitFor();
  await palette('Patchjury: Set Issue…');
  await choice('Type it').click();
  await answer('What should the patches fix?', '`paint_wall` should take a colour');
  await row(/^paint_wall\d+%/).waitFor();
  assert.equal(await row(/pinned|[Ee]xcluded/).count(), 0);
  await workbench.expand('Locations', false);

  // Ranking needs no trust, and nothing is offered to run.
  await row('Compare 1 worktree').click();
  await workbench.unfold(row(/^\.\.\/agent.*adds unit/));
  assert.equal(await page.locator('.monaco-dialog-box').count(), 0);
  const finding = row(/breaks \d calls?/);
  await workbench.act(finding, 'Dismiss Finding');
  await finding.waitFor({ state: 'detached' });
  outer.folder('agent').write({ 'floor.py': caller('lay_floor') });
  await row('breaks 2 calls').waitFor();

  await row('See how they behave').click();
  await page.locator('.notification-toast', { hasText: 'trusted workspace' }).waitFor();
}
