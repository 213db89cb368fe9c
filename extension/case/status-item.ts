import * as vscode from 'vscode';
import { distinctCandidates, type CaseView, isRecommended, shortNameOf, standingOf } from '../../server/protocol';
import { VIEW_ID, type CaseModel } from './case-model';
import { issueTitleOf } from './case-words';
import { countOf, forPicker } from '../ui/plain-text';

/** Where the case stands, for as long as there is one. */
export function createStatusItem(model: CaseModel): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('patchjury.case', vscode.StatusBarAlignment.Left);
  Object.assign(item, { name: 'Patchjury Case', command: `${VIEW_ID}.focus` });
  const show = (view: CaseView): void => {
    if (view.issue === '' && view.candidateIds.length === 0) {
      item.hide();
      return;
    }
    const isBusy = model.activity !== undefined;
    const words = isBusy ? 'A model is at work' : wordsFor(view);
    item.text = `$(${isBusy ? 'loading~spin' : 'law'}) ${forPicker(words)}`;
    item.accessibilityInformation = { label: `Patchjury: ${words}`, role: 'button' };
    const lines = [issueTitleOf(view.issue), model.activity ?? view.ranking?.summary, 'Click for the Patchjury case.'];
    item.tooltip = lines.filter(Boolean).join('\n');
    item.show();
  };
  return vscode.Disposable.from(
    item,
    model.onDidShow(show),
    model.onDidClose(() => item.hide()),
  );
}

function wordsFor(view: CaseView): string {
  const count = view.candidateIds.length === 0 ? 'No candidates' : countOf(view.candidateIds.length, 'candidate');
  const [best] = distinctCandidates(view);
  if (!best) return count;
  const open = view.ranking?.questions?.length;
  if (open) return `${count}, ${countOf(open, 'open question')}`;
  if (!view.ranking || !isRecommended(best, view.ranking)) return `${count}, none convincing`;
  const name = best.calibrated ? 'best' : `${shortNameOf(best.id, view.candidateIds)}:`;
  return `${count}, ${name} ${standingOf(best)}`;
}
