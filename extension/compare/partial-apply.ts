import * as vscode from 'vscode';
import {
  ApplySelectionRequest,
  CompareRequest,
  PreviewRequest,
  type ComparedHunk,
  type Selection,
  type WriteResult,
} from '../../server/protocol';
import { announceApplied, isWantedAnyway, savePathsFirst } from '../case/apply-commands';
import { candidatesOf } from '../case/candidate-commands';
import type { CaseModel } from '../case/case-model';
import { withTestsIfWanted } from '../probes/offer-tests';
import { countOf, forPicker } from '../ui/plain-text';
import { Row } from '../ui/row';
import { saveCandidatesFirst } from '../case/save-first';
import { hunkKey, picksOf, sizeOf } from './map-section';

type Picks = Selection['picks'];

/** From a file's row, that file. From the page, what is ticked. Otherwise it asks. */
export async function applyParts(model: CaseModel, target?: unknown): Promise<WriteResult | undefined> {
  const picks = givenPicks(target) ?? (await pickHunks(model, target instanceof Row ? target.candidateIds[0] : target));
  return picks && applySelection(model, { picks });
}

export async function applyToBranch(model: CaseModel, target?: unknown): Promise<WriteResult | undefined> {
  const picks =
    givenPicks(target) ??
    (await candidatesOf(model, target, 'Apply a candidate to a new branch'))
      .slice(0, 1)
      .map((id) => ({ candidate: id }));
  if (picks.length === 0) return undefined;
  const name = picks.map(({ candidate }) => candidate.replace(/^.*[\\/]|\.(patch|diff)$/g, '')).join('-');
  const branch = await vscode.window.showInputBox({
    title: 'Apply to a new branch',
    prompt: 'The name of the branch. It gets one commit; your files and your current branch stay as they are.',
    value: `patchjury/${name.replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 60)}`,
    validateInput: (text) => (/^\S+$/.test(text.trim()) ? undefined : 'Give a name without spaces.'),
  });
  return branch === undefined ? undefined : applySelection(model, { picks, branch: branch.trim() });
}

/** What refuses a selection, and what the user should know before it is applied. */
export async function previewOf(
  model: CaseModel,
  selection: Selection,
): Promise<{ conflicts: string[]; cautions: string[] }> {
  const { conflicts, overlaps } = await model.ask(PreviewRequest, { selection });
  // The command line names hunks by their ids, which the editor never shows.
  const ids = overlaps.flatMap(({ pieces }) => pieces.map(({ hunk }) => `${hunk} of `));
  const plain = (message: string): string => ids.reduce((text, id) => text.replaceAll(id, ''), message);
  return {
    conflicts: conflicts.map(plain),
    cautions: overlaps.filter(({ kind }) => kind === 'touching').map(({ message }) => plain(message)),
  };
}

async function applySelection(model: CaseModel, selection: Selection): Promise<WriteResult | undefined> {
  const ids = selection.picks.map(({ candidate }) => candidate);
  if (!(await saveCandidatesFirst('Apply', ids)) || !(await isWantedAnyway(model, ids))) return undefined;
  if (selection.branch === undefined && !(await savePathsFirst(model, ids))) return undefined;
  const { conflicts, cautions } = await previewOf(model, selection);
  if (conflicts.length > 0) {
    const detail = conflicts.slice(0, 10).join('\n\n');
    await vscode.window.showWarningMessage('This cannot be applied, so nothing was changed.', { modal: true, detail });
    return undefined;
  }
  if (cautions.length > 0) {
    const options = { modal: true, detail: cautions.slice(0, 10).join('\n\n') };
    const question = 'Hunks from different candidates lie close together. Apply them?';
    if (!(await vscode.window.showWarningMessage(question, options, 'Apply Anyway'))) return undefined;
  }
  const agreed = await withTestsIfWanted(model, selection);
  if (!agreed) return undefined;
  const result = await model.ask(ApplySelectionRequest, { selection: agreed });
  const warned = result.overlaps?.map(({ message }) => message) ?? [];
  await announceApplied(model, { ...result, notes: result.notes.filter((note) => !warned.includes(note)) });
  return result;
}

function givenPicks(target: unknown): Picks | undefined {
  if (!(target instanceof Row)) return (target as Partial<Selection> | undefined)?.picks;
  const { candidateIds, path } = target;
  return path === undefined ? undefined : candidateIds.map((candidate) => ({ candidate, files: [path] }));
}

/** The hunks of all candidates, under their files. Those of the candidate that was asked for come first. */
async function pickHunks(model: CaseModel, first: unknown): Promise<Picks | undefined> {
  const { hunks, omittedFiles } = await model.ask(CompareRequest, {});
  const usable = hunks
    .filter(({ canApply }) => canApply)
    .sort((one, other) => Number(other.candidate === first) - Number(one.candidate === first));
  if (usable.length === 0) throw new Error('There is no candidate that applies.');
  const headingOf = (hunk: ComparedHunk | undefined): string => `${hunk?.candidate ?? ''} · ${hunk?.path ?? ''}`;
  const items = usable.flatMap((hunk, index): (vscode.QuickPickItem & { key?: string })[] => [
    ...(headingOf(hunk) === headingOf(usable[index - 1])
      ? []
      : [{ label: forPicker(hunk.candidate), kind: vscode.QuickPickItemKind.Separator }]),
    {
      label: forPicker(`${hunk.path}, ${hunk.title}`),
      description: forPicker(`${hunk.candidate} ${sizeOf({ added: hunk.addedCount, removed: hunk.removedCount })}`),
      detail: forPicker([...hunk.added, ...hunk.removed].find((line) => line.trim())?.trim() ?? ''),
      key: hunkKey(hunk.candidate, hunk.id),
    },
  ]);
  const picked = await vscode.window.showQuickPick(items, {
    title: `Apply hunks from any of the candidates${omittedFiles ? ` (not listed: ${countOf(omittedFiles, 'file')})` : ''}`,
    placeHolder: 'Type to filter by file or candidate',
    canPickMany: true,
    ignoreFocusOut: true,
    matchOnDescription: true,
  });
  return picked?.length ? picksOf(picked.flatMap(({ key }) => key ?? [])) : undefined;
}
