import * as vscode from 'vscode';
import type { CaseView } from '../../server/protocol';
import type { CaseModel } from './case-model';
import { saveCandidatesFirst } from './save-first';

export async function setBase(model: CaseModel, given?: unknown): Promise<CaseView | undefined> {
  const prompt = 'The branch or commit that candidates are compared with. Leave it empty for HEAD.';
  const base =
    typeof given === 'string' ? given : await vscode.window.showInputBox({ prompt, value: (await model.view()).base });
  return base === undefined ? undefined : model.edit({ base: base.trim() });
}

/** The present case is kept among the earlier ones, so there is nothing to confirm. */
export async function newCase(model: CaseModel): Promise<CaseView | undefined> {
  if (!(await saveCandidatesFirst('Continue'))) return undefined;
  const view = await model.edit({ reset: true });
  vscode.window.setStatusBarMessage('Open Earlier Case brings the last one back', 5000);
  return view;
}

export async function chooseFolder(model: CaseModel): Promise<void> {
  const folder = await vscode.window.showWorkspaceFolderPick();
  if (folder) await model.chooseFolder(folder);
}
