import * as vscode from 'vscode';
import type { CaseModel } from '../case/case-model';
import { trialHtml } from './trial-html';

/** Shows the trial of the current ranking, and follows the case, so that it never shows results that no longer hold. */
export class TrialPage {
  private panel?: vscode.WebviewPanel;

  constructor(private readonly model: CaseModel) {}

  async show(): Promise<void> {
    const html = trialHtml(await this.model.view());
    const panel = (this.panel ??= this.create());
    panel.webview.html = html;
    panel.reveal(undefined, true);
  }

  private create(): vscode.WebviewPanel {
    // Tests end at any moment, and must not take the keyboard away.
    const place = { viewColumn: vscode.ViewColumn.Active, preserveFocus: true };
    const panel = vscode.window.createWebviewPanel('patchjury.trial', 'Test Results', place, {
      enableFindWidget: true,
      localResourceRoots: [],
    });
    const listener = this.model.onDidShow((view) => (panel.webview.html = trialHtml(view)));
    panel.onDidDispose(() => {
      listener.dispose();
      this.panel = undefined;
    });
    return panel;
  }
}
