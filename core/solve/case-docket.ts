import { randomUUID } from 'node:crypto';
import type { FailedAttempt, GeneratedCandidate } from '../authors/generate';
import { generatorRun, locatorRun } from '../case/model-runs';
import type { TrialOptions } from '../checkout/options';
import type { JudgeRequest } from '../evidence/judges/judgement';
import type { Localization } from '../locate/localization';
import { messageOf } from '../support/errors';
import type { Control } from '../support/progress';
import type { Ranking } from '../verdict/ranking';
import { OpenCase } from '../workspace/open-case';
import type { Workspace } from '../workspace/workspace';

export interface CaseListener {
  /** An agent has searched the working tree for the issue of the case. */
  onLocated?: (issue: string, found: Localization) => void;
  onCaseChanged?: () => Promise<void>;
}

type Attempt = GeneratedCandidate | FailedAttempt;

/** Enters a solve in the open case. Each candidate joins as it is finished, so that no later fault or cancel loses it. */
export class CaseDocket {
  readonly added: string[] = [];
  readonly listeners = { onCandidate: this.queue.bind(this), onFailure: this.queue.bind(this) };
  private readonly notes: string[] = [];
  private readonly batch = randomUUID();
  private admitting = Promise.resolve();

  private constructor(
    private readonly openCase: OpenCase,
    readonly question: Awaited<ReturnType<OpenCase['question']>> & { base?: string },
    private readonly listener: CaseListener,
    private readonly refines?: string,
  ) {}

  static async open(workspace: Workspace, listener: CaseListener, refines?: string): Promise<CaseDocket> {
    const openCase = new OpenCase(workspace);
    const question = { ...(await openCase.question()), base: (await openCase.view()).base };
    return new CaseDocket(openCase, question, listener, refines);
  }

  async located(found: Localization): Promise<void> {
    if (!found.agent) return;
    await this.openCase.addRun(locatorRun(found.agent));
    if (this.question.base === undefined) this.listener.onLocated?.(this.question.issue, found);
    await this.listener.onCaseChanged?.();
  }

  settled(): Promise<void> {
    return this.admitting;
  }

  /** Gathers the evidence that was asked for. What goes wrong is added to `notes`, as the candidates are ranked already. */
  async conclude(
    notes: string[],
    control: Control,
    trial?: TrialOptions,
    judge?: JudgeRequest,
  ): Promise<Ranking | undefined> {
    notes.push(...this.notes);
    if (!(judge ?? trial) || this.added.length === 0 || control.signal?.aborted) return undefined;
    try {
      await this.openCase.rank(control, trial, judge);
      const { ranking } = await this.openCase.view();
      if (judge && ranking?.judge?.ran === false) notes.push(ranking.judge.summary);
      return ranking;
    } catch (error) {
      const why = control.signal?.aborted ? 'It was stopped.' : messageOf(error);
      notes.push(`The ${judge ? 'judge' : 'tests'} did not run, so the built-in ranking stands. ${why}`);
      return undefined;
    }
  }

  private queue(attempt: Attempt): void {
    this.admitting = this.admitting
      .then(() => this.admit(attempt))
      .catch((error: unknown) => {
        this.notes.push(`${'id' in attempt ? attempt.id : 'An attempt'} could not be shown: ${messageOf(error)}`);
      });
  }

  private async admit(attempt: Attempt): Promise<void> {
    if ((await this.openCase.question()).issue !== this.question.issue) {
      if ('id' in attempt) this.notes.push(`${attempt.id} was not added, as the issue has changed.`);
      return;
    }
    await this.openCase.addRun(generatorRun(attempt, this.batch, this.refines));
    if ('id' in attempt) {
      await this.openCase.edit({ add: [{ id: attempt.id, text: attempt.patch, traceId: attempt.traceId }] });
      this.added.push(attempt.id);
      // Without the signal: what was finished before a cancel is still ranked.
      await this.openCase.rank();
    }
    await this.listener.onCaseChanged?.();
  }
}
