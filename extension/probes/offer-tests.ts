import * as vscode from 'vscode';
import { PreviewRequest, type Selection } from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import { countOf } from '../ui/plain-text';

const [WITH, WITHOUT] = ['Apply with Tests', 'Apply Without Tests'];

/** Asks whether to write the answers as tests, if they give any. Undefined if the user cancels. */
export async function withTestsIfWanted(model: CaseModel, selection: Selection): Promise<Selection | undefined> {
  const { ranking } = await model.view();
  if (!ranking?.behaviour && !ranking?.answered?.length) return selection;
  const { canApply, testsOnOffer = [] } = await model.ask(PreviewRequest, { selection });
  if (!canApply || testsOnOffer.length === 0) return selection;
  const hasAnswers = ranking.answered?.some(({ wanted }) => wanted !== undefined);
  const files = testsOnOffer.map(({ path, count }) => `${path}: a new file with ${countOf(count, 'test')}`);
  const choice = await vscode.window.showInformationMessage(
    hasAnswers ? 'Keep your answers as regression tests?' : "Keep the issue's example as a regression test?",
    { modal: true, detail: `${files.join('\n')}\n\nUndo Apply takes back the patch and the tests.` },
    WITH,
    WITHOUT,
  );
  return choice === undefined ? undefined : { ...selection, withTests: choice === WITH };
}
