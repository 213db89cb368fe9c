import * as vscode from 'vscode';
import {
  JudgeRequest,
  SolveRequest,
  type CaseView,
  type GenerationMode,
  type JudgeKind,
  type LocationsView,
  type ModelSpec,
  type SolveParams,
  type SolveResult,
} from '../../server/protocol';
import { candidatesOf } from '../case/candidate-commands';
import { VIEW_ID, type CaseModel } from '../case/case-model';
import { chooseFor } from './choose-model';
import { setIssue } from '../case/issue-commands';
import type { LocationsModel } from '../locate/locations-model';
import { userSetting, type ModelSettings, type Role } from './model-settings';
import { inEditorWords, tokensOf } from './model-words';
import { countOf, forNotification } from '../ui/plain-text';
import { withProgress } from '../ui/progress';
import { saveCandidatesFirst, unsavedFiles } from '../case/save-first';
import type { RequestControl } from '../server-connection';
import { trialForJudge } from '../tests/trial-commands';

const JUDGES: (vscode.QuickPickItem & { judge: JudgeKind })[] = [
  { label: '$(law) Reason', detail: 'Compares the patches in groups, and votes on which are correct', judge: 'reason' },
  {
    label: '$(checklist) Grade',
    detail: 'Reads the repository, scores each patch, and reports findings on its lines',
    judge: 'grade',
  },
];

/** The commands that ask a language model. None takes a model as an argument, so a link cannot supply one. */
export class Solving implements vscode.Disposable {
  private running?: { cancellation: vscode.CancellationTokenSource; folder: string; issue: string };
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly model: CaseModel,
    private readonly locations: LocationsModel,
    private readonly models: ModelSettings,
    private readonly memory: vscode.Memento,
  ) {
    this.listener = model.onDidShow(({ issue, runs }) => {
      if (!this.running) return;
      if (issue !== this.running.issue || model.folderPath !== this.running.folder) this.stop();
      else if (runs.at(-1)?.role === 'locator') void locations.reread();
    });
  }

  async solve(): Promise<SolveResult | undefined> {
    this.checkIdle();
    if (!(await this.model.refresh()).canApply)
      throw new Error('Solve needs a git repository. Run "git init" in this folder.');
    const models = (await this.hasIssue()) && (await this.required('generator'));
    if (!models) return undefined;
    const kind = userSetting('solve.judge') as JudgeKind | 'off';
    // An optional model whose download is declined is done without.
    const [locator] = (await this.models.specs('locator')) ?? [];
    const [model] = (kind !== 'off' && (await this.models.specs('judge'))) || [];
    const judge = kind !== 'off' && model ? { kind, model } : undefined;
    return this.generate('Solving', { models, locator, judge, count: Number(userSetting('solve.candidates')) });
  }

  async refine(target: unknown): Promise<SolveResult | undefined> {
    this.checkIdle();
    const ids = await candidatesOf(this.model, target, 'Refine a candidate');
    const [id] = ids;
    const models = id !== undefined && (await saveCandidatesFirst('Refine', ids)) && (await this.required('generator'));
    if (!models) return undefined;
    const instruction = await vscode.window.showInputBox({
      title: `Refine ${id}`,
      prompt:
        'What should change? Leave it empty to mend its findings, its failing tests and what goes against your answers.',
      ignoreFocusOut: true,
    });
    if (instruction === undefined) return undefined;
    return this.generate(`Refining ${id}`, {
      models,
      count: 1,
      refine: { id, instruction: instruction.trim() || undefined },
    });
  }

  async judge(): Promise<CaseView | undefined> {
    this.checkIdle();
    if ((await this.model.view()).candidateIds.length === 0)
      throw new Error('Add candidates first, or have Solve write some.');
    const kind = (await vscode.window.showQuickPick(JUDGES, { title: 'Ask a judge' }))?.judge;
    const [model] = (kind && (await this.required('judge'))) ?? [];
    const approved = kind && model && (await trialForJudge(this.model, this.memory, kind));
    if (!approved || !(await saveCandidatesFirst('Judge'))) return undefined;
    const view = await this.run('Judging', (control) =>
      this.model.ask(JudgeRequest, { judge: { kind, model }, ...approved }, control),
    );
    const report = view.ranking?.judge;
    if (report?.ran) void announce(`${report.summary} ${tokensOf(report.usage)} used.`, 'done');
    else if (report) void announce(report.summary, 'failed');
    return view;
  }

  async locate(): Promise<LocationsView | undefined> {
    const [locator] = ((await this.hasIssue()) && (await this.required('locator'))) || [];
    if (!locator) return undefined;
    await vscode.commands.executeCommand('patchjury.locations.focus', { preserveFocus: true });
    const view = await this.locations.locate({ locator });
    await this.model.refresh();
    if (view?.agent?.chosen.length === 0) void announce(view.notes[0] ?? '', 'failed');
    return view;
  }

  stop(): void {
    this.running?.cancellation.cancel();
  }

  dispose(): void {
    this.stop();
    this.listener.dispose();
  }

  private checkIdle(): void {
    if (this.running) throw new Error('A model is still at work on this case. Wait for it, or stop it.');
  }

  private async hasIssue(): Promise<boolean> {
    return !!((await this.model.view()).issue.trim() || (await setIssue(this.model))?.issue.trim());
  }

  /** The role's models, chosen now if it has none. */
  private async required(role: Role): Promise<ModelSpec[] | undefined> {
    if (this.models.names(role).length === 0 && !(await chooseFor(this.models, role))) return undefined;
    return this.models.specs(role);
  }

  private async generate(title: string, params: Omit<SolveParams, 'folder'>): Promise<SolveResult> {
    const mode = userSetting('solve.mode') as GenerationMode;
    const result = await this.run(title, (control) =>
      this.model.ask(SolveRequest, { ...params, mode, unsaved: unsavedFiles() }, control),
    );
    const { added, problems, notes, usage, isCancelled } = result;
    const written = added.length ? `Wrote ${countOf(added.length, 'candidate')}` : 'No candidate was written';
    const message = [
      `${isCancelled ? 'Stopped. ' : ''}${written}.`,
      ...(problems.length ? [`${countOf(problems.length, 'attempt')} failed: ${problems[0] ?? ''}`] : []),
      ...notes,
      ...(usage.inputTokens > 0 ? [`${tokensOf(usage)} used.`] : []),
    ];
    const hasFault = problems.length > 0 || (params.judge && !isCancelled && !result.view.ranking?.judge?.ran);
    void announce(message.join(' '), hasFault ? 'failed' : 'done');
    return result;
  }

  private async run<T>(title: string, work: (control: RequestControl) => Promise<T>): Promise<T> {
    const { issue } = await this.model.view();
    this.checkIdle();
    const cancellation = new vscode.CancellationTokenSource();
    this.running = { cancellation, folder: this.model.folderPath, issue };
    this.model.showActivity(title);
    void vscode.commands.executeCommand(`${VIEW_ID}.focus`, { preserveFocus: true });
    try {
      return await withProgress({ title, viewId: VIEW_ID }, cancellation, ({ token, onProgress }) =>
        work({ token, onProgress: (message) => onProgress?.(inEditorWords(message)) }),
      );
    } finally {
      await this.model.refresh().catch(() => undefined);
      this.running = undefined;
      this.model.showActivity(undefined);
    }
  }
}

async function announce(text: string, outcome: 'done' | 'failed'): Promise<void> {
  const message = forNotification(inEditorWords(text));
  if (outcome === 'done') void vscode.window.showInformationMessage(message);
  else if (await vscode.window.showWarningMessage(message, 'Choose Model'))
    await vscode.commands.executeCommand('patchjury.chooseModel');
}
