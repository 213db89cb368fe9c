import { randomUUID } from 'node:crypto';
import {
  generatorRun,
  InputError,
  JUDGE_KINDS,
  locatorRun,
  messageOf,
  totalUsage,
  type CaseView,
  type ChatModel,
  type Control,
  type FailedAttempt,
  type GeneratedCandidate,
  type GenerateRequest,
  type JudgeRequest,
  type Usage,
} from '../../core';
import { CaseChanged, type JudgeChoice, type SolveParams, type SolveResult } from '../protocol';
import { unsavedTexts, type Locating, type Subject } from './locating';
import type { Session } from './session';

export async function openJudge(
  { patchjury }: Session,
  { kind, model }: JudgeChoice,
  control: Control,
): Promise<JudgeRequest> {
  if (!JUDGE_KINDS.includes(kind)) throw new InputError(`A judge is one of ${JUDGE_KINDS.join(', ')}.`);
  return { kind, model: await patchjury.models.open(model, control) };
}

/** Each candidate joins the case as it is finished, so that no later fault or cancel can lose it. */
export async function solve(
  session: Session,
  locating: Locating,
  { workspace, openCase, control, show }: Subject & { show: () => Promise<CaseView> },
  params: SolveParams,
): Promise<SolveResult> {
  const { patchjury, connection } = session;
  const { folder, count, mode = 'tools', refine } = params;
  if (!['tools', 'one-shot'].includes(mode)) throw new InputError('The mode must be tools or one-shot.');
  const solver = patchjury.solver(workspace);
  // All are opened first, so that a fault in the judge's settings costs no tokens.
  const models: ChatModel[] = [];
  for (const spec of params.models) models.push(await patchjury.models.open(spec, control));
  const locator = params.locator && (await patchjury.models.open(params.locator, control));
  const judge = params.judge && (await openJudge(session, params.judge, control));

  const question = await openCase.question();
  const { base } = await openCase.view();
  const [added, notes, spent]: [string[], string[], Usage[]] = [[], [], []];
  const announce = (): Promise<void> => connection.sendNotification(CaseChanged, { folder });

  const locate: GenerateRequest['locate'] =
    locator &&
    (async (root, request, within) => {
      const found = await patchjury.locateWithAgent(root, request, locator, within);
      if (found.agent) {
        spent.push(found.agent.usage);
        await openCase.addRun(locatorRun(found.agent));
      }
      // The Locations view is of the working tree.
      if (base === undefined) locating.keep(workspace, question.issue, found);
      await announce();
      return found;
    });

  const batch = randomUUID();
  const admit = async (attempt: GeneratedCandidate | FailedAttempt): Promise<void> => {
    if ((await openCase.question()).issue !== question.issue) {
      if ('id' in attempt) notes.push(`${attempt.id} was not added, as the issue has changed.`);
      return;
    }
    await openCase.addRun(generatorRun(attempt, batch, refine?.id));
    if ('id' in attempt) {
      await openCase.edit({ add: [{ id: attempt.id, text: attempt.patch, traceId: attempt.traceId }] });
      added.push(attempt.id);
      // Without the signal: what was finished before a cancel is still ranked.
      await openCase.rank();
    }
    await announce();
  };
  let admitting = Promise.resolve();
  const inTurn = (attempt: GeneratedCandidate | FailedAttempt): void => {
    admitting = admitting
      .then(() => admit(attempt))
      .catch((error: unknown) => {
        notes.push(`${'id' in attempt ? attempt.id : 'An attempt'} could not be shown: ${messageOf(error)}`);
      });
  };

  const unsaved = await unsavedTexts(params, workspace);
  const request = { ...question, base, unsaved, mode, locate, locator: { encoder: session.options.encoder } };
  const options = { ...control, models, count, onCandidate: inTurn, onFailure: inTurn };
  const generation = await (
    refine
      ? solver.refine({ ...request, candidate: { inCase: refine.id }, instruction: refine.instruction }, options)
      : solver.generate(request, options)
  ).finally(() => admitting);

  if (judge && added.length > 0 && !control.signal?.aborted) {
    try {
      await openCase.rank(control, undefined, judge);
      const report = (await openCase.view()).ranking?.judge;
      if (report) spent.push(report.usage);
      if (report && !report.ran) notes.push(report.summary);
    } catch (error) {
      const why = control.signal?.aborted ? 'It was stopped.' : messageOf(error);
      notes.push(`The judge did not run, so the embedded ranking stands. ${why}`);
    }
  }
  return {
    view: await show(),
    added,
    problems: generation.failures.filter(({ ending }) => ending !== 'cancelled').map(({ problem }) => problem),
    usage: totalUsage([generation.usage, ...spent]),
    isCancelled: control.signal?.aborted ?? false,
    notes: [...generation.notes, ...notes],
  };
}
