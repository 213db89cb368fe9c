import type { ClientCapabilities, Connection, InitializeParams, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { Jury, type CaseView } from '../../core';
import type { InitializationOptions } from '../protocol';
import { Board } from './board';
import { caseSheets } from './case-sheets';
import { editorModels } from './editor-models';
import { serveFeatures } from './features';
import { LiveReview } from './live-review';

/** What the server holds for its client. All that must last is in the store, so a restarted server carries on. */
export class Session {
  /** For what needs no folder. `at` gives one for each request, as a folder may become a repository meanwhile. */
  readonly jury: Jury;
  readonly client: ClientCapabilities;
  readonly board: Board;
  readonly review: LiveReview;
  readonly options: InitializationOptions;
  private readonly folderUris: Set<string>;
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
    this.jury = Jury.open('.', {
      ...{ device: this.options.device, verifier: this.options.verifier, fallbackStorage: this.options.storage },
      editorModels: editorModels(connection),
      onRecovered: (note) => connection.console.warn(note),
    });
    this.board = new Board(connection, documents, this.client);
    this.review = new LiveReview(this);
    serveFeatures(connection, documents, this.board, this.client);
  }

  /** Called once the client is ready for requests. */
  begin(): void {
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

  /** Describes a case, and puts its findings on the board. One at a time, so that an older state cannot land last. */
  showCase(folder: string, jury: Jury): Promise<CaseView> {
    this.shownFolder = folder;
    const shown = this.showing.then(async () => {
      const view = await jury.viewCase();
      this.board.show('case', await caseSheets(folder, view, jury));
      return view;
    });
    this.showing = shown.catch(() => undefined);
    return shown;
  }

  async changeCase(folder: string, change: (jury: Jury) => Promise<void>): Promise<void> {
    const jury = this.jury.at(folder);
    await change(jury);
    if (folder === this.shownFolder) await this.showCase(folder, jury);
  }
}
