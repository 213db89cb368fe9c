import * as vscode from 'vscode';
import { ApplyRequest, UndoRequest, type WriteResult } from '../server/protocol';
import { candidatesOf } from './candidate-commands';
import type { CaseModel } from './case-model';
import { countOf, forNotification } from './plain-text';
import { saveCandidatesFirst, saveFilesFirst } from './save-first';

export async function applyCandidate(model: CaseModel, target?: unknown): Promise<WriteResult | undefined> {
  const ids = await candidatesOf(model, target, 'Apply a candidate');
  const [id] = ids;
  if (id === undefined || !(await saveCandidatesFirst('Apply', ids))) return undefined;
  const { root, ranking } = await model.view();
  const files = ranking?.candidates.find((candidate) => candidate.id === id)?.files ?? [];
  if (
    !(await saveFilesFirst(
      root,
      files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]),
      'Apply',
    ))
  )
    return undefined;

  const result = await model.ask(ApplyRequest, { id });
  await model.refresh();
  void announce('Applied', result, 'Undo').then(async (choice) => {
    // A notification can outlive the apply that it was for.
    if (choice && (await model.view()).lastApplied?.candidate === id)
      await vscode.commands.executeCommand('patchjury.undo');
  });
  return result;
}

export async function undoApply(model: CaseModel): Promise<WriteResult | undefined> {
  const { root, lastApplied } = await model.refresh();
  if (!(await saveFilesFirst(root, lastApplied?.paths ?? [], 'Undo'))) return undefined;
  const result = await model.ask(UndoRequest, {});
  await model.refresh();
  void announce('Undid', result);
  return result;
}

function announce(
  verb: string,
  { candidate, files, notes }: WriteResult,
  ...actions: string[]
): Thenable<string | undefined> {
  const message = [`${verb} ${candidate}: ${countOf(files.length, 'file')} changed.`, ...notes].join(' ');
  return vscode.window.showInformationMessage(forNotification(message), ...actions);
}
