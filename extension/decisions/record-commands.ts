import * as vscode from 'vscode';
import {
  AuthorsRequest,
  DecisionsRequest,
  DeleteDecisionsRequest,
  RecordingRequest,
  WithdrawRequest,
  type ListedDecision,
} from '../../server/protocol';
import type { CaseModel, Command } from '../case/case-model';
import type { Decisions } from './decisions';
import { countOf, forPicker } from '../ui/plain-text';

interface Item extends vscode.QuickPickItem {
  command?: string;
  decision?: ListedDecision;
}

const ICONS: Record<ListedDecision['kind'], string> = {
  apply: 'check',
  'apply-part': 'checklist',
  choose: 'thumbsup',
  'also-right': 'thumbsup',
  merged: 'git-merge',
  reject: 'thumbsdown',
  'reject-all': 'thumbsdown',
  dismiss: 'eye-closed',
  answer: 'comment',
};

/** Looking after the record of decisions. */
export function recordCommands(decisions: Decisions): Record<string, Command> {
  const refreshing =
    (command: (model: CaseModel) => Promise<unknown>): Command =>
    (model) =>
      command(model).finally(() => decisions.refresh());
  return {
    viewDecisions: refreshing(viewDecisions),
    showAuthors,
    startRecording: refreshing((model) => turn(model, true)),
    stopRecording: refreshing((model) => turn(model, false)),
    deleteDecisions: refreshing(deleteDecisions),
  };
}

async function viewDecisions(model: CaseModel): Promise<void> {
  const { isOn, total, decisions, notes } = await model.ask(DecisionsRequest, {});
  const withRecord: Item[] = [
    { label: '$(organization) Which agent wins here?', command: 'showAuthors' },
    { label: '$(export) Export…', command: 'exportDecisions' },
    { label: '$(graph-line) Adapt the ranking to them', command: 'adapt' },
    { label: '$(trash) Delete them all…', command: 'deleteDecisions' },
  ];
  const items: Item[] = [
    ...decisions.map(itemOf),
    ...notes.map((note) => ({ label: `$(info) ${forPicker(note)}` })),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    ...(total > 0 ? withRecord : []),
    isOn
      ? { label: '$(circle-slash) Turn recording off', command: 'stopRecording' }
      : { label: '$(record) Turn recording on', command: 'startRecording' },
  ];
  const count =
    total > decisions.length ? `The latest ${decisions.length} of ${total} decisions` : countOf(total, 'decision');
  const { command, decision } =
    (await vscode.window.showQuickPick(items, {
      title: `${count}. Recording is ${isOn ? 'on' : 'off'}.`,
      placeHolder: total > 0 ? 'Pick a decision to take it back' : 'Apply, choose or reject a candidate to make one',
      matchOnDetail: true,
    })) ?? {};
  if (command) await vscode.commands.executeCommand(`patchjury.${command}`);
  if (!decision || decision.isWithdrawn) return;
  const options = { modal: true, detail: `You ${decision.words}. No file is changed.` };
  if (await vscode.window.showWarningMessage('Take back this decision?', options, 'Take Back'))
    await model.ask(WithdrawRequest, { id: decision.id });
}

async function showAuthors(model: CaseModel): Promise<void> {
  const authors = await model.ask(AuthorsRequest, {});
  if (authors.length === 0) throw new Error('No decision is on a candidate whose agent or model is known.');
  await vscode.window.showQuickPick(
    authors.map(({ author, facts }) => ({ label: forPicker(author), detail: facts.join(' · ') })),
    {
      title: 'Which agent wins here',
      placeHolder: 'Counts of issues, with 95% intervals. Where they overlap, it may be chance.',
    },
  );
}

function itemOf(decision: ListedDecision): Item {
  const { kind, words, time, title, survival, isWithdrawn } = decision;
  return {
    label: `$(${isWithdrawn ? 'discard' : ICONS[kind]}) You ${forPicker(words)}`,
    description: `${isWithdrawn ? 'taken back · ' : ''}${new Date(time).toLocaleString()}`,
    detail: forPicker([survival, title].filter(Boolean).join(' ')),
    decision,
  };
}

async function turn(model: CaseModel, on: boolean): Promise<void> {
  await model.ask(RecordingRequest, { on });
  void vscode.window.showInformationMessage(
    on ? 'Recording is on in this repository.' : 'Recording is off in this repository. Earlier decisions are kept.',
  );
}

async function deleteDecisions(model: CaseModel): Promise<void> {
  const detail =
    'Their issues and patches go too, with the cases that hold them and the adaptation. This cannot be undone.';
  const question = 'Delete every decision recorded in this repository?';
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Delete'))) return;
  const count = await model.ask(DeleteDecisionsRequest, {});
  await model.refresh();
  void vscode.window.showInformationMessage(`Deleted ${countOf(count, 'decision')}.`);
}
