import * as vscode from 'vscode';
import {
  AnswerRequest,
  TrialAdviceRequest,
  type CaseView,
  type ProbeChoices,
  type TrialOptions,
} from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import { saveCandidatesFirst } from '../case/save-first';
import type { ModelSettings } from '../solve/model-settings';
import { askForSeconds, choice, optionsKey, requireTrust, RUN, withConsent } from '../tests/consent';
import { consentText, optionLines } from '../tests/trial-words';
import { forNotification } from '../ui/plain-text';

const SEARCH = 'Probes call the changed code on many inputs, to find where the candidates behave differently.';

/**
 * Runs probes with the user's consent, and takes their answers. No command hands it code, so that a link cannot supply
 * any: an expression comes only from the box on the comparison page.
 */
export class Probing {
  /** What the user last agreed to in this window. An expression on the same code needs no second question. */
  private agreed?: string;

  constructor(
    private readonly model: CaseModel,
    private readonly memory: vscode.Memento,
    private readonly models: ModelSettings,
  ) {}

  /** `onStart` is called once the user has agreed. */
  async search(onStart: () => void): Promise<CaseView | undefined> {
    const options = await this.approved();
    if (!options) return undefined;
    // A model whose download is declined is done without.
    const [model] = (await this.models.specs('prober')) ?? [];
    onStart();
    return this.run({ ...options, prober: model && { model } });
  }

  async tryExpression(expression: string): Promise<CaseView | undefined> {
    const options = await this.approved(expression);
    return options && this.run({ ...options, expression });
  }

  /** `null` takes the answer back. */
  async answer(question: string, option: string | null): Promise<void> {
    const { notes } = await this.model.ask(AnswerRequest, { question, option });
    await this.model.refresh();
    if (notes.length > 0) void vscode.window.showWarningMessage(forNotification(notes.join(' ')));
  }

  private async run(options: ProbeChoices): Promise<CaseView> {
    const agreed = subjectOf(await this.model.view(), options);
    const view = await this.model.probe(options);
    this.agreed = agreed;
    return view;
  }

  private async approved(expression?: string): Promise<ProbeChoices | undefined> {
    if (!requireTrust('Probes')) return undefined;
    const view = await this.model.view();
    if (view.candidateIds.length === 0) throw new Error('Add candidates first.');
    if (!view.canApply) throw new Error('Probes run in checkouts of a git repository, and this folder is in none.');
    if (this.model.probing) throw new Error('Probes are still running. Wait for them, or cancel.');

    const [key, secondsKey] = [optionsKey(view.root), `probe seconds ${view.root}`];
    const { test, checks, ...shared } = this.memory.get<TrialOptions>(key, {});
    const last = { ...shared, seconds: this.memory.get<number>(secondsKey) };
    const isAgreed = expression !== undefined && (await this.isStillAgreed(last));
    const options = isAgreed ? last : await this.ask(last, expression);
    if (!options || !(await saveCandidatesFirst(RUN))) return undefined;
    const { seconds, ...kept } = options;
    await Promise.all([this.memory.update(key, { test, checks, ...kept }), this.memory.update(secondsKey, seconds)]);
    return options;
  }

  /** A run reads every source afresh, so they are read first: a branch or a file may hold other code by now. */
  private async isStillAgreed(options: ProbeChoices): Promise<boolean> {
    return this.agreed !== undefined && this.agreed === subjectOf(await this.model.rank(), options);
  }

  private async ask(last: ProbeChoices, expression: string | undefined): Promise<ProbeChoices | undefined> {
    const advice = await this.model.ask(TrialAdviceRequest, {});
    const isSearch = expression === undefined;
    const title = isSearch ? 'Run probes' : 'Try an expression';
    return withConsent(last, advice, {
      title,
      question: isSearch ? "Run the candidates' code, and the issue's?" : "Run the candidates' code?",
      canRun: () => true,
      detailOf: ({ seconds, ...options }) =>
        [
          isSearch
            ? [SEARCH, ...this.models.names('prober').map(proberText)].join(' ')
            : `Expression: ${expression.slice(0, 500)}`,
          consentText(options, advice, isSearch ? 'code from the issue and code that a model wrote' : undefined),
          [...optionLines(options), ...(isSearch && seconds ? [`Search: up to ${seconds} s`] : [])].join('\n'),
        ]
          .filter(Boolean)
          .join('\n\n'),
      ownChoices: ({ seconds }) =>
        isSearch
          ? [
              choice('Time for the search', seconds ? `${seconds} s` : 'default', async () => ({
                seconds: await askForSeconds(title, 'Seconds that the search may take', seconds),
              })),
            ]
          : [],
    });
  }
}

function proberText(model: string): string {
  return `If some stay alike, ${model} is sent the issue, the patches and their outcomes, and writes more probes.`;
}

/** The code that would run, and how it would be confined. */
function subjectOf({ root, issue, base, ranking }: CaseView, options: ProbeChoices): string {
  const { setup, sandbox, wrapper, allowNetwork, allowRead } = options;
  const hashes = ranking?.candidates.map(({ hash }) => hash).sort();
  return JSON.stringify([root, issue, base, hashes, setup, sandbox, wrapper, allowNetwork, allowRead]);
}
