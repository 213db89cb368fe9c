import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { RequestType, type ExecuteCommandParams } from 'vscode-languageclient';
import {
  CaseRequest,
  EditCaseRequest,
  ProbeRequest,
  RankRequest,
  ReopenCaseRequest,
  TrialRequest,
  type CaseEdit,
  type CaseView,
  type Commands,
  type FolderParams,
  type ProbeChoices,
  type RevisionRequest,
  type TrialOptions,
} from '../../server/protocol';
import { withProgress } from '../ui/progress';
import type { RequestControl, ServerConnection } from '../server-connection';

export const VIEW_ID = 'patchjury.case';
const CommandRequest = new RequestType<ExecuteCommandParams, unknown, void>('workspace/executeCommand');
const FOLDER_KEY = 'folder';

export type Command = (model: CaseModel, ...args: unknown[]) => unknown;

export interface ProbeRun {
  isSearch: boolean;
  /** All that the server has said of its progress. */
  messages: string[];
  cancel: () => void;
}

/** The case of the chosen workspace folder or of the example, as the server last described it. */
export class CaseModel {
  /** What a language model is doing for the case just now. */
  activity?: string;
  /** Present while probes run. */
  probing?: ProbeRun;
  readonly example: vscode.WorkspaceFolder;
  /** Undefined until the server has been asked. */
  current?: CaseView;
  private jobs = 0;
  /** Counts readings and changes of the case. `shownAt` is the count of the one on show. */
  private clock = 0;
  private shownAt = 0;
  private running?: vscode.CancellationTokenSource;
  private readonly changed = new vscode.EventEmitter<CaseView>();
  readonly onDidShow = this.changed.event;
  private readonly progressed = new vscode.EventEmitter<void>();
  /** Probes have started, said something or ended. */
  readonly onDidProbe = this.progressed.event;
  private readonly closed = new vscode.EventEmitter<void>();
  /** No folder is left to have a case. */
  readonly onDidClose = this.closed.event;

  constructor(
    private readonly server: ServerConnection,
    private readonly memory: vscode.Memento,
    storage: vscode.Uri,
  ) {
    this.example = { uri: vscode.Uri.file(join(storage.fsPath, 'example-links')), name: 'Example', index: -1 };
  }

  get folder(): vscode.WorkspaceFolder | undefined {
    if (this.isExample) return this.example;
    const folders = vscode.workspace.workspaceFolders ?? [];
    return folders.find(({ uri }) => uri.fsPath === this.memory.get(FOLDER_KEY)) ?? folders[0];
  }

  get isExample(): boolean {
    const { fsPath } = this.example.uri;
    return this.memory.get(FOLDER_KEY) === fsPath && existsSync(fsPath);
  }

  get isWorking(): boolean {
    return this.jobs > 0 || this.activity !== undefined;
  }

  /** Ranking again ends work under way, and a candidate that has changed loses what was run on it, and its judgement. */
  get canRankUnasked(): boolean {
    const ranking = this.current?.ranking;
    return !this.isWorking && !ranking?.trial && !ranking?.behaviour && !ranking?.judge?.ran;
  }

  /** Says which folder a view is of, where there are several. */
  get folderLabel(): string | undefined {
    return this.isExample || (vscode.workspace.workspaceFolders?.length ?? 0) > 1 ? this.folder?.name : undefined;
  }

  get hasCase(): boolean {
    return this.current !== undefined;
  }

  get folderPath(): string {
    if (!this.folder) throw new Error('Open a folder first.');
    return this.folder.uri.fsPath;
  }

  /** Without one, it goes to the window's first folder, if there is any. */
  async chooseFolder(folder?: vscode.WorkspaceFolder): Promise<void> {
    this.running?.cancel();
    await this.memory.update(FOLDER_KEY, folder?.uri.fsPath);
    if (this.folder) {
      await this.refresh();
      return;
    }
    this.current = undefined;
    this.setContexts();
    this.closed.fire();
  }

  async reopen(id: string): Promise<CaseView> {
    this.running?.cancel();
    return this.show(await this.ask(ReopenCaseRequest, { id }));
  }

  ask<P extends FolderParams, R>(
    type: RequestType<P, R, void>,
    params: Omit<P, 'folder'>,
    control?: RequestControl,
  ): Promise<R> {
    return this.server.request(type, { ...params, folder: this.folderPath } as P, control);
  }

  showActivity(activity: string | undefined): void {
    this.activity = activity;
    void vscode.commands.executeCommand('setContext', 'patchjury.isBusy', activity !== undefined);
    if (this.current) this.changed.fire(this.current);
  }

  async view(): Promise<CaseView> {
    return this.current ?? this.refresh();
  }

  async refresh(): Promise<CaseView> {
    const [folder, own] = [this.folderPath, ++this.clock];
    const view = await this.ask(CaseRequest, {});
    // Another folder may have been chosen in the meantime.
    if (folder !== this.folderPath) return this.refresh();
    // Answers come in any order, and one that was read before a later change must not hide it.
    return own < this.shownAt && this.current ? this.current : this.show(view, own);
  }

  /** Changes the case and ranks it again. */
  async edit(edit: CaseEdit & { issueFile?: string }): Promise<CaseView> {
    this.show(
      await this.work('Reading candidates', new vscode.CancellationTokenSource(), (control) =>
        this.ask(EditCaseRequest, edit, control),
      ),
    );
    return this.rank();
  }

  /** Runs the candidates' code if given a trial. */
  async rank(trial?: TrialOptions): Promise<CaseView> {
    const cancellation = this.takeOver();
    const view = await this.work(trial ? 'Running tests' : 'Ranking', cancellation, (control) =>
      trial ? this.ask(TrialRequest, { trial }, control) : this.ask(RankRequest, {}, control),
    );
    return cancellation.token.isCancellationRequested ? this.view() : this.show(view);
  }

  /** Runs the code of the candidates and the issue. */
  async probe(probe: ProbeChoices): Promise<CaseView> {
    const cancellation = this.takeOver();
    const isSearch = probe.expression === undefined;
    const run: ProbeRun = (this.probing = { isSearch, messages: [], cancel: () => cancellation.cancel() });
    this.progressed.fire();
    try {
      const view = await this.work('Running probes', cancellation, ({ token, onProgress }) => {
        const report = (message: string): void => {
          onProgress?.(message);
          run.messages.push(message);
          this.progressed.fire();
        };
        return this.ask(ProbeRequest, { probe }, { token, onProgress: report });
      });
      return cancellation.token.isCancellationRequested ? await this.view() : this.show(view);
    } finally {
      if (this.probing === run) this.probing = undefined;
      this.progressed.fire();
    }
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
    return this.work(title, cancellation, (control) =>
      this.server.request(CommandRequest, { command, arguments: [argument] }, control),
    );
  }

  private work<T>(
    title: string,
    cancellation: vscode.CancellationTokenSource,
    job: (control: RequestControl) => Promise<T>,
  ): Promise<T> {
    this.jobs++;
    return withProgress({ title, viewId: VIEW_ID }, cancellation, job).finally(() => this.jobs--);
  }

  /** A new ranking cancels one that is still running, and its trial with it. */
  private takeOver(): vscode.CancellationTokenSource {
    this.running?.cancel();
    return (this.running = new vscode.CancellationTokenSource());
  }

  private show(view: CaseView, at = ++this.clock): CaseView {
    this.shownAt = at;
    this.current = view;
    this.setContexts();
    this.changed.fire(view);
    // If this fails the ranking still stands, and the next one tries again.
    if (view.ranking?.awaitsTypes && !this.isWorking) void this.checkTypes().catch(() => undefined);
    return view;
  }

  private async checkTypes(): Promise<void> {
    const cancellation = this.takeOver();
    const view = await this.work('Checking types', cancellation, (control) =>
      this.ask(RankRequest, { types: true }, control),
    );
    if (!cancellation.token.isCancellationRequested) this.show(view);
  }

  private setContexts(): void {
    const contexts = {
      canUndo: this.current?.lastApplied !== undefined,
      hasCandidates: !!this.current?.candidateIds.length,
      hasQuestion: !!this.current?.ranking?.questions?.length,
      isExample: this.isExample,
    };
    for (const [name, value] of Object.entries(contexts))
      void vscode.commands.executeCommand('setContext', `patchjury.${name}`, value);
  }
}
