import * as vscode from 'vscode';
import { DeleteCaseRequest, EarlierCasesRequest, type CaseView, type EarlierCase } from '../../server/protocol';
import type { CaseModel } from './case-model';
import { countOf, forPicker } from '../ui/plain-text';
import { saveCandidatesFirst } from './save-first';

interface Item extends vscode.QuickPickItem {
  earlier: EarlierCase;
}

/** Lists the earlier cases, to reopen or delete. The open one joins them. */
export async function openEarlierCase(model: CaseModel): Promise<CaseView | undefined> {
  const cases = await model.ask(EarlierCasesRequest, {});
  if (cases.length === 0) {
    void vscode.window.showInformationMessage('There are no earlier cases. New Case puts the present one aside.');
    return undefined;
  }
  const { earlier, isToDelete } = (await pick(cases)) ?? {};
  if (!earlier) return undefined;
  if (isToDelete) {
    const options = { modal: true, detail: `${titleOf(earlier)}\n\nYour files and recorded decisions are kept.` };
    if (await vscode.window.showWarningMessage('Delete this case?', options, 'Delete Case'))
      await model.ask(DeleteCaseRequest, { id: earlier.id });
    return undefined;
  }
  if (!(await saveCandidatesFirst('Reopen'))) return undefined;
  await vscode.commands.executeCommand('patchjury.case.focus');
  return model.reopen(earlier.id);
}

function titleOf({ title }: EarlierCase): string {
  return title || 'No issue';
}

function pick(cases: readonly EarlierCase[]): Promise<{ earlier: EarlierCase; isToDelete: boolean } | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, { title: 'Earlier cases', placeholder: 'Pick one to reopen it', matchOnDetail: true });
  picker.items = cases.map((earlier) => {
    const { closed, candidateIds } = earlier;
    return {
      label: `$(${closed ? 'issues' : 'warning'}) ${forPicker(titleOf(earlier))}`,
      description: closed && `${countOf(candidateIds.length, 'candidate')} · ${new Date(closed).toLocaleString()}`,
      detail: forPicker(candidateIds.join(', ')),
      buttons: [{ iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Delete' }],
      earlier,
    };
  });
  return new Promise((resolve) => {
    const finish = (item: Item | undefined, isToDelete = false): void => {
      resolve(item && { earlier: item.earlier, isToDelete });
      picker.dispose();
    };
    picker.onDidAccept(() => finish(picker.selectedItems[0]));
    picker.onDidTriggerItemButton(({ item }) => finish(item, true));
    picker.onDidHide(() => finish(undefined));
    picker.show();
  });
}
