import * as vscode from 'vscode';
import type { CaseView } from '../../server/protocol';
import type { CaseModel } from './case-model';
import { setIssueFromGitHub } from './github-commands';
import { namesIssue } from './github-issue';
import { openIssue } from './issue-file';

const PROSE = ['markdown', 'plaintext', 'restructuredtext', 'log'];

export async function setIssue(model: CaseModel, text?: unknown): Promise<CaseView | undefined> {
  if (typeof text === 'string') return model.edit({ issue: text });
  const hasSelection = vscode.window.activeTextEditor?.selection.isEmpty === false;
  const hasIssue = (await model.view()).issue !== '';
  const ways = [
    ...(hasIssue ? [{ label: '$(book) Read or edit the present issue', run: () => openIssue(model) }] : []),
    { label: '$(edit) Type it', run: () => typeIssue(model) },
    ...(hasSelection ? [{ label: '$(selection) Use the selection', run: () => setIssueFromSelection(model) }] : []),
    { label: '$(file) Read a file', run: () => setIssueFromFile(model) },
    { label: '$(clippy) Use the clipboard', run: async () => take(model, await vscode.env.clipboard.readText()) },
    { label: '$(github) Read it from GitHub', run: () => setIssueFromGitHub(model) },
  ];
  return (await vscode.window.showQuickPick(ways, { title: 'Set the issue' }))?.run();
}

async function typeIssue(model: CaseModel): Promise<CaseView | undefined> {
  const current = (await model.view()).issue;
  const issue = await vscode.window.showInputBox({
    title: 'Set the issue',
    prompt: 'What should the patches fix? For several lines, use a selection, a file or the clipboard.',
    // The box holds one line, and would flatten a longer issue.
    value: current.includes('\n') ? '' : current,
    ignoreFocusOut: true,
  });
  return issue?.trim() ? take(model, issue) : undefined;
}

function take(model: CaseModel, issue: string): Promise<CaseView | undefined> {
  if (issue.trim() === '') throw new Error('The clipboard holds no text.');
  return namesIssue(issue) ? setIssueFromGitHub(model, issue) : model.edit({ issue });
}

export function setIssueFromSelection(model: CaseModel): Promise<CaseView> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) throw new Error("Select the issue's text first.");
  const { document, selection } = editor;
  // A comment selected in source may well be where the fix goes.
  const isProse = document.uri.scheme === 'file' && PROSE.includes(document.languageId);
  return model.edit({ issue: document.getText(selection), issueFrom: isProse ? document.uri.fsPath : undefined });
}

export async function setIssueFromFile(model: CaseModel, given?: unknown): Promise<CaseView | undefined> {
  const dialog = { title: 'Read the issue from a file', defaultUri: model.folder?.uri };
  const file = given instanceof vscode.Uri ? given : (await vscode.window.showOpenDialog(dialog))?.[0];
  if (!file) return undefined;
  const unsaved = vscode.workspace.textDocuments.find(
    ({ uri, isDirty }) => isDirty && uri.toString() === file.toString(),
  );
  return model.edit(unsaved ? { issue: unsaved.getText(), issueFrom: file.fsPath } : { issueFile: file.fsPath });
}
