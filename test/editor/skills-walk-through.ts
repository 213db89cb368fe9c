// Rejected candidates become a skill, which the view lists beside one that a person wrote and one that is broken.
import assert from 'node:assert/strict';
import { cartRepository, ISSUE, VERSIONS } from '../support/cart';
import type { Folder } from '../support/folder';
import { withDebugLine } from './versions';
import type { Workbench } from './workbench';

const own = (name: string, condition: string) =>
  `# ${name}\n\n## Conditions\n\n- ${condition}\n\n## Operations\n\n1. Round once, at the end.\n`;

export async function skillsWalkThrough(workbench: Workbench, outer: Folder) {
  const { page, row, shoot } = workbench;
  const repo = cartRepository(outer);
  for (const [index, text] of [VERSIONS.clamp, VERSIONS.swapped].entries()) {
    const name = `noisy-${index}.patch`;
    outer.write({ [name]: repo.diff({ 'cart.py': withDebugLine(text) }) });
    repo.run(['rank', '--issue', '-', outer.path(name)], { input: `Total ${index} is negative.` });
    repo.run(['reject', outer.path(name)]);
  }
  workbench.configure({ 'patchjury.models.generator': [] });
  await workbench.open(repo);
  await workbench.expand('Locations', false);
  await workbench.typeIssue(ISSUE.split('\n')[0]);
  await row('Add candidates').waitFor();
  assert.equal(await workbench.header('Skills').count(), 0);
  await workbench.palette('Patchjury: Learn Skills');
  await row(/Avoid debug-output.*fits this issue · from 2 attempts/).waitFor();

  repo.write({
    '.patchjury/skills/money.md': own('Keep money in cents', 'The fix is likely in `cart.py`'),
    '.patchjury/skills/dates.md': own('Mind the time zone', 'Dates or daylight saving'),
    '.patchjury/skills/notes.md': '# Notes\n\nTo do.\n',
  });
  await workbench.act(workbench.header('Skills'), 'Refresh Skills');
  await row(/Keep money in cents.*fits this issue/).waitFor();
  await row(/^Mind the time zone$/).waitFor();
  await row(/notes\.md.*passed over: it lists nothing/).waitFor();
  await row('Avoid debug-output').click();
  await page.locator('.tab.active', { hasText: 'avoid-debug-output.md' }).waitFor();
  await shoot('skills');
}
