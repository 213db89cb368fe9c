import * as vscode from 'vscode';
import { VIEW_ID, type CaseModel } from './case-model';
import { rowsOf } from './case-rows';
import { messageOf } from './plain-text';
import type { Row } from './row';

/** The server is first asked for the case when the view is first shown. */
export function createCaseView(model: CaseModel): vscode.Disposable {
  const tree = vscode.window.createTreeView<Row>(VIEW_ID, {
    treeDataProvider: {
      onDidChangeTreeData: (listener) => model.onDidShow(() => void listener(undefined)),
      getTreeItem: (row) => row,
      getChildren: async (parent) => {
        if (parent || !model.folder) return parent?.children ?? [];
        tree.description = model.folderLabel;
        try {
          const view = await model.view();
          tree.message = view.ranking?.summary;
          return rowsOf(view, model.activity);
        } catch (error) {
          tree.message = messageOf(error);
          return [];
        }
      },
    },
  });
  const reread = (): void => {
    if (model.folder) model.refresh().catch(() => undefined);
  };
  // The command line may have applied or undone something in the meantime.
  const refresh = (): void => {
    if (tree.visible) reread();
  };
  return vscode.Disposable.from(
    tree,
    tree.onDidChangeVisibility(refresh),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => (tree.visible || model.hasCase) && reread()),
  );
}
