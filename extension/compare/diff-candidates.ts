import * as vscode from 'vscode';
import {
  candidateUri,
  distinctCandidates,
  hasFiles,
  patchUri,
  type CandidateContent,
  type RankedCandidate,
  standingOf,
} from '../../server/protocol';
import { candidatesOf } from '../case/candidate-commands';
import type { CandidateFiles } from '../case/candidate-files';
import type { CaseModel } from '../case/case-model';
import { forNotification, forPicker } from '../ui/plain-text';

type Files = NonNullable<CandidateContent['files']>;

/** Shows the files as one candidate leaves them against the files as another does. */
export async function diffCandidates(
  model: CaseModel,
  store: CandidateFiles,
  target?: unknown,
  otherId?: unknown,
): Promise<void> {
  const [id] = await candidatesOf(model, target, 'Diff which candidate?');
  if (id === undefined) return;
  const readable = distinctCandidates(await model.view()).filter(({ status }) => status !== 'unreadable');
  const named = (name: string): RankedCandidate => {
    const found = readable.find((one) => [one.id, ...one.identicalTo].includes(name));
    if (!found) throw new Error(`${name} has no patch in the current ranking.`);
    return found;
  };
  const left = named(id);
  const right = typeof otherId === 'string' ? named(otherId) : await pickRival(left, readable);
  if (!right) return;

  const title = `${left.id} ↔ ${right.id}`;
  const [{ files: leftFiles }, { files: rightFiles }] = await Promise.all([
    store.contentOf(left),
    store.contentOf(right),
  ]);
  if (!leftFiles || !rightFiles || !hasFiles(left) || !hasFiles(right)) {
    const patches = [left, right].map((candidate) => vscode.Uri.parse(patchUri(candidate.id)));
    await vscode.commands.executeCommand('vscode.diff', ...patches, `${title} (patches)`);
    return;
  }
  const paths = new Set([...leftFiles, ...rightFiles].flatMap(({ oldPath, path }) => [oldPath, path]));
  const resources = [...paths].flatMap((path) => {
    const texts = [textAfter(path, leftFiles, rightFiles), textAfter(path, rightFiles, leftFiles)];
    const uris = [left, right].map((one) => vscode.Uri.parse(candidateUri({ id: one.id, side: 'after', path })));
    return texts[0] === texts[1]
      ? []
      : [[uris[1], ...uris.map((uri, side) => (texts[side] === undefined ? undefined : uri))]];
  });
  if (resources.length > 0) await vscode.commands.executeCommand('vscode.changes', title, resources);
  else void vscode.window.showInformationMessage(forNotification(`${left.id} and ${right.id} leave the same text.`));
}

async function pickRival(own: RankedCandidate, all: readonly RankedCandidate[]): Promise<RankedCandidate | undefined> {
  const rivals = all.filter((other) => other !== own);
  if (rivals.length === 0) throw new Error(`There is no candidate that differs from ${own.id}.`);
  if (rivals.length === 1) return rivals[0];
  const items = rivals.map((rival) => ({ label: forPicker(rival.id), description: standingOf(rival), rival }));
  return (await vscode.window.showQuickPick(items, { title: forPicker(`Diff ${own.id} against`) }))?.rival;
}

/** Undefined if there is no such file once the candidate is applied. The rival knows those that it leaves alone. */
function textAfter(path: string, own: Files, rival: Files): string | undefined {
  const changed = own.find((file) => file.path === path);
  if (changed || own.some(({ oldPath }) => oldPath === path)) return changed?.after;
  return rival.find(({ oldPath }) => oldPath === path)?.before;
}
