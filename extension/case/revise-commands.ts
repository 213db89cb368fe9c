import type { CaseView, Commands, RevisionRequest } from '../../server/protocol';
import { candidatesOf } from './candidate-commands';
import type { CaseModel } from './case-model';
import { Row } from '../ui/row';
import { unsavedCandidateDocuments } from './save-first';

export async function dropClutter(model: CaseModel, target?: unknown): Promise<CaseView | undefined> {
  const [id] = await candidatesOf(model, target, "Drop a candidate's clutter");
  return id === undefined ? undefined : revise(model, id, 'Dropped all clutter', 'clutter');
}

export async function dropFile(model: CaseModel, target?: unknown): Promise<CaseView | undefined> {
  const { candidateIds: [id] = [], path: file } = target instanceof Row ? target : {};
  if (id === undefined || file === undefined) return undefined;
  return revise(model, id, `Dropped ${file}`, { cuts: [{ file, line: 1, endLine: 1, fix: { kind: 'drop-file' } }] });
}

export async function revertEdits(model: CaseModel, target?: unknown): Promise<CaseView | undefined> {
  const ids = await candidatesOf(model, target, 'Revert your edits to a candidate');
  if (ids.length === 0) return undefined;
  requireSaved(ids);
  return model.change('patchjury.server.revert', { folder: model.folderPath, ids });
}

export async function dismiss(model: CaseModel, target?: unknown): Promise<CaseView | undefined> {
  const fingerprint = target instanceof Row ? target.fingerprint : undefined;
  return fingerprint ? model.change('patchjury.server.dismiss', { folder: model.folderPath, fingerprint }) : undefined;
}

/** A command that the server put into a lens or a code action. */
export function runServerCommand(model: CaseModel, name: keyof Commands, argument: unknown): Promise<CaseView> {
  const { id, ids = id === undefined ? [] : [id] } = (argument ?? {}) as { id?: string; ids?: string[] };
  requireSaved(ids);
  return model.change(name, argument as Commands[typeof name]);
}

async function revise(
  model: CaseModel,
  id: string,
  title: string,
  revision: RevisionRequest['revision'],
): Promise<CaseView> {
  const hash = (await model.view()).ranking?.candidates.find((candidate) => candidate.id === id)?.hash;
  if (hash === undefined) throw new Error(`${id} has no patch in the current ranking.`);
  requireSaved([id]);
  return model.revise({ id, hash, title, revision });
}

/** A fix counts lines in the saved candidate, and a later save would write over it. */
function requireSaved(ids: readonly string[]): void {
  if (unsavedCandidateDocuments(ids).length > 0)
    throw new Error('Save or revert what you typed into this candidate first.');
}
