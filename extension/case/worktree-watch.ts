import * as vscode from 'vscode';
import { WorktreesRequest } from '../../server/protocol';
import type { CaseModel } from './case-model';
import { messageOf } from '../ui/plain-text';
import { isCancellation } from '../ui/progress';
import { unsavedCandidateDocuments } from './save-first';

// An agent writes in bursts.
const PAUSE_MS = 1500;

/** Ranks again when a worktree of the case changes. Where that would lose something, it only marks the worktree. */
export class WorktreeWatch implements vscode.Disposable {
  /** The candidates whose worktrees have moved on from what is shown. */
  outdated: string[] = [];
  private subject?: string;
  private timer?: NodeJS.Timeout;
  private isChecking = false;
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly model: CaseModel,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.listeners = vscode.Disposable.from(
      model.onDidShow(({ root, candidateIds, ranking }) => {
        const subject = JSON.stringify([root, candidateIds, ranking?.candidates.map(({ hash }) => hash)]);
        if (subject === this.subject && this.outdated.length === 0) return;
        if (subject !== this.subject) this.outdated = [];
        this.subject = subject;
        this.soon();
      }),
      model.onDidClose(() => this.watch([])),
      // A system may run out of file watchers.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.watchers.size > 0 && this.soon()),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.watch([]);
    this.listeners.dispose();
  }

  private soon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (this.isChecking || this.model.isWorking) {
        this.soon();
        return;
      }
      this.isChecking = true;
      void this.check()
        .catch((error: unknown) => isCancellation(error) || this.log.warn(messageOf(error)))
        .finally(() => (this.isChecking = false));
    }, PAUSE_MS);
  }

  private async check(): Promise<void> {
    const { model, subject } = this;
    if (!model.hasCase || !model.folder) return;
    const { revised, candidateIds } = await model.view();
    const worktrees = candidateIds.length > 0 ? await model.ask(WorktreesRequest, {}) : [];
    if (subject !== this.subject || model.isWorking) {
      this.soon();
      return;
    }
    this.watch(worktrees.map(({ path }) => path));
    const ids = worktrees.filter(({ hasChanged }) => hasChanged).map(({ id }) => id);
    const isEdited = revised.some(({ id }) => ids.includes(id)) || unsavedCandidateDocuments(ids).length > 0;
    if (ids.length > 0 && model.canRankUnasked && !isEdited) {
      this.log.info('A worktree has changed, so the case is ranked again.');
      this.outdated = [];
      await model.rank();
    } else if (ids.join() !== this.outdated.join()) {
      this.outdated = ids;
      this.changed.fire();
    }
  }

  private watch(paths: readonly string[]): void {
    for (const [path, watcher] of this.watchers) {
      if (paths.includes(path)) continue;
      watcher.dispose();
      this.watchers.delete(path);
    }
    for (const path of paths.filter((one) => !this.watchers.has(one))) {
      const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(vscode.Uri.file(path), '**'));
      for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) event(() => this.soon());
      this.watchers.set(path, watcher);
      // What was written before the watcher began would go unseen.
      this.soon();
    }
  }
}
