import * as vscode from 'vscode';
import { VIEW_ID, type CaseModel } from './case-model';
import { rowsOf } from './case-rows';
import type { Row } from './row';

/** The server is first asked for the case when the view is first shown. */
export function createCaseView(model: CaseModel): vscode.Disposable {
  const tree = vscode.window.createTreeView<Row>(VIEW_ID, {
    treeDataProvider: {
      onDidChangeTreeData: (listener) => model.onDidShow(() => void listener(undefined)),
      getTreeItem: (row) => row,
      getChildren: async (parent) => {
        if (parent || !model.folder) return parent?.children ?? [];
        tree.description = (vscode.workspace.workspaceFolders?.length ?? 0) > 1 ? model.folder.name : undefined;
        try {
          const view = await model.view();
          tree.message = view.ranking?.summary;
          return rowsOf(view);
        } catch (error) {
          tree.message = error instanceof Error ? error.message : String(error);
          return [];
        }
      },
    },
  });
  // The command line may have applied or undone something in the meantime.
  const refresh = (): void => {
    if (tree.visible && model.folder) model.refresh().catch(() => undefined);
  };
  return vscode.Disposable.from(
    tree,
    tree.onDidChangeVisibility(refresh),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
  );
}
