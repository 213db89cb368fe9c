import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { addressOf, SCHEME } from '../../server/protocol';
import { countOf } from '../ui/plain-text';

/** The server sees only the disk, and a later save would overwrite what it wrote. False if the user declines. */
export async function saveFilesFirst(root: string, paths: readonly string[], action: string): Promise<boolean> {
  const affected = new Set(paths.map((path) => join(root, path)));
  const unsaved: vscode.TextDocument[] = [];
  for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    if (affected.has(await realpath(document.fileName).catch(() => document.fileName))) unsaved.push(document);
  }
  return askToSave(unsaved, action);
}

/** What is typed into a candidate is not part of it until it is saved. */
export function saveCandidatesFirst(action: string, ids?: readonly string[]): Promise<boolean> {
  return askToSave(unsavedCandidateDocuments(ids), action);
}

export function unsavedFiles(): { uri: string; text: string }[] {
  return vscode.workspace.textDocuments
    .filter(({ uri, isDirty }) => isDirty && uri.scheme === 'file')
    .map((document) => ({ uri: document.uri.toString(), text: document.getText() }));
}

export function unsavedCandidateDocuments(ids?: readonly string[]): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(
    ({ uri, isDirty }) => isDirty && uri.scheme === SCHEME && (!ids || ids.includes(addressOf(uri)?.id ?? '')),
  );
}

async function askToSave(unsaved: readonly vscode.TextDocument[], action: string): Promise<boolean> {
  if (unsaved.length === 0) return true;
  const detail = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join('\n');
  const question = `Save ${countOf(unsaved.length, 'file')} with unsaved changes first?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, `Save and ${action}`))) return false;
  for (const document of unsaved) {
    if (!(await document.save())) throw new Error(`${document.fileName} could not be saved, so nothing was changed.`);
  }
  return true;
}
