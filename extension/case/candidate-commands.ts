import { createHash } from 'node:crypto';
import { relative, sep } from 'node:path';
import * as vscode from 'vscode';
import {
  distinctCandidates,
  SuggestRequest,
  type CaseView,
  type Source,
  type Suggestion,
  standingOf,
} from '../../server/protocol';
import type { CaseModel } from './case-model';
import { glancesAt } from './case-words';
import { forPicker } from '../ui/plain-text';
import { Row } from '../ui/row';

interface Choice extends vscode.QuickPickItem {
  sources?: () => Promise<Source[]>;
}

const SECTIONS: Record<Suggestion['kind'], { title: string; icon: string }> = {
  worktree: { title: 'Worktrees', icon: 'folder-library' },
  branch: { title: 'Branches', icon: 'git-branch' },
  stash: { title: 'Stashes', icon: 'archive' },
};

/** Takes locations as the command line does. Without any, it offers what the repository has. */
export async function addCandidates(model: CaseModel, locations?: unknown): Promise<CaseView | undefined> {
  if (Array.isArray(locations))
    return add(
      model,
      locations.map(String).map((id) => ({ id, location: id })),
    );
  const picked = await vscode.window.showQuickPick(choicesFor(model), {
    title: 'Add candidates',
    canPickMany: true,
    matchOnDescription: true,
  });
  const sources: Source[] = [];
  for (const choice of picked ?? []) sources.push(...((await choice.sources?.()) ?? []));
  return add(model, sources);
}

async function choicesFor(model: CaseModel): Promise<Choice[]> {
  const [view, suggestions] = await Promise.all([model.view(), model.ask(SuggestRequest, {})]);
  const separator = (label: string): Choice => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const section = (kind: Suggestion['kind']): Choice[] => [
    separator(SECTIONS[kind].title),
    ...suggestions
      .filter((suggestion) => suggestion.kind === kind && !view.candidateIds.includes(suggestion.source.id))
      .map(({ source, detail }): Choice => ({
        label: `$(${SECTIONS[kind].icon}) ${forPicker(source.id)}`,
        description: forPicker(detail),
        picked: kind === 'worktree' && view.candidateIds.length === 0,
        sources: () => Promise.resolve([source]),
      })),
  ];
  const fromGit: Choice[] = [
    { label: '$(git-commit) A commit or range…', sources: askForRevision },
    {
      label: '$(edit) My uncommitted changes',
      sources: () => Promise.resolve([{ id: 'working tree', location: view.root }]),
    },
  ];
  return [
    ...section('worktree'),
    separator('Other sources'),
    { label: '$(files) Patch files…', sources: () => browse(model, { canSelectMany: true }) },
    {
      label: '$(folder) A folder of patches…',
      sources: () => browse(model, { canSelectFolders: true, canSelectFiles: false }),
    },
    { label: '$(clippy) The clipboard', sources: fromClipboard },
    ...(view.canApply ? fromGit : []),
    // Last, because a clone can have hundreds.
    ...section('branch'),
    ...section('stash'),
  ];
}

/** The Explorer passes the clicked file, then all that are selected. */
export async function addFiles(model: CaseModel, clicked?: unknown, selected?: unknown): Promise<CaseView | undefined> {
  const files = (Array.isArray(selected) && selected.length ? selected : [clicked]).filter(
    (uri) => uri instanceof vscode.Uri,
  );
  return add(
    model,
    files.length ? files.map((uri) => sourceAt(model, uri)) : await browse(model, { canSelectMany: true }),
  );
}

export async function addFromClipboard(model: CaseModel): Promise<CaseView | undefined> {
  return add(model, await fromClipboard());
}

export async function addWorktrees(model: CaseModel): Promise<CaseView | undefined> {
  const worktrees = (await model.ask(SuggestRequest, {})).filter(({ kind }) => kind === 'worktree');
  if (worktrees.length === 0) throw new Error('This repository has no other worktree with changes.');
  return add(
    model,
    worktrees.map(({ source }) => source),
  );
}

async function add(model: CaseModel, sources: Source[]): Promise<CaseView | undefined> {
  if (sources.length === 0) return undefined;
  await vscode.commands.executeCommand('patchjury.case.focus');
  return model.edit({ add: sources });
}

function sourceAt(model: CaseModel, { fsPath }: vscode.Uri): Source {
  const path = relative(model.folder?.uri.fsPath ?? '', fsPath).replaceAll(sep, '/');
  return { id: path.startsWith('../../') ? fsPath : path || 'working tree', location: fsPath };
}

async function browse(model: CaseModel, options: vscode.OpenDialogOptions): Promise<Source[]> {
  const chosen = await vscode.window.showOpenDialog({ ...options, defaultUri: model.folder?.uri, openLabel: 'Add' });
  return chosen?.map((uri) => sourceAt(model, uri)) ?? [];
}

async function askForRevision(): Promise<Source[]> {
  const revision = (
    await vscode.window.showInputBox({ prompt: 'A branch, commit or range, such as main..fix' })
  )?.trim();
  return revision ? [{ id: revision, location: revision }] : [];
}

async function fromClipboard(): Promise<Source[]> {
  const text = await vscode.env.clipboard.readText();
  if (text.trim() === '') throw new Error('The clipboard holds no text.');
  // Named by content, so that pasting the same patch twice does not make it vote twice.
  return [{ id: `clipboard ${createHash('sha256').update(text).digest('hex').slice(0, 6)}`, text }];
}

/** The candidates that a command is about: those of a row, an id, or else the user's pick. */
export async function candidatesOf(model: CaseModel, target: unknown, title: string): Promise<string[]> {
  if (target instanceof Row) return target.candidateIds;
  if (typeof target === 'string') return [target];
  const view = await model.view();
  const items = distinctCandidates(view).map((candidate) => ({
    label: forPicker(candidate.id),
    description: forPicker(
      [standingOf(candidate), ...(view.ranking ? glancesAt(view.ranking, candidate) : [])].join(' · '),
    ),
    detail: candidate.does && forPicker(candidate.does),
    ids: [candidate.id, ...candidate.identicalTo],
  }));
  if (items.length === 0) throw new Error('There are no ranked candidates yet.');
  return (await vscode.window.showQuickPick(items, { title }))?.ids ?? [];
}
