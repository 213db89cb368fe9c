import * as vscode from 'vscode';
import { SuggestRequest } from '../../server/protocol';
import type { CaseModel } from './case-model';

const LOOK_EVERY_MS = 5000;

/** Counts the worktrees in which an agent has left changes, for as long as a case without candidates is in sight. */
export class WaitingWorktrees implements vscode.Disposable {
  count = 0;
  private timer?: NodeJS.Timeout;
  private isLooking = false;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly model: CaseModel,
    private readonly isInSight: () => boolean,
  ) {}

  async look(): Promise<void> {
    const { model } = this;
    clearTimeout(this.timer);
    const isEmpty = model.current?.canApply && model.current.candidateIds.length === 0 && !model.isExample;
    if (!isEmpty) this.show(0);
    if (!isEmpty || this.isLooking || !this.isInSight()) return;
    this.isLooking = true;
    const started = Date.now();
    const found = await model.ask(SuggestRequest, {}).catch(() => []);
    this.isLooking = false;
    this.show(found.filter(({ kind }) => kind === 'worktree').length);
    // Where a look is slow, it is taken less often.
    const pause = Math.max(LOOK_EVERY_MS, 10 * (Date.now() - started));
    if (vscode.window.state.focused) this.timer = setTimeout(() => void this.look(), pause);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.changed.dispose();
  }

  private show(count: number): void {
    if (count === this.count) return;
    this.count = count;
    void vscode.commands.executeCommand('setContext', 'patchjury.hasWorktrees', count > 0);
    this.changed.fire();
  }
}
