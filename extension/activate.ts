import * as vscode from 'vscode';
import { LSPErrorCodes, ResponseError } from 'vscode-languageclient';
import { DoctorRequest } from '../server/protocol';
import { applyCandidate, undoApply } from './apply-commands';
import { addCandidates, addFiles, addFromClipboard, addWorktrees, candidatesOf } from './candidate-commands';
import { CandidateDiffs, SCHEME } from './candidate-diff';
import { chooseFolder, newCase, setBase } from './case-commands';
import { CaseModel } from './case-model';
import { createCaseView } from './case-view';
import { setIssue, setIssueFromFile, setIssueFromSelection } from './issue-commands';
import { forNotification } from './plain-text';
import { ServerConnection } from './server-connection';

type Command = (model: CaseModel, ...args: unknown[]) => Promise<unknown>;

let connection: ServerConnection | undefined;

/** Only registers. No process starts and no model loads until something is asked for. */
export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Patchjury', { log: true });
  const server = (connection = new ServerConnection(context, log));
  const model = new CaseModel(server, context.workspaceState);
  const diffs = new CandidateDiffs(model);

  const commands: Record<string, Command> = {
    setIssue,
    setIssueFromSelection,
    setIssueFromFile,
    addCandidates,
    addFiles,
    addFromClipboard,
    addWorktrees,
    setBase,
    newCase,
    chooseFolder,
    apply: applyCandidate,
    undo: undoApply,
    rank: () => model.rank(),
    remove: async (_, target) => {
      const remove = await candidatesOf(model, target, 'Remove a candidate');
      return remove.length ? model.edit({ remove }) : undefined;
    },
    openDiff: async (_, target, path) => {
      const [id] = await candidatesOf(model, target, "Open a candidate's diff");
      if (id !== undefined) await diffs.open(id, typeof path === 'string' ? path : undefined);
    },
    doctor: async () => {
      const diagnosis = await server.request(DoctorRequest, {});
      log.info(`\n${diagnosis.report}`);
      log.show(true);
      return diagnosis;
    },
  };

  context.subscriptions.push(
    log,
    createCaseView(model),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, diffs),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('patchjury') && server.stop()),
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`patchjury.${name}`, (...args: unknown[]) =>
        reportingErrors(() => command(model, ...args), log),
      ),
    ),
  );
}

async function reportingErrors(work: () => Promise<unknown>, log: vscode.LogOutputChannel): Promise<unknown> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled) return undefined;
    const message = error instanceof Error ? error.message : String(error);
    log.error(message);
    void vscode.window.showErrorMessage(forNotification(message));
    return undefined;
  }
}

export async function deactivate(): Promise<void> {
  await connection?.stop();
}
