import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { ExampleRequest, type CaseView } from '../../server/protocol';
import type { CaseModel } from './case-model';
import type { ServerConnection } from '../server-connection';

/** These are about the user's own files, so they leave the example for the user's folder. */
export const LEAVE_EXAMPLE = new Set([
  'setIssue',
  'addCandidates',
  'addFromClipboard',
  'addFiles',
  'addWorktrees',
  'setIssueFromSelection',
  'setIssueFromFile',
  'setIssueFromGitHub',
  'distilSkills',
  'newCase',
  'openEarlierCase',
]);

/** Ranks the built-in example, in a repository of its own in the extension's storage. */
export async function openExample(model: CaseModel, server: ServerConnection): Promise<CaseView> {
  const { issue, sources } = await server.request(ExampleRequest, { folder: model.example.uri.fsPath });
  await model.chooseFolder(model.example);
  await vscode.commands.executeCommand('patchjury.case.focus');
  const view = await model.view();
  const isWhole = view.issue === issue && sources.every(({ id }) => view.candidateIds.includes(id));
  return isWhole && view.ranking ? view : model.edit({ reset: true, issue, add: sources });
}

export async function closeExample(model: CaseModel): Promise<void> {
  if (model.isExample) await model.chooseFolder();
  await vscode.commands.executeCommand('patchjury.case.focus');
}

const WALKTHROUGH = { repeats: 6, pauseMs: 1000 };

/**
 * VS Code takes in walkthroughs up to five seconds after it first shows one, and until then it shows its own. Nothing
 * tells which is shown, so ours is asked for again for that long, unless the user has gone on to something else.
 */
export async function openWalkthrough({ extension }: vscode.ExtensionContext, hasGoneOn: () => boolean): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#start`, false);
  await open();
  for (let repeat = 0; repeat < WALKTHROUGH.repeats; repeat++) {
    await sleep(WALKTHROUGH.pauseMs);
    // Of the built-in pages, the walkthroughs' has no input.
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    if (hasGoneOn() || !activeTab || activeTab.input !== undefined || activeTab.label.includes('Patchjury')) return;
    await open();
  }
}
