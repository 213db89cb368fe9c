// The case follows what happens outside the editor: an agent at work in a worktree, and a merge with plain git.
import { cartRepository, ISSUE, VERSIONS } from '../support/cart';
import type { Folder } from '../support/folder';
import type { Workbench } from './workbench';

export async function followWalkThrough(workbench: Workbench, outer: Folder) {
  const { page, row, choice, button } = workbench;
  const repo = cartRepository(outer);
  repo.git('worktree', 'add', '-q', '../agent');
  const agent = outer.folder('agent').write({ 'cart.py': VERSIONS.clamp });
  await workbench.open(repo);
  await workbench.expand('Locations', false);
  await workbench.typeIssue(ISSUE.split('\n')[0]);
  await row('Add candidates').click();
  await choice('../agent').waitFor();
  await button('OK').click();
  await row(/\.\.\/agent.*max/).waitFor();
  await workbench.unfold(row('../agent'));

  agent.write({ 'test_cart.py': 'def test_total():\n    pass\n' });
  await row(/test_cart\.py.*\+2 -0/).waitFor();

  agent.git('add', '.');
  agent.git('commit', '-qm', 'Clamp the total');
  repo.git('merge', '-q', '--ff-only', 'agent');
  await page.locator('.notification-toast', { hasText: '../agent was merged into' }).waitFor();
}
