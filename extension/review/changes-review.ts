import * as vscode from 'vscode';
import type { CaseModel } from '../case/case-model';
import { countOf } from '../ui/plain-text';
import type { ServerConnection } from '../server-connection';

const IS_ON = 'reviewsChanges';

/** The switch for "Review My Changes". The server does the reviewing. */
export class ChangesReview implements vscode.Disposable {
  private readonly status = vscode.window.createStatusBarItem('patchjury.review', vscode.StatusBarAlignment.Left);

  constructor(
    private readonly model: CaseModel,
    private readonly server: ServerConnection,
    private readonly memory: vscode.Memento,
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
    const count = await this.model.execute('patchjury.server.reviewChanges', { on: true }, 'Reviewing your changes');
    this.mark(true);
    if (count === 0) void vscode.window.showInformationMessage('No findings in your changes so far.');
    else if (typeof count === 'number') {
      vscode.window.setStatusBarMessage(`${countOf(count, 'finding')} in your changes`, 5000);
      await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
    }
    return count;
  }

  /** After a reload, an empty Problems panel would pass for a clean review. */
  async resume(): Promise<void> {
    if (!this.memory.get(IS_ON) || !vscode.workspace.workspaceFolders?.length) return;
    await this.model.execute('patchjury.server.reviewChanges', { on: true }, 'Reviewing your changes');
    this.mark(true);
  }

  async stop(): Promise<void> {
    if (!this.server.reviewsChanges) return;
    this.mark(false);
    await this.model.execute('patchjury.server.reviewChanges', { on: false }, 'Stopping');
  }

  mark(isOn: boolean): void {
    this.server.reviewsChanges = isOn;
    void this.memory.update(IS_ON, isOn);
    void vscode.commands.executeCommand('setContext', 'patchjury.isReviewing', isOn);
    if (isOn) this.status.show();
    else this.status.hide();
  }

  dispose(): void {
    this.status.dispose();
  }
}
