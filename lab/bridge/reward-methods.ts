import * as z from 'zod/mini';
import { optional } from '../../core/support/schema';
import { chatMessageOf } from '../episodes/chat-form';
import { codescoutReward, isPerfect } from '../rewards/codescout';
import { factorsOf, gagarAdvantages, isMixed } from '../rewards/gagar';
import { gdpoAdvantages } from '../rewards/gdpo';
import { r4pPrompt, r4pReward } from '../rewards/r4p';
import { SOLVER_WEIGHTS } from '../rewards/solver';
import { InputError } from '../../core/support/errors';
import { checkIssueSize } from '../../core/support/limits';
import { qualityFrom } from '../../core/evidence/review/quality';
import { CRITERIA } from '../../core/evidence/review/finding';
import { method, type Method } from './method';

const numbers = z.array(z.number());
const locations = z.array(
  z.object({ file: z.string(), class_name: optional(z.string()), function_name: optional(z.string()) }),
);
const grade = z.object({
  scores: z.record(z.enum(CRITERIA), z.number().check(z.gte(1), z.lte(5))),
  unfit: optional(z.boolean()),
  regresses: optional(z.boolean()),
});
export const count = optional(z.int().check(z.gte(1)));
export const redistribution = { cap: optional(z.number()), rescale: optional(z.boolean()) };

/** Those that need nothing but their parameters. */
export const REWARD_METHODS: Record<string, Method> = {
  gagar: method(z.object({ rewards: numbers, factors: z.array(z.nullable(z.number())), ...redistribution }), (params) =>
    gagarAdvantages(params.rewards, params.factors, params),
  ),
  'gagar.keep': method(z.object({ rewards: numbers }), ({ rewards }) => isMixed(rewards)),
  'gagar.factors': method(z.object({ grades: z.array(z.nullable(grade)) }), ({ grades }) => {
    if (grades.length === 0) throw new InputError('"grades" is empty');
    const qualities = grades.map(
      (one) => one && qualityFrom(one.scores, { isUnfit: one.unfit ?? false, regresses: one.regresses ?? false }),
    );
    return { tiers: qualities.map((quality) => quality?.tier ?? null), factors: factorsOf(qualities) };
  }),
  gdpo: method(z.object({ groups: z.array(z.array(numbers)), weights: optional(numbers) }), ({ groups, weights }) =>
    gdpoAdvantages(groups, weights ?? SOLVER_WEIGHTS),
  ),
  r4p: method(z.object({ completion: z.string(), labels: z.array(z.boolean()) }), ({ completion, labels }) =>
    r4pReward(completion, labels),
  ),
  'r4p.prompt': method(
    z.object({ issue: z.string(), patches: z.array(z.string()), context_tokens: count }),
    ({ issue, patches, context_tokens }) => {
      checkIssueSize(issue);
      const { messages, fits } = r4pPrompt(issue, patches, context_tokens);
      return { messages: messages.map(chatMessageOf), fits };
    },
  ),
  codescout: method(
    z.object({ predicted: z.nullable(locations), gold: locations, turns: count, bonus_turns: count }),
    ({ predicted, gold, turns, bonus_turns }) =>
      predicted ? codescoutReward(predicted, gold, { taken: turns, rewarded: bonus_turns }) : 0,
  ),
  'codescout.select': method(
    z.object({ rollouts: z.array(z.object({ predicted: z.nullable(locations), gold: locations })) }),
    ({ rollouts }) =>
      rollouts.flatMap(({ predicted, gold }, index) => (predicted && isPerfect(predicted, gold) ? index : [])),
  ),
};
