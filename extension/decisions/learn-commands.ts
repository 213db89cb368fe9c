import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import {
  AdaptRequest,
  ExportRequest,
  ResetAdaptationRequest,
  type AdaptationReport,
  type ExportParams,
} from '../../server/protocol';
import { VIEW_ID, type CaseModel } from '../case/case-model';
import { countOf, forNotification } from '../ui/plain-text';
import { withProgress } from '../ui/progress';

const FORMATS: (vscode.QuickPickItem & Pick<ExportParams, 'format'>)[] = [
  { label: 'DPO pairs', detail: 'A patch that you preferred, against one that you did not', format: 'dpo' },
  { label: 'KTO rows', detail: 'Single patches, each labelled good or bad', format: 'kto' },
  { label: 'Labelled groups', detail: 'The candidates of each issue, to retrain the verifier on', format: 'groups' },
];
const SPLITS: (vscode.QuickPickItem & Pick<ExportParams, 'heldOut' | 'split' | 'anonymous'>)[] = [
  { label: 'Everything' },
  { label: 'All, without names', description: 'of the repository, agents and models', anonymous: true },
  { label: 'The training split', description: 'about 80% of the issues', heldOut: 0.2, split: 'train' },
  { label: 'The test split', description: 'the other 20%', heldOut: 0.2, split: 'test' },
];

export async function exportDecisions(model: CaseModel): Promise<void> {
  const name = basename(model.folderPath);
  const { format } = (await vscode.window.showQuickPick(FORMATS, { title: 'Export decisions: the format' })) ?? {};
  const part = format && (await vscode.window.showQuickPick(SPLITS, { title: 'Export decisions: which issues' }));
  if (!format || !part) return;
  const { heldOut, split, anonymous } = part;
  // Outside the repository, so that it is not committed by accident.
  const defaultUri = vscode.Uri.file(join(homedir(), `${[name, format, split].filter(Boolean).join('-')}.jsonl`));
  const uri = await vscode.window.showSaveDialog({ title: 'Export decisions to', defaultUri, saveLabel: 'Export' });
  if (!uri) return;
  if (uri.scheme !== 'file') throw new Error('Choose a file on the machine that holds the repository.');

  const { rows, notes } = await withProgress(
    { title: 'Exporting decisions', viewId: VIEW_ID },
    new vscode.CancellationTokenSource(),
    (control) => model.ask(ExportRequest, { file: uri.fsPath, format, heldOut, split, anonymous }, control),
  );
  const outcome = rows
    ? `Exported ${countOf(rows, 'row')} to ${uri.fsPath}.`
    : 'There are no rows, so no file was written.';
  void vscode.window
    .showInformationMessage(forNotification([outcome, ...notes].join(' ')), ...(rows ? ['Open'] : []))
    .then((choice) => choice && vscode.commands.executeCommand('vscode.open', uri));
}

export async function adapt(model: CaseModel): Promise<AdaptationReport> {
  const report = await withProgress(
    { title: 'Adapting to your decisions', viewId: VIEW_ID },
    new vscode.CancellationTokenSource(),
    (control) => model.ask(AdaptRequest, {}, control),
  );
  const detail = [...report.details, ...report.notes, ...(await catchUp(model, report))].join('\n\n');
  void vscode.window
    .showInformationMessage(forNotification(report.summary), { modal: true, detail }, ...(report.on ? ['Reset'] : []))
    .then((choice) => choice && vscode.commands.executeCommand('patchjury.resetAdaptation'));
  return report;
}

export async function resetAdaptation(model: CaseModel): Promise<AdaptationReport> {
  const report = await model.ask(ResetAdaptationRequest, {});
  const words = ['The verifier ranks alone again. Your decisions are kept.', ...(await catchUp(model, report))];
  void vscode.window.showInformationMessage(words.join(' '));
  return report;
}

/** Ranks again, unless that would end work under way. Then it says so. */
async function catchUp(model: CaseModel, { on }: AdaptationReport): Promise<string[]> {
  const { ranking } = await model.view();
  if (!ranking || !(on || ranking.adapted)) return [];
  if (model.isWorking) return ['Use Rank Again to see the change.'];
  await model.rank();
  return [];
}
