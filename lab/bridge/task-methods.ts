import * as z from 'zod/mini';
import { answeredProbe } from '../../core/feedback/answered';
import { InputError } from '../../core/support/errors';
import { checkCandidateCount } from '../../core/support/limits';
import { optional } from '../../core/support/schema';
import { AGENTS } from '../episodes/episodes';
import { goldOf } from '../episodes/locating';
import { traceRows } from '../episodes/trace-rows';
import { gradedGroup } from '../rewards/graded-group';
import { embeddedRewards, judgeFor, reasonedRewards, type PatchGroup } from '../rewards/verdicts';
import { taskSchema, type Task } from '../tasks/task';
import { method, type BridgeContext, type Method } from './method';
import { count, redistribution } from './reward-methods';

const group = { task: taskSchema, patches: z.array(z.nullable(z.string())) };
// A table that has passed through the datasets library has null where a field was absent.
const answers = optional(
  z.array(
    z.extend(answeredProbe, {
      statements: z.array(z.string()).check(z.minLength(1)),
      wanted: optional(z.string()),
      unwanted: optional(z.array(z.string())),
    }),
  ),
);
const episode = z.string();

async function groupOf(
  { task, patches }: { task: Task; patches: (string | null)[] },
  { places }: BridgeContext,
): Promise<PatchGroup> {
  return { issue: task.issue, patches, base: (await places.find(task))?.base };
}

function checkGroup({ length }: readonly unknown[]): void {
  if (length === 0) throw new InputError('"patches" is empty');
  checkCandidateCount(length);
}

/** Those that read a task's repository, run its tests or ask a model. */
export const TASK_METHODS: Record<string, Method> = {
  verify: method(
    z.object({ ...group, verifier: optional(z.enum(['embedded', 'reason'])) }),
    async (params, context) => {
      const [patches, tools] = [await groupOf(params, context), await context.tools()];
      return params.verifier === 'reason'
        ? reasonedRewards(patches, tools, context.judging, context.control)
        : embeddedRewards(patches, tools, context.control);
    },
  ),
  tests: method(z.object(group), async ({ task, patches }, { places, tests, control }) => {
    checkGroup(patches);
    return tests.score(task, await places.require(task), patches, control);
  }),
  answers: method(z.object({ ...group, task: z.extend(taskSchema, { answers }), answers }), async (params, context) => {
    const { task, patches, answers: given = task.answers ?? [] } = params;
    checkGroup(patches);
    if (given.length === 0) throw new InputError(`The task ${task.id} has no answers.`);
    const unclear = given.findIndex(({ wanted, unwanted }) => (wanted === undefined) === !unwanted?.length);
    if (unclear !== -1) throw new InputError(`"answers.${unclear}" needs either "wanted" or "unwanted"`);
    return context.answers.score(
      { task, patches, answers: given },
      await context.places.require(task),
      context.control,
    );
  }),
  'gagar.group': method(
    z.object({
      ...group,
      ...redistribution,
      rewards: z.array(z.number()),
      cheats: optional(z.array(z.boolean())),
      grader: optional(z.enum(['rules', 'model'])),
    }),
    async (params, context) => {
      const { judging, control } = context;
      const isByModel = params.grader === undefined ? judging.model !== undefined : params.grader === 'model';
      const grader = isByModel ? judgeFor('grade', judging) : undefined;
      return gradedGroup({ ...params, ...(await groupOf(params, context)) }, await context.tools(), grader, control);
    },
  ),
  'codescout.gold': method(z.object({ task: taskSchema }), async ({ task }, { places, syntax }) =>
    goldOf(task, await places.require(task), syntax),
  ),
  'env.reset': method(
    z.object({
      ...{ agent: z.enum(AGENTS), turns: count, context_tokens: count, bonus_turns: count },
      task: z.extend(taskSchema, {
        candidates: optional(z.array(z.object({ patch: z.string(), resolved: z.boolean() }))),
      }),
    }),
    async ({ agent, task, turns, context_tokens: contextTokens, bonus_turns: bonusTurns }, { episodes, places }) => {
      const [place, { candidates }] = [await places.require(task), task];
      return episodes.reset(agent, { task, place, turns, contextTokens, bonusTurns, candidates });
    },
  ),
  'env.step': method(z.object({ episode, text: z.string(), cut: optional(z.boolean()) }), (params, { episodes }) =>
    episodes.step(params.episode, params.text, params.cut),
  ),
  'env.reward': method(z.object({ episode }), (params, { episodes }) => episodes.reward(params.episode)),
  'env.close': method(z.object({ episode }), (params, { episodes }) => episodes.close(params.episode)),
  traces: method(z.object({ path: z.string(), agent: z.string() }), ({ path, agent }, { warn }) =>
    traceRows(path, agent, { onProgress: warn }),
  ),
};
