import * as vscode from 'vscode';
import { ContentRequest, type CandidateContent } from '../server/protocol';
import type { CaseModel } from './case-model';

export const SCHEME = 'patchjury';

interface Address {
  id: string;
  side: 'before' | 'after' | 'patch';
  /** The candidate's hash, so that a changed candidate opens as a new document. */
  version?: string;
}

function uriOf(path: string, address: Address): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify(address) });
}

/** Shows candidates in VS Code's own diff editors. Their files exist only as documents, never on disk. */
export class CandidateDiffs implements vscode.TextDocumentContentProvider {
  private latest?: { key: string; content: Promise<CandidateContent> };

  constructor(private readonly model: CaseModel) {}

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const { id, side, version } = JSON.parse(uri.query) as Address;
    if (version !== (await this.versionOf(id))) return `${id} has changed or left the case since this was opened.\n`;
    const { patch, files } = await this.contentOf(id, version);
    if (side === 'patch') return patch;
    return files?.find((file) => `/${side === 'before' ? file.oldPath : file.path}` === uri.path)?.[side] ?? '';
  }

  /** Opens all of a candidate's files in the multi-file diff, or one of them alone. */
  async open(id: string, onlyPath?: string): Promise<void> {
    const version = await this.versionOf(id);
    this.latest = undefined;
    const { files } = await this.contentOf(id, version);
    if (!files) {
      await vscode.window.showTextDocument(
        uriOf(`${id.replace(/^.*[\\/]|\.(patch|diff)$/g, '')}.diff`, { id, side: 'patch', version }),
      );
      return;
    }
    const sides = (file: (typeof files)[number]): [vscode.Uri, vscode.Uri] => [
      uriOf(file.oldPath, { id, side: 'before', version }),
      uriOf(file.path, { id, side: 'after', version }),
    ];
    const only = files.find(({ path }) => path === onlyPath);
    if (only) {
      await vscode.commands.executeCommand('vscode.diff', ...sides(only), `${only.path} (${id})`);
      return;
    }
    const resources = files.map((file) => {
      const [before, after] = sides(file);
      return [after, file.before === undefined ? undefined : before, file.after === undefined ? undefined : after];
    });
    await vscode.commands.executeCommand('vscode.changes', id, resources);
  }

  private async versionOf(id: string): Promise<string | undefined> {
    return (await this.model.view()).ranking?.candidates.find((candidate) => candidate.id === id)?.hash;
  }

  /** A diff asks for each of its documents separately. */
  private contentOf(id: string, version: string | undefined): Promise<CandidateContent> {
    const key = JSON.stringify([id, version]);
    if (this.latest?.key !== key) this.latest = { key, content: this.model.ask(ContentRequest, { id }) };
    return this.latest.content;
  }
}
