import * as vscode from 'vscode';
import { CompareRequest, type CaseView, type Comparison } from '../../server/protocol';
import type { CaseModel, ProbeRun } from '../case/case-model';
import type { Decisions } from '../decisions/decisions';
import type { LocationsModel } from '../locate/locations-model';
import type { Probing } from '../probes/probing';
import { inEditorWords } from '../solve/model-words';
import { forNotification, messageOf } from '../ui/plain-text';
import { isCancellation } from '../ui/progress';
import { buildSheet, failureSheet } from './build-sheet';
import { picksOf } from './map-section';
import { pageHtml } from './page-html';
import { readMessage } from './page-messages';
import { previewOf } from './partial-apply';
import type { FromPage, Progress, Sheet, ToPage } from './sheet';

const VIEW_TYPE = 'patchjury.compare';
/** How the search starts a message about a difference. */
const FOUND = 'They differ on ';
const MOST_FOUND = 6;
const CONTENT: vscode.WebviewOptions = { enableScripts: true, localResourceRoots: [] };

function showFailure(error: unknown): void {
  void vscode.window.showErrorMessage(forNotification(messageOf(error)));
}

function progressOf(run: ProbeRun | undefined): Progress | undefined {
  if (!run) return undefined;
  const status = run.messages.findLast((message) => !message.startsWith(FOUND)) ?? '';
  const found = run.messages.flatMap((message) => (message.startsWith(FOUND) ? message.slice(FOUND.length) : []));
  return { isSearch: run.isSearch, status, found: [...new Set(found)].slice(0, MOST_FOUND) };
}

/** The comparison page. It follows the case while it is in sight, and does all but probing through commands. */
export class ComparePage implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private sheet?: Sheet;
  private compared?: { view: CaseView; comparison: Promise<Comparison>; cancellation: vscode.CancellationTokenSource };
  private isListening = false;
  /** The section to scroll to, once the page has it. */
  private wanted?: string;
  /** From the moment that an expression is sent, which is before anything runs. */
  private isTrying = false;
  private updates = 0;
  private choices = 0;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly model: CaseModel,
    private readonly locations: LocationsModel,
    private readonly decisions: Decisions,
    private readonly probing: Probing,
    private readonly home: vscode.Uri,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.listeners = vscode.Disposable.from(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => {
          if (this.panel) panel.dispose();
          else this.adopt(panel);
          return Promise.resolve();
        },
      }),
      model.onDidShow(() => void this.update()),
      model.onDidProbe(() => this.showProgress()),
      locations.onDidChange(() => void this.update()),
      decisions.onDidChange(() => void this.update()),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => uri.scheme === 'file' && this.reread()),
    );
  }

  show(section?: string, preserveFocus = false): void {
    const options = { ...CONTENT, enableFindWidget: true, retainContextWhenHidden: true };
    const place = { viewColumn: vscode.ViewColumn.Active, preserveFocus };
    this.wanted = section;
    if (this.panel) this.panel.reveal(undefined, preserveFocus);
    else this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'Compare', place, options));
    if (section !== undefined) void this.update();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const { webview } = (this.panel = panel);
    this.isListening = false;
    panel.iconPath = vscode.Uri.joinPath(this.home, 'media', 'compare.svg');
    webview.options = CONTENT;
    webview.html = pageHtml(this.home.fsPath);
    webview.onDidReceiveMessage((data) => {
      const message = readMessage(data, this.sheet);
      if (message) this.answer(message).catch(showFailure);
      else this.log.warn('A message from the comparison page was malformed or out of date, and was ignored.');
    });
    let wasVisible = panel.visible;
    panel.onDidChangeViewState(() => {
      if (panel.visible && !wasVisible) this.reread();
      wasVisible = panel.visible;
    });
    panel.onDidDispose(() => (this.panel = this.sheet = this.compared = undefined));
  }

  /** The command line may have changed the case, and the user the files that the candidates must fit. */
  private reread(): void {
    if (this.panel?.visible) this.model.refresh().catch((error: unknown) => this.showSheet(failureSheet(error)));
  }

  private async update(): Promise<void> {
    if (!this.panel?.visible) return;
    const own = ++this.updates;
    let sheet: Sheet;
    try {
      const view = await this.model.view();
      const comparison = await this.comparisonOf(view);
      const places = this.locations.view?.places ?? [];
      sheet = buildSheet({ view, comparison, places, outcomes: this.decisions.outcomes });
    } catch (error) {
      sheet = failureSheet(error);
    }
    if (own === this.updates) this.showSheet(sheet);
  }

  private comparisonOf(view: CaseView): Promise<Comparison> {
    if (this.compared?.view === view) return this.compared.comparison;
    this.compared?.cancellation.cancel();
    const cancellation = new vscode.CancellationTokenSource();
    const comparison = this.model.ask(CompareRequest, {}, { token: cancellation.token });
    this.compared = { view, comparison, cancellation };
    return comparison;
  }

  private get progress(): Progress | undefined {
    return progressOf(this.model.probing) ?? (this.isTrying ? { isSearch: false, status: '', found: [] } : undefined);
  }

  private showSheet(sheet: Sheet): void {
    this.sheet = sheet;
    this.post({ kind: 'sheet', sheet, reveal: this.wanted, progress: this.progress });
    if (this.isListening) this.wanted = undefined;
  }

  /** The end comes with the next sheet, so that the last results are not shown for a moment before the new ones. */
  private showProgress(): void {
    const progress = this.progress;
    if (progress) this.post({ kind: 'progress', progress });
    else void this.update();
  }

  private async tryExpression(expression: string): Promise<void> {
    if (this.isTrying) return;
    this.isTrying = true;
    this.post({ kind: 'tried' });
    this.showProgress();
    await this.probing.tryExpression(expression).catch((error: unknown) => {
      if (!isCancellation(error)) this.post({ kind: 'tried', problem: inEditorWords(messageOf(error)) });
    });
    this.isTrying = false;
    this.showProgress();
  }

  private async answer(message: FromPage): Promise<unknown> {
    const run = (name: string, ...args: unknown[]): Thenable<unknown> =>
      vscode.commands.executeCommand(`patchjury.${name}`, ...args);
    switch (message.kind) {
      case 'ready':
        this.isListening = true;
        this.reread();
        return;
      case 'command':
        return run(message.name);
      case 'open':
        return run('openDiff', message.id, message.path, message.line);
      case 'apply':
        return run('apply', message.id);
      case 'apply-with-tests':
        return run('apply', message.id, { withTests: true });
      case 'reject':
        return run('rejectCandidate', { id: message.id });
      case 'more':
        return run('candidateActions', message.id);
      case 'refine':
        return run('refine', message.id);
      case 'edit':
        return run('editCandidate', message.id);
      case 'answer':
        return this.probing.answer(message.question, message.option);
      case 'try':
        return this.tryExpression(message.expression);
      case 'cancel-probes':
        return this.model.probing?.cancel();
      case 'chose': {
        const { hunks } = message;
        const own = ++this.choices;
        const warnings = await previewOf(this.model, { picks: picksOf(hunks) }).then(
          ({ conflicts, cautions }) => [...conflicts.map((conflict) => `Conflict: ${conflict}`), ...cautions],
          (error: unknown) => [messageOf(error)],
        );
        // The answer to an earlier tick may come last, and would wipe this warning.
        if (own === this.choices) this.post({ kind: 'warnings', hunks, warnings });
        return;
      }
      case 'apply-chosen':
      case 'branch-chosen': {
        const name = message.kind === 'apply-chosen' ? 'applyParts' : 'applyToBranch';
        if (await run(name, { picks: picksOf(message.hunks) })) this.post({ kind: 'applied' });
        return;
      }
    }
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }
}
