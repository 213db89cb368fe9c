import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import {
  ApplySelectionRequest,
  SkipUndoRequest,
  UndoRequest,
  type RankedCandidate,
  type WriteResult,
} from '../../server/protocol';
import { candidatesOf } from './candidate-commands';
import type { CaseModel } from './case-model';
import { withTestsIfWanted } from '../probes/offer-tests';
import { countOf, forNotification } from '../ui/plain-text';
import { saveCandidatesFirst, saveFilesFirst } from './save-first';

const [UNDO, OPEN_TESTS] = ['Undo', 'Open Tests'];

export async function applyCandidate(
  model: CaseModel,
  target?: unknown,
  how?: unknown,
): Promise<WriteResult | undefined> {
  const ids = await candidatesOf(model, target, 'Apply a candidate');
  const [id] = ids;
  if (id === undefined || !(await saveCandidatesFirst('Apply', ids))) return undefined;
  if (!(await isWantedAnyway(model, [id])) || !(await savePathsFirst(model, [id]))) return undefined;
  const picks = [{ candidate: id }];
  const withTests = (how as { withTests?: unknown } | undefined)?.withTests === true;
  const selection = withTests ? { picks, withTests } : await withTestsIfWanted(model, { picks });
  if (!selection) return undefined;
  const result = await model.ask(ApplySelectionRequest, { selection });
  await announceApplied(model, result);
  return result;
}

/** Asks before a candidate is applied that is known to be wrong. */
export async function isWantedAnyway(model: CaseModel, ids: readonly string[]): Promise<boolean> {
  const faults = ((await model.view()).ranking?.candidates ?? []).flatMap((candidate) => {
    const fault = ids.includes(candidate.id) && faultOf(candidate);
    return fault ? `${candidate.id} ${fault}.` : [];
  });
  if (faults.length === 0) return true;
  const options = { modal: true, detail: faults.join('\n') };
  return (
    (await vscode.window.showWarningMessage('This patch has a known fault.', options, 'Apply Anyway')) !== undefined
  );
}

function faultOf({ status, trial, refuted }: RankedCandidate): string | undefined {
  if (status === 'breaks-syntax') return 'breaks the syntax of a file';
  if (trial?.outcome === 'failed') return `failed its tests: ${trial.summary}`;
  return refuted ? 'goes against your answers, your decisions or a judge' : undefined;
}

/** Saves the user's files that these candidates change. False if the user declines. */
export async function savePathsFirst(model: CaseModel, ids: readonly string[]): Promise<boolean> {
  const { root, ranking } = await model.view();
  const files = ranking?.candidates.filter(({ id }) => ids.includes(id)).flatMap((candidate) => candidate.files) ?? [];
  const paths = files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]);
  return saveFilesFirst(root, paths, 'Apply');
}

export async function announceApplied(model: CaseModel, result: WriteResult): Promise<void> {
  const { root } = await model.refresh();
  const [tests] = result.branch ? [] : (result.tests ?? []);
  void announce('Applied', result, ...(tests ? [OPEN_TESTS] : []), UNDO).then(async (choice) => {
    // A notification can outlive the apply that it was for.
    if (!choice || (await model.view()).lastApplied?.candidate !== result.candidate) return;
    if (choice === UNDO) await vscode.commands.executeCommand('patchjury.undo');
    else if (tests) await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(join(root, tests.path)));
  });
}

export async function undoApply(model: CaseModel): Promise<WriteResult | undefined> {
  const { root, lastApplied } = await model.refresh();
  if (!(await saveFilesFirst(root, lastApplied?.paths ?? [], 'Undo'))) return undefined;
  try {
    const result = await model.ask(UndoRequest, {});
    await model.refresh();
    void announce('Undid', result);
    return result;
  } catch (error) {
    const blocking = (await model.refresh()).lastApplied;
    if (!blocking || !isDeepStrictEqual(blocking, lastApplied) || !(error instanceof Error)) throw error;
    void offerToSkip(model, blocking, error.message);
    return undefined;
  }
}

/** An apply that cannot be taken back would otherwise bar the way to those before it. */
async function offerToSkip(model: CaseModel, blocking: unknown, reason: string): Promise<void> {
  const choice = await vscode.window.showErrorMessage(forNotification(reason), 'Keep It and Skip');
  if (!choice || !isDeepStrictEqual((await model.refresh()).lastApplied, blocking)) return;
  await model.ask(SkipUndoRequest, {});
  await model.refresh();
}

function announce(
  verb: 'Applied' | 'Undid',
  { candidate, files, notes, branch, tests = [] }: WriteResult,
  ...actions: string[]
): Thenable<string | undefined> {
  const outcome = branch
    ? `the branch ${branch.name} was ${verb === 'Applied' ? 'made' : 'deleted'}`
    : `${countOf(files.length, 'file')} changed`;
  const written = tests.map(({ path, count }) => `Wrote ${countOf(count, 'test')} to ${path}.`);
  const message = [`${verb} ${candidate}: ${outcome}.`, ...written, ...notes].join(' ');
  return vscode.window.showInformationMessage(forNotification(message), ...actions);
}
