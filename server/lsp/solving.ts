import { InputError, JUDGE_KINDS, type JudgeChoice } from '../../core';
import { CaseChanged, type SolveParams, type SolveResult } from '../protocol';
import { unsavedTexts, type Locating } from './locating';
import type { Context } from './requests';
import type { Session } from './session';

export function checkedJudge({ kind, model }: JudgeChoice): JudgeChoice {
  if (!JUDGE_KINDS.includes(kind)) throw new InputError(`A judge is one of ${JUDGE_KINDS.join(', ')}.`);
  return { kind, model };
}

export async function solve(
  { connection, options }: Session,
  locating: Locating,
  { jury, control, show }: Context,
  params: SolveParams,
): Promise<SolveResult> {
  const { folder, models, count, mode, refine } = params;
  const { root } = await jury.describe();
  const { generation, added, usage } = await jury.solve(
    {
      ...{ into: 'case', models, mode, locator: { encoder: options.encoder } },
      unsaved: await unsavedTexts(params, jury),
      agent: params.locator && { model: params.locator },
      judge: params.judge && checkedJudge(params.judge),
      refine: refine && { candidate: { inCase: refine.id }, instruction: refine.instruction },
    },
    {
      ...control,
      count,
      onLocated: (issue, found) => locating.keep(root, issue, found),
      onCaseChanged: () => connection.sendNotification(CaseChanged, { folder }),
    },
  );
  const { failures, notes } = generation;
  const problems = failures.filter(({ ending }) => ending !== 'cancelled').map(({ problem }) => problem);
  return { view: await show(), added, problems, usage, isCancelled: control.signal?.aborted ?? false, notes };
}
