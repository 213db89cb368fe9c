import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { CaseModel } from '../case/case-model';
import { countOf } from '../ui/plain-text';
import { isCancellation } from '../ui/progress';
import type { ServerConnection } from '../server-connection';

const MARKER = 'reviews-changes';

/** The switch for "Review My Changes". The server does the reviewing. */
export class ChangesReview implements vscode.Disposable {
  private readonly status = vscode.window.createStatusBarItem('patchjury.review', vscode.StatusBarAlignment.Left);

  constructor(
    private readonly model: CaseModel,
    private readonly server: ServerConnection,
    private readonly storage: vscode.Uri | undefined,
  ) {
    Object.assign(this.status, {
      name: 'Patchjury Review',
      text: '$(law) Reviewing changes',
      tooltip: 'Patchjury keeps the findings on your changes current. Click to stop.',
      command: 'patchjury.stopReviewing',
    });
  }

  /** Resolves to the number of findings. */
  async start(): Promise<unknown> {
    const count = await this.turnOn();
    if (count === 0) void vscode.window.showInformationMessage('No findings in your changes so far.');
    else if (typeof count === 'number') {
      vscode.window.setStatusBarMessage(`${countOf(count, 'finding')} in your changes`, 5000);
      await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
    }
    return count;
  }

  /** After a reload, an empty Problems panel would pass for a clean review. */
  async resume(): Promise<void> {
    if (this.storage && existsSync(join(this.storage.fsPath, MARKER))) await this.turnOn();
  }

  async stop(): Promise<void> {
    if (!this.server.reviewsChanges) return;
    this.mark(false);
    await this.model.execute('patchjury.server.reviewChanges', { on: false }, 'Stopping');
  }

  mark(isOn: boolean): void {
    this.server.reviewsChanges = isOn;
    this.remember(isOn);
    void vscode.commands.executeCommand('setContext', 'patchjury.isReviewing', isOn);
    if (isOn) this.status.show();
    else this.status.hide();
  }

  dispose(): void {
    this.status.dispose();
  }

  private async turnOn(): Promise<unknown> {
    this.remember(true);
    try {
      const count = await this.model.execute('patchjury.server.reviewChanges', { on: true }, 'Reviewing your changes');
      this.mark(true);
      return count;
    } catch (error) {
      // A window that is closing cancels it, and must find it on when it opens again.
      if (!isCancellation(error)) this.remember(this.server.reviewsChanges);
      throw error;
    }
  }

  /** In a file, as VS Code saves an extension's own state some seconds later, and a reload can come first. */
  private remember(isOn: boolean): void {
    if (!this.storage) return;
    const { fsPath } = this.storage;
    mkdirSync(fsPath, { recursive: true });
    if (isOn) writeFileSync(join(fsPath, MARKER), '');
    else rmSync(join(fsPath, MARKER), { force: true });
  }
}
