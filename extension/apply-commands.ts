import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { ApplyRequest, UndoRequest, type WriteResult } from '../server/protocol';
import { candidatesOf } from './candidate-commands';
import type { CaseModel } from './case-model';
import { countOf, forNotification } from './plain-text';

export async function applyCandidate(model: CaseModel, target?: unknown): Promise<WriteResult | undefined> {
  const [id] = await candidatesOf(model, target, 'Apply a candidate');
  if (id === undefined) return undefined;
  const { root, ranking } = await model.view();
  const files = ranking?.candidates.find((candidate) => candidate.id === id)?.files ?? [];
  if (
    !(await saveFirst(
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
  if (!(await saveFirst(root, lastApplied?.paths ?? [], 'Undo'))) return undefined;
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

/** The server sees only the disk, and a later save would overwrite what it wrote. False if the user declines. */
async function saveFirst(root: string, paths: readonly string[], action: string): Promise<boolean> {
  const affected = new Set(paths.map((path) => join(root, path)));
  const unsaved: vscode.TextDocument[] = [];
  for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    if (affected.has(await realpath(document.fileName).catch(() => document.fileName))) unsaved.push(document);
  }
  if (unsaved.length === 0) return true;

  const detail = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join('\n');
  const question = `Save ${countOf(unsaved.length, 'file')} with unsaved changes first?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, `Save and ${action}`))) return false;
  for (const document of unsaved) {
    if (!(await document.save())) throw new Error(`${document.fileName} could not be saved, so nothing was changed.`);
  }
  return true;
}
