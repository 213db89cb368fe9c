import * as vscode from 'vscode';
import type { CaseModel } from './case-model';

export const ISSUE_SCHEME = 'patchjury-issue';

/** The folder is part of the address, so that a tab left open never writes into another folder's case. */
export async function openIssue({ folderPath }: CaseModel): Promise<undefined> {
  await vscode.window.showTextDocument(vscode.Uri.from({ scheme: ISSUE_SCHEME, path: '/Issue.md', query: folderPath }));
  return undefined;
}

/** The case's issue as a document. Saving it changes the issue, and no file. */
export class IssueFile implements vscode.FileSystemProvider {
  private last = { text: '', mtime: 0 };
  private uri?: vscode.Uri;
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;

  constructor(private readonly model: CaseModel) {
    model.onDidShow(({ issue }) => {
      if (this.uri && issue !== this.last.text)
        this.changed.fire([{ uri: this.uri, type: vscode.FileChangeType.Changed }]);
    });
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { length: size } = await this.readFile(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime: this.last.mtime, size };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    if (uri.query !== this.model.folderPath) throw vscode.FileSystemError.FileNotFound(uri);
    const { issue: text } = await this.model.view();
    if (text !== this.last.text) this.last = { text, mtime: Date.now() };
    this.uri = uri;
    return Buffer.from(text);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    if (uri.query !== this.model.folderPath) refuse();
    await this.model.edit({ issue: Buffer.from(content).toString(), isReworded: true });
  }

  watch = (): vscode.Disposable => vscode.Disposable.from();
  readDirectory = (): [] => [];
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions('Only the issue of the folder that Patchjury shows can be edited.');
}
