import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { addressOf, SCHEME } from '../../server/protocol';
import type { CaseModel } from './case-model';

/**
 * A candidate's file in a tab of its own looks like the user's. It is marked as a copy, and once the candidate is
 * applied the user's own file opens in its place.
 */
export function leadToOwnFiles(model: CaseModel): vscode.Disposable {
  const notice = vscode.window.createTextEditorDecorationType({
    after: { margin: '0 0 0 3em', color: new vscode.ThemeColor('editorWarning.foreground') },
  });
  const mark = (editor: vscode.TextEditor): void => {
    const address = editor.document.uri.scheme === SCHEME ? addressOf(editor.document.uri) : undefined;
    // A diff's title names the candidate already.
    if (address?.side !== 'after' || !tabOf(editor.document.uri)) return;
    const { end } = editor.document.lineAt(editor.selection.active.line).range;
    const contentText = `A copy in ${address.id}, not your file`;
    editor.setDecorations(notice, [{ range: new vscode.Range(end, end), renderOptions: { after: { contentText } } }]);
  };
  const redirect = async ({ document, selection }: vscode.TextEditor): Promise<void> => {
    const [address, tab, view] = [addressOf(document.uri), tabOf(document.uri), model.current];
    const applied = view?.ranking?.candidates.find(({ id }) => id === view.lastApplied?.candidate);
    if (!view || !applied || !tab || document.isDirty || address?.side !== 'after') return;
    const path = join(view.root, address.path);
    const isApplied = [applied.id, ...applied.identicalTo].includes(address.id);
    if (!isApplied || !view.lastApplied?.paths.includes(address.path) || !existsSync(path)) return;
    await vscode.window.showTextDocument(vscode.Uri.file(path), { selection, preview: false });
    await vscode.window.tabGroups.close(tab);
  };
  const onShown = (editor: vscode.TextEditor | undefined): void => {
    if (editor?.document.uri.scheme !== SCHEME) return;
    mark(editor);
    // The editor is shown before the cursor goes to the finding.
    setTimeout(() => void redirect(editor).catch(() => undefined), 100);
  };
  return vscode.Disposable.from(
    notice,
    vscode.window.onDidChangeActiveTextEditor(onShown),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => mark(textEditor)),
  );
}

function tabOf(uri: vscode.Uri): vscode.Tab | undefined {
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  const input = activeTab?.input;
  return input instanceof vscode.TabInputText && input.uri.toString() === uri.toString() ? activeTab : undefined;
}
