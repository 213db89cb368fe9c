import * as vscode from 'vscode';
import type { CaseView } from '../server/protocol';
import type { CaseModel } from './case-model';

export async function setBase(model: CaseModel, given?: unknown): Promise<CaseView | undefined> {
  const prompt = 'The branch or commit that candidates are compared with. Leave it empty for HEAD.';
  const base =
    typeof given === 'string' ? given : await vscode.window.showInputBox({ prompt, value: (await model.view()).base });
  return base === undefined ? undefined : model.edit({ base: base.trim() });
}

export async function newCase(model: CaseModel): Promise<CaseView | undefined> {
  // A case that cannot be read is the one that most needs replacing.
  const hasWork = await model.refresh().then(
    ({ candidateIds, focus }) => candidateIds.length + focus.pinned.length + focus.excluded.length > 0,
    () => false,
  );
  const options = {
    modal: true,
    detail: 'The issue, its pins and exclusions, and the list of candidates are cleared. No file is changed.',
  };
  if (hasWork && !(await vscode.window.showWarningMessage('Start a new case?', options, 'New Case'))) return undefined;
  return model.edit({ reset: true });
}

export async function chooseFolder(model: CaseModel): Promise<void> {
  const folder = await vscode.window.showWorkspaceFolderPick();
  if (folder) await model.chooseFolder(folder);
}
