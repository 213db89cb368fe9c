import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import type { Folder } from '../support/folder';

const SILENCE_MS = 700;

/** VS Code's interface in a browser page. */
export class Workbench {
  private lastHeard = 0;

  constructor(
    readonly page: Page,
    private readonly address: URL,
    private readonly screenshots: Folder,
    readonly profile: Folder,
  ) {
    page.on('websocket', (socket) => socket.on('framereceived', () => (this.lastHeard = Date.now())));
  }

  /** For work that leaves no sign on the screen: waits until the server has been silent for a while. */
  async settled() {
    const latest = Date.now() + 10 * SILENCE_MS;
    do await sleep(SILENCE_MS);
    while (Date.now() - this.lastHeard < SILENCE_MS && Date.now() < latest);
  }

  row = (text: string | RegExp) => this.page.locator('.sidebar .monaco-list-row').filter({ hasText: text }).first();
  header = (view: string) => this.page.locator('.sidebar .pane-header').filter({ hasText: view });
  choice = (text: string) => this.page.locator('.quick-input-list .monaco-list-row').filter({ hasText: text }).first();
  button = (name: string | RegExp) => this.page.getByRole('button', { name }).first();
  link = (text: string) => this.page.locator('.sidebar .welcome-view-content a', { hasText: text }).first();
  shoot = (name: string) =>
    this.page.screenshot({ path: this.screenshots.path(`${name}.png`), animations: 'disabled' });

  /** For a log, where a screenshot cannot be seen. */
  texts = () =>
    this.page
      .locator(
        '.sidebar .monaco-list-row, .tab.active, .notification-toast, .quick-input-widget:visible, .monaco-dialog-box',
      )
      .allTextContents();

  palette = (text: string) => this.pick('F1', text);

  /** An editor that is still being restored takes the focus, which closes the picker. It is then opened again. */
  private async pick(key: string, text: string) {
    const input = this.page.locator('.quick-input-box input');
    for (let triesLeft = 10; ; triesLeft--) {
      try {
        if (await input.isVisible()) await this.page.keyboard.press('Escape');
        await this.page.keyboard.press(key);
        await input.fill(key === 'F1' ? `>${text}` : text, { timeout: 3000 });
        await this.choice(text).click({ timeout: 6000 });
        return;
      } catch (error) {
        if (triesLeft === 0) throw error;
      }
    }
  }

  /** A command on a row loses its target if the list is drawn again meanwhile. */
  private async rowAtRest(target: Locator) {
    await target.waitFor();
    await this.settled();
  }

  /** A row shows its buttons only under the pointer, and can move away from it when the list changes. */
  act = async (target: Locator, name: string | RegExp) => {
    await this.rowAtRest(target);
    for (let triesLeft = 10; ; triesLeft--) {
      try {
        await target.hover();
        await target.getByRole('button', { name }).click({ timeout: 3000 });
        return;
      } catch (error) {
        if (triesLeft === 0) throw error;
      }
    }
  };

  fromMenu = async (target: Locator, name: string) => {
    await this.rowAtRest(target);
    await target.click({ button: 'right' });
    await this.page.getByRole('menuitem', { name }).click({ delay: 200 });
  };

  answer = async (prompt: string, text: string) => {
    await this.page.getByText(prompt).waitFor();
    const input = this.page.locator('.quick-input-box input');
    await input.fill(text);
    await input.press('Enter');
  };

  /** Adds to the user's settings, for the next window that opens. */
  configure(settings: object) {
    const earlier = JSON.parse(this.profile.read('settings.json'));
    this.profile.write({ 'settings.json': JSON.stringify({ ...earlier, ...settings }) });
  }

  /** A list draws only the rows in sight, so a view that is not being tested should give up its room. */
  async expand(view: string, isExpanded: boolean) {
    const header = this.header(view);
    if ((await header.getAttribute('aria-expanded')) !== String(isExpanded)) await header.locator('.title').click();
    await header.and(this.page.locator(`[aria-expanded="${isExpanded}"]`)).waitFor();
  }

  /** Opens a folder or a `.code-workspace`, and waits until the extension's views are offered. */
  async visit(place: Folder | string, extension?: Folder) {
    const { page } = this;
    const query = new URLSearchParams(typeof place === 'string' ? { workspace: place } : { folder: place.root });
    const hosted = extension && `vscode-remote://${this.address.host}${extension.root}`;
    if (hosted) query.set('payload', JSON.stringify([['extensionDevelopmentPath', hosted]]));
    await page.goto(`${this.address.href}?${query}`);
    await page.locator('.activitybar [aria-label^="Patchjury"]').first().waitFor();
  }

  async visitEmptyWindow() {
    await this.page.goto(`${this.address.href}?ew=true`);
    await this.page.locator('.activitybar [aria-label^="Patchjury"]').first().waitFor();
  }

  /** For one that has no case yet. */
  async open(place: Folder | string, extension?: Folder) {
    const { page } = this;
    await this.visit(place, extension);
    await page.locator('.activitybar [aria-label^="Patchjury"]').first().click();
    await this.link('set the issue').waitFor();
  }

  /** From the empty view. */
  async typeIssue(text: string) {
    await this.link('set the issue').click();
    await this.choice('Type it').click();
    await this.answer('What should the patches fix?', text);
  }

  async unfold(row: Locator) {
    if ((await row.getAttribute('aria-expanded')) !== 'true') await row.locator('.monaco-tl-twistie').click();
  }

  async openFile(name: string) {
    await this.pick('Control+P', name);
    await this.editing(name);
  }

  /** A tab is drawn before its file is read, and keys that come between the two are lost. */
  editing = (name: string, scheme = 'vscode-remote') =>
    this.page
      .locator(`.editor-instance .monaco-editor.focused[data-uri^="${scheme}:"][data-uri*="/${name}"] .view-line`)
      .first()
      .waitFor();

  /** The tab is marked and unmarked a moment after the keys, so both are waited for. */
  async save() {
    await this.page.locator('.tab.active.dirty').waitFor();
    await this.page.keyboard.press('Control+S');
    await this.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
  }
}
