import * as vscode from 'vscode';
import { DoctorRequest, SCHEME } from '../server/protocol';
import { applyCandidate, undoApply } from './case/apply-commands';
import { addCandidates, addFiles, addFromClipboard, addWorktrees, candidatesOf } from './case/candidate-commands';
import { openDiff } from './case/candidate-diff';
import { CandidateFiles } from './case/candidate-files';
import { chooseFolder, newCase, setBase } from './case/case-commands';
import { CaseModel, type Command } from './case/case-model';
import { createCaseView } from './case/case-view';
import { ChangesReview } from './review/changes-review';
import { chooseModel } from './solve/choose-model';
import { compareCommands } from './compare/commands';
import { ComparePage } from './compare/compare-page';
import { decideCommands } from './decisions/decide-commands';
import { Decisions } from './decisions/decisions';
import { openEarlierCase } from './case/earlier-cases';
import { closeExample, LEAVE_EXAMPLE, openExample, openWalkthrough } from './case/example';
import { setIssueFromGitHub } from './case/github-commands';
import { setIssue, setIssueFromFile, setIssueFromSelection } from './case/issue-commands';
import { adapt, exportDecisions, resetAdaptation } from './decisions/learn-commands';
import { locationCommands } from './locate/location-commands';
import { createLocationMarks } from './locate/location-marks';
import { LocationsModel } from './locate/locations-model';
import { createLocationsView } from './locate/locations-view';
import { ISSUE_SCHEME, IssueFile, openIssue } from './case/issue-file';
import { leadToOwnFiles } from './case/own-files';
import { registerMcpServer } from './mcp-provider';
import { ModelKeys } from './solve/model-keys';
import { ModelSettings } from './solve/model-settings';
import { inEditorWords } from './solve/model-words';
import { forNotification, messageOf } from './ui/plain-text';
import { isCancellation } from './ui/progress';
import { Probing } from './probes/probing';
import { recordCommands } from './decisions/record-commands';
import { dismiss, dropClutter, dropFile, revertEdits, runServerCommand } from './case/revise-commands';
import { SERVER_SETTINGS, ServerConnection } from './server-connection';
import { distilSkills } from './solve/skill-commands';
import { SkillsTree } from './solve/skills-view';
import { Solving } from './solve/solving';
import { createStatusItem } from './case/status-item';
import { TraceDocuments } from './solve/trace-documents';
import { runTests } from './tests/trial-commands';
import { WorktreeWatch } from './case/worktree-watch';
import { workspaceStorageOf } from './workspace-storage';

let connection: ServerConnection | undefined;

/** Only registers. No process starts and no model loads until something is asked for, or a review was left on. */
export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Patchjury', { log: true });
  const server: ServerConnection = (connection = new ServerConnection(context, log, {
    onCommand: (name, argument) => reportingErrors(() => runServerCommand(model, name, argument), log),
    onCaseChange: (folder) => folder === model.folder?.uri.fsPath && resume(),
    onCrash: (isHopeless) => {
      if (!isHopeless) {
        resume();
        return;
      }
      review.mark(false);
      void vscode.window.showErrorMessage('The Patchjury server keeps stopping, so findings are no longer shown.');
    },
  }));
  const model = new CaseModel(server, context.workspaceState, workspaceStorageOf(context) ?? context.globalStorageUri);
  const files = new CandidateFiles(model);
  const review = new ChangesReview(model, server, workspaceStorageOf(context));
  const locations = new LocationsModel(model, log);
  const models = new ModelSettings(server, new ModelKeys(context.secrets));
  const solving = new Solving(model, locations, models, context.workspaceState);
  const skills = new SkillsTree(model);
  const traces = new TraceDocuments(model);
  const decisions = new Decisions(model, log);
  const probing = new Probing(model, context.workspaceState, models);
  const comparePage = new ComparePage(model, locations, decisions, probing, context.extensionUri, log);
  const worktrees = new WorktreeWatch(model, log);
  // Findings last only as long as their server, and their absence would pass for a clean review.
  const resume = (): void => void model.refresh().catch((error: unknown) => log.error(String(error)));

  let latestCommand: string | undefined;
  const commands: Record<string, Command> = {
    setIssue,
    openIssue,
    setIssueFromSelection,
    setIssueFromFile,
    setIssueFromGitHub,
    ...locationCommands(locations),
    ...compareCommands(comparePage, files),
    solve: () => solving.solve(),
    refine: (_, target) => solving.refine(target),
    judge: () => solving.judge(),
    locateWithAgent: () => solving.locate(),
    stopModels: () => solving.stop(),
    chooseModel: () => chooseModel(models),
    removeKey: () => models.keys.pickAndRemove(),
    openTrace: (_, target) => traces.openTrace(target),
    distilSkills: () => distilSkills(model, models, skills),
    refreshSkills: () => skills.refresh(),
    showJudgement: () => traces.openJudgement(),
    addCandidates,
    addFiles,
    addFromClipboard,
    addWorktrees: async (_, next) => {
      const view = await addWorktrees(model);
      // Nothing runs before the user has agreed to it.
      if (next !== 'run' || !vscode.workspace.isTrusted) return view;
      comparePage.show();
      return (await probing.search(() => comparePage.show('probes'))) ?? view;
    },
    setBase,
    newCase,
    openEarlierCase,
    openExample: () => openExample(model, server),
    closeExample,
    getStarted: () => openWalkthrough(context, () => latestCommand !== 'getStarted'),
    showLog: () => log.show(),
    ...decideCommands(decisions),
    ...recordCommands(decisions),
    exportDecisions,
    adapt,
    resetAdaptation,
    chooseFolder,
    apply: applyCandidate,
    undo: undoApply,
    dropClutter,
    dropFile,
    revertEdits,
    dismiss,
    restoreDismissed: () => model.change('patchjury.server.restoreDismissed', {}),
    reviewChanges: () => review.start(),
    stopReviewing: () => review.stop(),
    runTests: () => runTests(model, context.workspaceState),
    runProbes: () => probing.search(() => comparePage.show('probes')),
    showQuestion: () => comparePage.show('probes'),
    // Tests end at any moment, and must not take the keyboard away.
    showTrial: () => comparePage.show('tests', true),
    rank: () => model.rank(),
    remove: async (_, target) => {
      const remove = await candidatesOf(model, target, 'Remove a candidate');
      return remove.length ? model.edit({ remove }) : undefined;
    },
    openDiff: async (_, target, path, line) => {
      const [id] = await candidatesOf(model, target, "Open a candidate's diff");
      const place = typeof path === 'string' ? { path, line: typeof line === 'number' ? line : undefined } : {};
      if (id !== undefined) await Promise.all([openDiff(model, files, id, place), decisions.markOpened(id)]);
    },
    doctor: async () => {
      const diagnosis = await server.request(DoctorRequest, {});
      log.info(`\n${diagnosis.report}`);
      log.show(true);
      return diagnosis;
    },
  };

  const restartServer = (): void => {
    if (!server.isStarted) return;
    void server.stop().then(() => {
      resume();
      locations.restart();
    });
  };
  context.subscriptions.push(
    log,
    createCaseView(model, decisions, worktrees),
    createStatusItem(model),
    decisions,
    worktrees,
    registerMcpServer(context, log),
    locations,
    createLocationsView(model, locations),
    createLocationMarks(model, locations),
    review,
    comparePage,
    solving,
    skills,
    traces,
    vscode.workspace.registerFileSystemProvider(SCHEME, files, { isCaseSensitive: true }),
    vscode.workspace.registerFileSystemProvider(ISSUE_SCHEME, new IssueFile(model)),
    leadToOwnFiles(model),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (SERVER_SETTINGS.some((name) => change.affectsConfiguration(`patchjury.${name}`))) restartServer();
    }),
    // The server runs git's filters only if it was started in a trusted workspace.
    vscode.workspace.onDidGrantWorkspaceTrust(restartServer),
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`patchjury.${name}`, (...args: unknown[]) =>
        reportingErrors(async () => {
          latestCommand = name;
          // Only the name: an argument may be an issue or a patch.
          log.info(`Command ${name}`);
          if (model.isExample && LEAVE_EXAMPLE.has(name) && vscode.workspace.workspaceFolders?.length)
            await model.chooseFolder();
          if (model.isExample && /^(setIssue|add)/.test(name))
            throw new Error('This is the example, which is not kept. Open the folder that your patches are for.');
          return command(model, ...args);
        }, log),
      ),
    ),
  );
  void reportingErrors(() => review.resume(), log);
}

async function reportingErrors(work: () => unknown, log: vscode.LogOutputChannel): Promise<unknown> {
  try {
    return await work();
  } catch (error) {
    if (isCancellation(error)) return undefined;
    const message = inEditorWords(messageOf(error));
    log.error(message);
    void vscode.window.showErrorMessage(forNotification(message));
    return undefined;
  }
}

export async function deactivate(): Promise<void> {
  await connection?.stop();
}
