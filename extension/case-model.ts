import * as vscode from 'vscode';
import type { RequestType } from 'vscode-languageclient';
import {
  CaseRequest,
  EditCaseRequest,
  RankRequest,
  type CaseEdit,
  type CaseView,
  type FolderParams,
} from '../server/protocol';
import { forNotification } from './plain-text';
import type { RequestControl, ServerConnection } from './server-connection';

export const VIEW_ID = 'patchjury.case';
const FOLDER_KEY = 'folder';
// Most rankings are done sooner, and need no more than the view's own progress bar.
const NOTIFY_AFTER_MS = 1000;

/** The case of the chosen workspace folder, as the server last described it. */
export class CaseModel {
  private current?: CaseView;
  private running?: vscode.CancellationTokenSource;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: ServerConnection,
    private readonly memory: vscode.Memento,
  ) {}

  get folder(): vscode.WorkspaceFolder | undefined {
    const folders = vscode.workspace.workspaceFolders ?? [];
    return folders.find(({ uri }) => uri.fsPath === this.memory.get(FOLDER_KEY)) ?? folders[0];
  }

  async chooseFolder(folder: vscode.WorkspaceFolder): Promise<void> {
    this.running?.cancel();
    await this.memory.update(FOLDER_KEY, folder.uri.fsPath);
    await this.refresh();
  }

  ask<P extends FolderParams, R>(
    type: RequestType<P, R, void>,
    params: Omit<P, 'folder'>,
    control?: RequestControl,
  ): Promise<R> {
    if (!this.folder) throw new Error('Open a folder first.');
    return this.server.request(type, { ...params, folder: this.folder.uri.fsPath } as P, control);
  }

  async view(): Promise<CaseView> {
    return this.current ?? this.refresh();
  }

  async refresh(): Promise<CaseView> {
    return this.show(await this.ask(CaseRequest, {}));
  }

  /** Changes the case and ranks it again. */
  async edit(edit: CaseEdit & { issueFile?: string }): Promise<CaseView> {
    this.show(
      await withProgress('Reading candidates', new vscode.CancellationTokenSource(), (control) =>
        this.ask(EditCaseRequest, edit, control),
      ),
    );
    return this.rank();
  }

  /** A new ranking cancels one that is still running. */
  async rank(): Promise<CaseView> {
    this.running?.cancel();
    const cancellation = (this.running = new vscode.CancellationTokenSource());
    const view = await withProgress('Ranking', cancellation, (control) => this.ask(RankRequest, {}, control));
    return cancellation.token.isCancellationRequested ? this.view() : this.show(view);
  }

  private show(view: CaseView): CaseView {
    this.current = view;
    void vscode.commands.executeCommand('setContext', 'patchjury.canUndo', view.lastApplied !== undefined);
    void vscode.commands.executeCommand('setContext', 'patchjury.hasCandidates', view.candidateIds.length > 0);
    this.changed.fire();
    return view;
  }
}

async function withProgress<T>(
  title: string,
  cancellation: vscode.CancellationTokenSource,
  work: (control: RequestControl) => Promise<T>,
): Promise<T> {
  let notification: vscode.Progress<{ message: string }> | undefined;
  const result = work({
    token: cancellation.token,
    onProgress: (message) => notification?.report({ message: forNotification(message) }),
  });
  const settled = Promise.allSettled([result]);
  void vscode.window.withProgress({ location: { viewId: VIEW_ID } }, () => settled);
  const timer = setTimeout(() => {
    void vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (progress, token) => {
        notification = progress;
        token.onCancellationRequested(() => {
          cancellation.cancel();
        });
        return settled;
      },
    );
  }, NOTIFY_AFTER_MS);
  try {
    return await result;
  } finally {
    clearTimeout(timer);
  }
}
