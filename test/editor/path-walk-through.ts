// The one path, by the mouse alone: from four worktrees to an applied patch with its regression test.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { Locator } from 'playwright-core';
import { Folder } from '../support/folder';
import { sheetIn } from './compare-page';
import type { Workbench } from './workbench';

const PAGES = 'def page_count(items, size):\n    return items // size\n';
const ISSUE = '`page_count(11, 5)` gives 2, and the last item is on no page';
const FIXES = ['items // size + 1', '-(-items // size)', '(items + size - 1) // size', 'items // size + items % 2'];

/** `PATH_CASE` names a JSON file with these, to walk the path on a repository of one's own. */
interface Case {
  folder: string;
  issue: string;
  /** Part of the name of the worktree whose outcomes are the wanted ones. */
  right: string;
}

function builtInCase(outer: Folder): Case {
  const repo = outer.folder('pages').init({ 'pages.py': PAGES });
  FIXES.forEach((fix, at) => {
    repo.git('worktree', 'add', '-q', `../agent-${at + 1}`);
    outer.folder(`agent-${at + 1}`).write({ 'pages.py': PAGES.replace('items // size', fix) });
  });
  return { folder: repo.root, issue: ISSUE, right: 'agent-2' };
}

export async function pathWalkThrough(workbench: Workbench, outer: Folder) {
  const [{ page, row, shoot }, sheet, { PATH_CASE }] = [workbench, sheetIn(workbench), process.env];
  const { folder, issue, right }: Case = PATH_CASE ? JSON.parse(readFileSync(PATH_CASE, 'utf8')) : builtInCase(outer);
  const repo = new Folder(folder);
  const dialog = page.locator('.monaco-dialog-box');
  let clicks = 0;
  const click = (target: Locator) => target.click({ timeout: 120_000 }).then(() => clicks++);
  workbench.configure({ 'security.workspace.trust.enabled': false });
  await workbench.open(repo);
  await workbench.link('Compare the Worktrees').waitFor();
  await workbench.typeIssue(issue);

  await click(row('Compare 4 worktrees'));
  await click(dialog.getByRole('button', { name: /^Run( Without a Sandbox)?$/ }));
  const option = sheet.locator('.option', { hasText: right });
  const settled = sheet.getByText('No question is left');
  await option.waitFor({ timeout: 120_000 });
  await shoot('path-question');
  while (!(await settled.isVisible())) {
    const answers = await sheet.getByRole('button', { name: 'Take Back' }).count();
    await click(option);
    await sheet.getByRole('button', { name: 'Take Back' }).nth(answers).waitFor();
  }
  await shoot('path-answered');
  await click(sheet.getByRole('button', { name: /with Your Answers as Tests/ }));
  await page.locator('.notification-toast', { hasText: /Wrote \d+ tests?/ }).waitFor();
  await row(/applied/).waitFor();
  console.log(`        ${clicks} clicks after the issue was set`);
  assert.ok(clicks <= 6, `It took ${clicks} clicks.`);
  assert.match(repo.git('status', '--porcelain'), /^ M [^]*^\?\? .*(test|spec)/m);
  if (!PATH_CASE) assert.ok(FIXES.slice(1, 3).some((fix) => repo.read('pages.py').includes(fix)));
}
