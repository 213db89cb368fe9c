import * as vscode from 'vscode';
import { addressOf, OpenedRequest, SCHEME, StandingRequest, type Standing } from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import { forNotification, messageOf } from '../ui/plain-text';

const PAUSE_MS = 500;

/** What the user has decided about the case's candidates: here, on the command line, or by merging with git. */
export class Decisions implements vscode.Disposable {
  outcomes: Standing['outcomes'] = [];
  private subject?: string;
  private reading: Promise<void> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private branches?: { folder: string; watcher: vscode.Disposable };
  private readonly told = new Set<string>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly model: CaseModel,
    private readonly log: vscode.LogOutputChannel,
  ) {
    const opened = ({ uri }: vscode.TextDocument): void => {
      const id = uri.scheme === SCHEME ? addressOf(uri)?.id : undefined;
      if (id !== undefined) void this.markOpened(id);
    };
    this.listeners = vscode.Disposable.from(
      model.onDidShow(({ root, issue, base, ranking, lastApplied }) => {
        // Reading means reading the whole record, so it waits for something that could change the answer.
        const subject = JSON.stringify([root, issue, base, ranking?.candidates.map(({ hash }) => hash), lastApplied]);
        if (subject === this.subject) return;
        this.subject = subject;
        void this.refresh();
      }),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.soon()),
      vscode.workspace.onDidOpenTextDocument(opened),
      vscode.workspace.onDidSaveTextDocument(opened),
    );
  }

  /** Never fails: looking at a candidate matters more than the mark. */
  async markOpened(id: string): Promise<void> {
    if (this.model.folder) await this.model.ask(OpenedRequest, { id }).catch(() => undefined);
  }

  /** One at a time, so that an older answer cannot land last. */
  refresh(): Promise<void> {
    return (this.reading = this.reading
      .then(() => this.read())
      .catch((error: unknown) => this.log.warn(messageOf(error))));
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.branches?.watcher.dispose();
    this.listeners.dispose();
  }

  private soon(): void {
    clearTimeout(this.timer);
    if (this.model.hasCase) this.timer = setTimeout(() => void this.refresh(), PAUSE_MS);
  }

  private async read(): Promise<void> {
    if (!this.model.folder) return;
    const { isRecording, outcomes, merges, notice, gitDirectory } = await this.model.ask(StandingRequest, {});
    void vscode.commands.executeCommand('setContext', 'patchjury.isRecordingOff', !isRecording);
    this.watchBranches(gitDirectory);
    if (notice) void tellOfRecording(notice);
    for (const note of merges.filter((one) => !this.told.has(one))) {
      this.told.add(note);
      void vscode.window.showInformationMessage(forNotification(note));
    }
    const marked = outcomes.filter(({ outcome }) => outcome !== 'undecided' && outcome !== 'passed-over');
    if (JSON.stringify(marked) === JSON.stringify(this.outcomes)) return;
    this.outcomes = marked;
    this.changed.fire();
    // A rejection changes the order.
    await this.model.refresh();
  }

  /** A merge in the editor's own terminal brings no change of focus. It does write to HEAD's log. */
  private watchBranches(folder?: string): void {
    if (folder === this.branches?.folder) return;
    this.branches?.watcher.dispose();
    this.branches = undefined;
    if (folder === undefined) return;
    const logs = vscode.Uri.joinPath(vscode.Uri.file(folder), 'logs');
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(logs, 'HEAD'));
    watcher.onDidChange(() => this.soon());
    this.branches = { folder, watcher };
  }
}

async function tellOfRecording(notice: string): Promise<void> {
  const choice = await vscode.window.showInformationMessage(notice, 'View', 'Turn Off');
  if (choice)
    await vscode.commands.executeCommand(choice === 'View' ? 'patchjury.viewDecisions' : 'patchjury.stopRecording');
}
