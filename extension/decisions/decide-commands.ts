import * as vscode from 'vscode';
import { DecideRequest, WithdrawRequest, type Criterion, type Decided, type Verdict } from '../../server/protocol';
import { candidatesOf } from '../case/candidate-commands';
import type { CaseModel, Command } from '../case/case-model';
import type { Decisions } from './decisions';
import { forNotification, messageOf } from '../ui/plain-text';
import { Row } from '../ui/row';

const REASONS: Record<Criterion, [label: string, description: string]> = {
  approach: ['Approach', 'It goes about it the wrong way'],
  precision: ['Precision', 'It does not do quite what the issue asks'],
  minimality: ['Minimality', 'It changes more than it needs to'],
  'side-effects': ['Side effects', 'It breaks something else'],
  consistency: ['Consistency', 'It does not fit the code around it'],
};

/** Choosing and rejecting, which change no file. Each takes a row, an id, or `{ id, criterion }`. */
export function decideCommands(decisions: Decisions): Record<string, Command> {
  async function decide(model: CaseModel, verdict: Verdict, words: string): Promise<Decided> {
    const folder = model.folderPath;
    const decided = await model.ask(DecideRequest, { verdict });
    await decisions.refresh();
    const announce = async ({ recorded: id, notes }: Decided): Promise<void> => {
      const message = [...(id === undefined ? [] : [`${words} No file was changed.`]), ...notes].join(' ');
      if (!(await vscode.window.showInformationMessage(forNotification(message), id ? 'Take Back' : 'Turn On'))) return;
      if (model.folderPath !== folder) throw new Error('That was in another folder.');
      await (id ? model.ask(WithdrawRequest, { id }) : vscode.commands.executeCommand('patchjury.startRecording'));
      await decisions.refresh();
    };
    announce(decided).catch((error: unknown) => vscode.window.showErrorMessage(forNotification(messageOf(error))));
    return decided;
  }

  return {
    chooseCandidate: async (model, target) => {
      const [id] = await candidatesOf(model, argumentOf(target).subject, 'Choose a candidate without applying it');
      return id === undefined ? undefined : decide(model, { kind: 'choose', id }, `Chose ${id}.`);
    },
    alsoRight: async (model, target) => {
      const [id] = await candidatesOf(model, argumentOf(target).subject, 'Which candidate is right too?');
      return id === undefined ? undefined : decide(model, { kind: 'also-right', id }, `${id} is also right.`);
    },
    rejectCandidate: async (model, target) => {
      const { subject, criterion } = argumentOf(target);
      const ids = await candidatesOf(model, subject, 'Reject a candidate');
      const names = ids.join(' = ');
      const reason = ids.length > 0 && (criterion ? { criterion } : await askWhy(`Reject ${names}`));
      return reason ? decide(model, { kind: 'reject', ids, ...reason }, `Rejected ${names}.`) : undefined;
    },
    rejectAll: async (model, target) => {
      if (!(await model.view()).ranking) throw new Error('There are no ranked candidates yet.');
      const { criterion } = argumentOf(target);
      const reason = criterion ? { criterion } : await askWhy('Reject every candidate');
      return reason && decide(model, { kind: 'reject-all', ...reason }, 'Rejected every candidate.');
    },
  };
}

function argumentOf(target: unknown): { subject: unknown; criterion?: Criterion } {
  if (target instanceof Row || typeof target !== 'object') return { subject: target };
  const { id, criterion } = (target ?? {}) as { id?: unknown; criterion?: Criterion };
  return { subject: id, criterion };
}

/** Undefined if the user thinks better of it. */
async function askWhy(title: string): Promise<{ criterion?: Criterion } | undefined> {
  const items: (vscode.QuickPickItem & { criterion?: Criterion })[] = [
    { label: 'Give no reason' },
    ...Object.entries(REASONS).map(([name, [label, description]]) => ({
      label,
      description,
      criterion: name as Criterion,
    })),
  ];
  const picked = await vscode.window.showQuickPick(items, { title, placeHolder: 'What is wrong with it?' });
  return picked && { criterion: picked.criterion };
}
