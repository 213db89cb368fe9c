import * as vscode from 'vscode';
import { VIEW_ID, type CaseModel } from './case-model';
import { rowsOf } from './case-rows';
import type { Decisions } from '../decisions/decisions';
import { messageOf } from '../ui/plain-text';
import type { Row } from '../ui/row';
import type { WorktreeWatch } from './worktree-watch';

/** The server is first asked for the case when the view is first shown. */
export function createCaseView(model: CaseModel, decisions: Decisions, worktrees: WorktreeWatch): vscode.Disposable {
  const events = [model.onDidShow, model.onDidClose, decisions.onDidChange, worktrees.onDidChange];
  const tree = vscode.window.createTreeView<Row>(VIEW_ID, {
    treeDataProvider: {
      onDidChangeTreeData: (listener) =>
        vscode.Disposable.from(...events.map((event) => event(() => void listener(undefined)))),
      getTreeItem: (row) => row,
      getChildren: async (parent) => {
        if (parent) return parent.children;
        tree.description = model.folderLabel;
        if (!model.folder) {
          tree.message = undefined;
          return [];
        }
        try {
          const view = await model.view();
          tree.message = view.ranking?.summary;
          const { activity, isExample } = model;
          return rowsOf(view, { activity, isExample, outcomes: decisions.outcomes, outdated: worktrees.outdated });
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
