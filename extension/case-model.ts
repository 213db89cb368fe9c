import * as vscode from 'vscode';
import { RequestType, type ExecuteCommandParams } from 'vscode-languageclient';
import {
  CaseRequest,
  EditCaseRequest,
  RankRequest,
  TrialRequest,
  type CaseEdit,
  type CaseView,
  type Commands,
  type FolderParams,
  type RevisionRequest,
  type TrialOptions,
} from '../server/protocol';
import { forNotification } from './plain-text';
import type { RequestControl, ServerConnection } from './server-connection';

export const VIEW_ID = 'patchjury.case';
const CommandRequest = new RequestType<ExecuteCommandParams, unknown, void>('workspace/executeCommand');
const FOLDER_KEY = 'folder';
// Most rankings are done sooner, and need no more than the view's own progress bar.
const NOTIFY_AFTER_MS = 1000;

/** The case of the chosen workspace folder, as the server last described it. */
export class CaseModel {
  private current?: CaseView;
  private running?: vscode.CancellationTokenSource;
  private readonly changed = new vscode.EventEmitter<CaseView>();
  readonly onDidShow = this.changed.event;

  constructor(
    private readonly server: ServerConnection,
    private readonly memory: vscode.Memento,
  ) {}

  get folder(): vscode.WorkspaceFolder | undefined {
    const folders = vscode.workspace.workspaceFolders ?? [];
    return folders.find(({ uri }) => uri.fsPath === this.memory.get(FOLDER_KEY)) ?? folders[0];
  }

  get folderPath(): string {
    if (!this.folder) throw new Error('Open a folder first.');
    return this.folder.uri.fsPath;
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
    return this.server.request(type, { ...params, folder: this.folderPath } as P, control);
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

  /** Runs the candidates' code if given a trial. */
  async rank(trial?: TrialOptions): Promise<CaseView> {
    const cancellation = this.takeOver();
    const view = await withProgress(trial ? 'Running tests' : 'Ranking', cancellation, (control) =>
      trial ? this.ask(TrialRequest, { trial }, control) : this.ask(RankRequest, {}, control),
    );
    return cancellation.token.isCancellationRequested ? this.view() : this.show(view);
  }

  revise(request: RevisionRequest): Promise<CaseView> {
    return this.change('patchjury.server.revise', { ...request, folder: this.folderPath });
  }

  /** Runs a command of the server, and shows the case that it leaves. */
  async change<Name extends keyof Commands>(name: Name, argument: Commands[Name]): Promise<CaseView> {
    const changesCandidate = name === 'patchjury.server.revise' || name === 'patchjury.server.revert';
    await this.execute(name, argument, 'Ranking', changesCandidate ? this.takeOver() : undefined);
    return this.refresh();
  }

  execute<Name extends keyof Commands>(
    command: Name,
    argument: Commands[Name],
    title: string,
    cancellation = new vscode.CancellationTokenSource(),
  ): Promise<unknown> {
    return withProgress(title, cancellation, (control) =>
      this.server.request(CommandRequest, { command, arguments: [argument] }, control),
    );
  }

  /** A new ranking cancels one that is still running, and its trial with it. */
  private takeOver(): vscode.CancellationTokenSource {
    this.running?.cancel();
    return (this.running = new vscode.CancellationTokenSource());
  }

  private show(view: CaseView): CaseView {
    this.current = view;
    void vscode.commands.executeCommand('setContext', 'patchjury.canUndo', view.lastApplied !== undefined);
    void vscode.commands.executeCommand('setContext', 'patchjury.hasCandidates', view.candidateIds.length > 0);
    this.changed.fire(view);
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
