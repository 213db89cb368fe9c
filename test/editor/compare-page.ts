// What the walk-throughs of the comparison page share.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import type { FrameLocator } from 'playwright-core';
import type { Workbench } from './workbench';

const THEMES = { contrast: 'Dark High Contrast', dark: 'Dark Modern', light: 'Light Modern' };

export function sheetIn({ page }: Workbench) {
  return page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
}

export async function accessibilityFaults(sheet: FrameLocator) {
  // The page's policy lets no script in, so axe goes through the debugger.
  const frame = (await (await sheet.locator('body').elementHandle())!.ownerFrame())!;
  await frame.evaluate(axe.source);
  const { violations, passes } = await frame.evaluate<axe.AxeResults>('axe.run()');
  assert.ok(passes.some(({ id }) => id === 'color-contrast'));
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => [id, html, failureSummary]));
}

/** Checks the page and takes its picture in each theme. The light one stays. */
export async function inEachTheme(workbench: Workbench, picture: string) {
  const [{ page }, sheet] = [workbench, sheetIn(workbench)];
  for (const [name, theme] of Object.entries(THEMES)) {
    await workbench.palette('Preferences: Color Theme');
    await page.getByPlaceholder('Select Color Theme').fill(theme);
    await workbench.choice(theme).click();
    await sheet.locator(`body[data-vscode-theme-name="${theme}"]`).waitFor();
    // Until this choice has been saved and read back, it can overtake the next.
    await workbench.settled();
    await page.mouse.move(700, 10);
    await workbench.shoot(`${picture}-${name}`);
    assert.deepEqual(await accessibilityFaults(sheet), []);
  }
}
