import * as vscode from 'vscode';
import {
  LocateRequest,
  LocationsRequest,
  MarkRequest,
  PrepareRequest,
  type CaseView,
  type LocationsView,
  type MarkParams,
  type ModelSpec,
} from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import { messageOf } from '../ui/plain-text';
import { isCancellation, withProgress } from '../ui/progress';
import { unsavedFiles } from '../case/save-first';

export const LOCATIONS_VIEW_ID = 'patchjury.locations';
const PAUSE_MS = 300;

/** Where the issue of the case points. It follows the case, and the files as they are saved. */
export class LocationsModel implements vscode.Disposable {
  view?: LocationsView;
  /** Why the last search gave no answer. */
  failure?: string;
  private subject?: { folder: string; issue: string; focus?: string };
  private running?: vscode.CancellationTokenSource;
  private isOutdated = false;
  private timer?: NodeJS.Timeout;
  private readonly prepared = new Set<string>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly model: CaseModel,
    private readonly log: vscode.LogOutputChannel,
  ) {
    const { onDidSaveTextDocument, onDidCreateFiles, onDidDeleteFiles, onDidRenameFiles } = vscode.workspace;
    this.listeners = vscode.Disposable.from(
      model.onDidShow((view) => this.follow(view)),
      onDidSaveTextDocument(({ uri }) => uri.scheme === 'file' && this.soon()),
      ...[onDidCreateFiles, onDidDeleteFiles, onDidRenameFiles].map((event) => event(() => this.soon())),
    );
  }

  get isLocating(): boolean {
    return this.running !== undefined;
  }

  get isAnswered(): boolean {
    return this.view !== undefined && this.view.outcome !== 'not-located';
  }

  get hasIssue(): boolean {
    return !!this.subject?.issue.trim();
  }

  /** A failure is shown in the view. A quiet search keeps its progress to the status bar. */
  async locate({ quietly = false, locator }: { quietly?: boolean; locator?: ModelSpec } = {}): Promise<
    LocationsView | undefined
  > {
    this.halt();
    const own = (this.running = new vscode.CancellationTokenSource());
    if (!quietly) this.show(this.view);
    const params = { unsaved: unsavedFiles(), locator };
    const where = { title: 'Locating the issue', viewId: quietly ? undefined : LOCATIONS_VIEW_ID };
    let view: LocationsView | undefined;
    let failure: string | undefined;
    try {
      view = await withProgress(where, own, (control) => this.model.ask(LocateRequest, params, control));
    } catch (error) {
      if (!isCancellation(error)) this.log.error((failure = messageOf(error)));
    }
    if (this.running !== own) return undefined;
    this.running = undefined;
    this.show(view ?? this.view, failure);
    if (view) this.prepare();
    if (view && this.isOutdated) this.soon();
    return view;
  }

  async mark(change: Omit<MarkParams, 'folder'>): Promise<LocationsView | undefined> {
    await this.model.view();
    const { subject } = this;
    const view = await this.model.ask(MarkRequest, change);
    if (this.subject !== subject) return view;
    delete subject?.focus;
    this.show(view, this.failure);
    // A server that has started since the last search has forgotten it.
    return view.outcome === 'not-located' && this.hasIssue && !this.running ? this.locate() : view;
  }

  /** For a server that starts with other settings. */
  restart(): void {
    this.prepared.clear();
    if (this.hasIssue) void this.locate();
  }

  dispose(): void {
    this.halt();
    this.listeners.dispose();
  }

  private follow({ issue, focus }: CaseView): void {
    const earlier = this.subject;
    const now = { folder: this.model.folderPath, issue, focus: JSON.stringify(focus) };
    const isSameQuestion = earlier?.folder === now.folder && earlier.issue === issue;
    if (isSameQuestion && earlier.focus === now.focus) return;
    this.subject = now;
    if (!isSameQuestion) {
      this.halt();
      this.show(undefined);
    }
    if (this.hasIssue && !isSameQuestion) void this.locate();
    else void this.reread();
  }

  /** Pins can change without a search: by a new case, or in another window. Solve can bring an agent's answer. */
  async reread(): Promise<void> {
    const { subject } = this;
    const view = await this.model.ask(LocationsRequest, {}).catch(() => undefined);
    if (!view || this.subject !== subject) return;
    if (view.outcome === 'not-located' && this.isAnswered && !this.view?.agent) this.soon();
    else this.show(view, this.failure);
  }

  /** A search under way is left to finish, or saving would keep starting the first indexing over. */
  private soon(): void {
    // An agent's answer was paid for, so only the user replaces it.
    if (this.view?.agent?.chosen.length) return;
    if (this.running) this.isOutdated = true;
    // After a cancel, indexing must not come back unasked.
    else if (this.isAnswered) this.timer ??= setTimeout(() => void this.locate({ quietly: true }), PAUSE_MS);
  }

  private halt(): void {
    clearTimeout(this.timer);
    this.running?.cancel();
    this.timer = this.running = undefined;
    this.isOutdated = false;
  }

  private prepare(): void {
    const folder = this.model.folderPath;
    if (this.prepared.has(folder)) return;
    this.prepared.add(folder);
    withProgress({ title: 'Patchjury is indexing' }, new vscode.CancellationTokenSource(), (control) =>
      this.model.ask(PrepareRequest, {}, control),
    ).catch((error: unknown) => isCancellation(error) || this.log.warn(messageOf(error)));
  }

  private show(view: LocationsView | undefined, failure?: string): void {
    this.view = view;
    this.failure = failure;
    void vscode.commands.executeCommand('setContext', 'patchjury.hasIssue', this.hasIssue);
    this.changed.fire();
  }
}
