import type { ClientCapabilities, Connection, InitializeParams, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { OpenCase, Patchjury, removeAbandoned, type CaseView, type Workspace } from '../../core';
import type { InitializationOptions } from '../protocol';
import { Board } from './board';
import { caseSheets } from './case-sheets';
import { editorModels } from './editor-models';
import { serveFeatures } from './features';
import { LiveReview } from './live-review';

/** What the server holds for its client. All that must last is in the store, so a restarted server carries on. */
export class Session {
  readonly patchjury: Patchjury;
  readonly client: ClientCapabilities;
  readonly board: Board;
  readonly review: LiveReview;
  readonly options: InitializationOptions;
  private readonly folderUris: Set<string>;
  private readonly recovered = new Set<string>();
  /** The folder whose case the client last asked for. A client that never asks cannot open candidates. */
  private shownFolder?: string;
  private showing: Promise<unknown> = Promise.resolve();

  constructor(
    readonly connection: Connection,
    readonly documents: TextDocuments<TextDocument>,
    params: InitializeParams,
  ) {
    this.options = (params.initializationOptions ?? {}) as InitializationOptions;
    this.client = params.capabilities;
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- some editors send nothing else
    const { workspaceFolders, rootUri } = params;
    this.folderUris = new Set(workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []));
    this.patchjury = new Patchjury(this.options);
    this.patchjury.models.registerEditor(editorModels(connection));
    this.board = new Board(connection, documents, this.client);
    this.review = new LiveReview(this);
    serveFeatures(connection, documents, this.board, this.client);
  }

  /** Called once the client is ready for requests. */
  begin(): void {
    void removeAbandoned();
    if (this.client.workspace?.workspaceFolders) {
      this.connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        for (const { uri } of removed) this.folderUris.delete(uri);
        for (const { uri } of added) this.folderUris.add(uri);
        this.review.soon();
      });
    }
    if (this.options.reviewChanges !== false) this.review.start();
  }

  folders(): string[] {
    return [...this.folderUris]
      .map((uri) => URI.parse(uri))
      .flatMap((uri) => (uri.scheme === 'file' ? uri.fsPath : []));
  }

  async openWorkspace(folder: string): Promise<Workspace> {
    const workspace = await this.patchjury.openWorkspace(folder, { fallbackStorage: this.options.storage });
    if (workspace.canApply && !this.recovered.has(workspace.folder)) {
      this.recovered.add(workspace.folder);
      for (const note of await workspace.recover()) this.connection.console.warn(note);
    }
    return workspace;
  }

  /** Describes a case, and puts its findings on the board. One at a time, so that an older state cannot land last. */
  showCase(folder: string, openCase: OpenCase): Promise<CaseView> {
    this.shownFolder = folder;
    const shown = this.showing.then(async () => {
      const view = await openCase.view();
      this.board.show('case', await caseSheets(folder, view, openCase));
      return view;
    });
    this.showing = shown.catch(() => undefined);
    return shown;
  }

  async changeCase(folder: string, change: (openCase: OpenCase) => Promise<void>): Promise<void> {
    const openCase = new OpenCase(await this.openWorkspace(folder));
    await change(openCase);
    if (folder === this.shownFolder) await this.showCase(folder, openCase);
  }
}
