import * as vscode from 'vscode';
import { distinctCandidates, fileUri, hasFiles, type RankedCandidate } from '../../server/protocol';
import { candidatesOf } from '../case/candidate-commands';
import type { CaseModel } from '../case/case-model';
import { hasClutter } from '../case/case-words';
import { forPicker } from '../ui/plain-text';

/** What a candidate's menu in the Case view offers, for its column on the page. */
export async function candidateActions(model: CaseModel, target?: unknown): Promise<void> {
  const candidate = await candidateOf(model, target, 'Choose a candidate');
  if (!candidate) return;
  const view = await model.view();
  const { id, status } = candidate;
  const isApplicable = view.canApply && hasFiles(candidate);
  const actions: [label: string, command: string, isOffered: boolean][] = [
    ['$(diff-multiple) Open Diff', 'openDiff', status !== 'unreadable'],
    ['$(git-compare) Diff Against Another Candidate…', 'diffCandidates', status !== 'unreadable'],
    ['$(edit) Edit Candidate…', 'editCandidate', hasFiles(candidate)],
    ['$(wand) Refine Candidate…', 'refine', isApplicable],
    ['$(clear-all) Drop All Clutter', 'dropClutter', hasClutter(candidate)],
    ['$(discard) Revert Edits', 'revertEdits', view.revised.some((one) => one.id === id)],
    ['$(checklist) Apply Hunks…', 'applyParts', isApplicable],
    ['$(git-branch) Apply to New Branch…', 'applyToBranch', isApplicable],
    ['$(thumbsup) Choose Without Applying', 'chooseCandidate', status !== 'unreadable'],
    ['$(check) Mark as Also Right', 'alsoRight', status !== 'unreadable'],
    ['$(close) Remove from the Case', 'remove', true],
  ];
  const items = actions.filter(([, , isOffered]) => isOffered).map(([label, command]) => ({ label, command }));
  const picker = Object.assign(vscode.window.createQuickPick<(typeof items)[number]>(), {
    title: forPicker(id),
    items,
  });
  try {
    const picked = await new Promise<(typeof items)[number] | undefined>((resolve) => {
      picker.onDidAccept(() => resolve(picker.selectedItems[0]));
      picker.onDidHide(() => resolve(undefined));
      picker.show();
    });
    // It stays until a further question replaces it. Closing it would hand the focus to the page, which closes that one.
    if (!picked?.label.endsWith('…')) picker.hide();
    if (picked) await vscode.commands.executeCommand(`patchjury.${picked.command}`, id);
  } finally {
    picker.dispose();
  }
}

/** Opens one of a candidate's files. Saving it ranks the candidate again. */
export async function editCandidate(model: CaseModel, target?: unknown): Promise<void> {
  const candidate = await candidateOf(model, target, 'Edit a candidate');
  if (!candidate) return;
  const items = candidate.files
    .filter(({ change }) => change !== 'delete' && hasFiles(candidate))
    .map(({ path }) => ({ label: forPicker(path), path }));
  if (items.length === 0) throw new Error(`${candidate.id} has no file that can be edited.`);
  const title = 'Edit a file. Saving it ranks the candidate again, and changes nothing on disk.';
  const picked = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title });
  if (picked)
    await vscode.window.showTextDocument(vscode.Uri.parse(fileUri(candidate, picked.path)), { preview: false });
}

async function candidateOf(model: CaseModel, target: unknown, title: string): Promise<RankedCandidate | undefined> {
  const ids = await candidatesOf(model, target, title);
  return distinctCandidates(await model.view()).find(({ id }) => ids.includes(id));
}
