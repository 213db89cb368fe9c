import * as vscode from 'vscode';
import type { CaseView } from '../../server/protocol';
import { VIEW_ID, type CaseModel } from './case-model';
import { rowsOf, type Circumstances } from './case-rows';
import type { Decisions } from '../decisions/decisions';
import { countOf, messageOf } from '../ui/plain-text';
import type { Row } from '../ui/row';
import { WaitingWorktrees } from './waiting-worktrees';
import type { WorktreeWatch } from './worktree-watch';

/** The server is first asked for the case when the view is first shown. */
export function createCaseView(model: CaseModel, decisions: Decisions, worktrees: WorktreeWatch): vscode.Disposable {
  const waiting: WaitingWorktrees = new WaitingWorktrees(model, () => tree.visible);
  const events = [
    waiting.onDidChange,
    model.onDidShow,
    model.onDidClose,
    model.onDidProbe,
    decisions.onDidChange,
    worktrees.onDidChange,
  ];
  const circumstances = (): Circumstances => {
    const { activity, isExample } = model;
    return {
      activity,
      isExample,
      isProbing: !!model.probing,
      outcomes: decisions.outcomes,
      outdated: worktrees.outdated,
      waiting: waiting.count,
    };
  };
  // A redraw takes a row's buttons from under the pointer and voids a click on its way, so none is made for nothing.
  let drawn: string | undefined;
  const stateOf = (view?: CaseView): string => JSON.stringify([model.folderLabel, view, circumstances()]);
  const tree = vscode.window.createTreeView<Row>(VIEW_ID, {
    treeDataProvider: {
      onDidChangeTreeData: (listener) => {
        const redraw = (): void => {
          if (drawn === stateOf(model.current)) return;
          drawn = undefined;
          listener(undefined);
        };
        return vscode.Disposable.from(...events.map((event) => event(redraw)));
      },
      getTreeItem: (row) => row,
      getChildren: async (parent) => {
        if (parent) return parent.children;
        tree.description = model.folderLabel;
        if (!model.folder) {
          tree.message = tree.badge = undefined;
          return [];
        }
        try {
          const view = await model.view();
          tree.message = view.ranking?.summary;
          const open = view.ranking?.questions?.length ?? 0;
          tree.badge = open > 0 ? { value: open, tooltip: countOf(open, 'open question') } : undefined;
          drawn = stateOf(view);
          return rowsOf(view, circumstances());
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
    waiting,
    model.onDidShow(() => void waiting.look()),
    tree.onDidChangeVisibility(refresh),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => (tree.visible || model.hasCase) && reread()),
  );
}
