import {
  DidChangeWatchedFilesNotification,
  MessageType,
  ShowMessageNotification,
  type ClientCapabilities,
  type Connection,
  type Disposable,
  type TextDocuments,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { InputError, messageOf, type Control, type Jury } from '../../core';
import type { Board, Sheet } from './board';
import { changeSheets } from './own-changes';

export interface ReviewHost {
  connection: Connection;
  documents: TextDocuments<TextDocument>;
  client: ClientCapabilities;
  board: Board;
  folders: () => string[];
  jury: Jury;
}

const PAUSE_MS = 400;
// Of git's own files only those that record a commit or a checkout matter. Our store is in there too.
const IRRELEVANT = /\/node_modules\/|\/\.git(\/(?!(logs\/)?HEAD$)|$)/;

/** Keeps findings on the user's own changes current. While it is off, it watches nothing and runs nothing. */
export class LiveReview {
  private isOn = false;
  private timer?: NodeJS.Timeout;
  private running?: AbortController;
  private isOutdated = false;
  private watcher?: Promise<Disposable | undefined>;
  private lastFailure?: string;
  private readonly edited = new Set<string>();
  private readonly opened = new WeakSet<TextDocument>();

  constructor(private readonly host: ReviewHost) {
    const { connection, documents } = host;
    documents.onDidChangeContent(({ document }) => {
      if (!document.uri.startsWith('file:')) return;
      // The first event of a document is its opening.
      if (this.opened.has(document)) {
        this.edited.add(document.uri);
        this.cancel();
      }
      this.opened.add(document);
      this.soon();
    });
    for (const event of [documents.onDidSave, documents.onDidClose]) {
      event(({ document }) => {
        this.edited.delete(document.uri);
        if (document.uri.startsWith('file:')) this.soon();
      });
    }
    connection.onDidChangeWatchedFiles(({ changes }) => {
      if (changes.some(({ uri }) => !IRRELEVANT.test(uri))) this.soon();
    });
  }

  /** Resolves to the number of findings, unless an edit overtook the first review. */
  async turn(on = !this.isOn, control: Control = {}): Promise<number | undefined> {
    if (!on) {
      this.stop();
      return undefined;
    }
    const stop = (): void => this.stop();
    control.signal?.addEventListener('abort', stop);
    try {
      const folders = await Promise.all(this.host.folders().map((one) => this.host.jury.at(one).describe()));
      if (!folders.some(({ canApply }) => canApply))
        throw new InputError('There are no changes to review, as no workspace folder is in a git repository.');
      control.signal?.throwIfAborted();
      this.start();
      const count = await this.review(control);
      control.signal?.throwIfAborted();
      return count;
    } catch (error) {
      this.stop();
      throw error;
    } finally {
      control.signal?.removeEventListener('abort', stop);
    }
  }

  start(): void {
    this.isOn = true;
    const { client, connection } = this.host;
    if (client.workspace?.didChangeWatchedFiles?.dynamicRegistration) {
      this.watcher ??= connection.client
        .register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] })
        .catch(() => undefined);
    }
    this.soon();
  }

  /** Reviews after a pause. A review under way is left to finish, or a build that keeps writing would starve it. */
  soon(): void {
    if (!this.isOn) return;
    if (this.running) this.isOutdated = true;
    else this.timer ??= setTimeout(() => void this.now(), PAUSE_MS);
  }

  /** Reviews at once, if it is on. */
  async now(): Promise<void> {
    if (!this.isOn) return;
    try {
      await this.review();
      this.lastFailure = undefined;
    } catch (error) {
      // Otherwise the lack of findings would look like a clean review.
      const message = `Patchjury could not review your changes: ${messageOf(error)}`.replaceAll('](', '] (');
      if (message !== this.lastFailure)
        void this.host.connection.sendNotification(ShowMessageNotification.type, {
          type: MessageType.Warning,
          message,
        });
      this.lastFailure = message;
    }
  }

  /** For a server that is shutting down, and may send nothing more. */
  halt(): void {
    this.isOn = false;
    this.cancel();
  }

  private stop(): void {
    this.halt();
    void this.watcher?.then((watcher) => watcher?.dispose());
    this.watcher = undefined;
    this.host.board.show('changes', new Map());
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.running?.abort();
    this.timer = this.running = undefined;
    this.isOutdated = false;
  }

  private async review({ onProgress }: Control = {}): Promise<number | undefined> {
    this.cancel();
    const own = (this.running = new AbortController());
    try {
      const sheets = await this.sheets({ signal: own.signal, onProgress });
      own.signal.throwIfAborted();
      this.host.board.show('changes', sheets);
      return [...sheets.values()].reduce((count, { findings }) => count + findings.length, 0);
    } catch (error) {
      if (own.signal.aborted) return undefined;
      this.host.board.show('changes', new Map());
      throw error;
    } finally {
      if (this.running === own) {
        this.running = undefined;
        if (this.isOutdated) this.soon();
      }
    }
  }

  private async sheets(control: Control): Promise<Map<string, Sheet>> {
    const open = this.host.documents.all().map((document) => {
      const { uri, version } = document;
      return { uri, version, text: document.getText(), isEdited: this.edited.has(uri) };
    });
    const sheets = new Map<string, Sheet>();
    const reviewed = new Set<string>();
    for (const folder of this.host.folders()) {
      const jury = this.host.jury.at(folder);
      const { root, canApply } = await jury.describe();
      if (!canApply || reviewed.has(root)) continue;
      reviewed.add(root);
      for (const [uri, sheet] of await changeSheets(folder, jury, open, control)) sheets.set(uri, sheet);
    }
    return sheets;
  }
}
