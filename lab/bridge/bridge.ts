import * as z from 'zod/mini';
import type { Locator } from '../../core/locate/locator';
import { InputError, messageOf } from '../../core/support/errors';
import type { JsonLine } from '../../core/support/json-lines';
import { parseWith } from '../../core/support/schema';
import { excerpt } from '../../core/support/text';
import { Episodes } from '../episodes/episodes';
import { openProbing } from '../episodes/probing';
import type { Confinement } from '../../core/checkout/sandbox/confinement';
import { readTaskCommands } from '../tasks/commands';
import { TaskPlaces, type TaskFolders } from '../tasks/task';
import { TaskAnswers } from '../tasks/task-answers';
import { TaskTests } from '../tasks/task-tests';
import { BOOSTAPR_METHODS } from './boostapr-methods';
import type { BridgeContext, Method } from './method';
import { REWARD_METHODS } from './reward-methods';
import { TASK_METHODS } from './task-methods';

export interface BridgeOptions
  extends TaskFolders, Confinement, Partial<Pick<BridgeContext, 'judging' | 'control' | 'warn'>> {
  /** The user's file of test commands. Without it, nothing of a repository's is run. */
  commands?: string;
  /** How many test runs go side by side. */
  jobs?: number;
  /** A folder with retrained R_seq and R_line, in place of those that ship. */
  credit?: string;
}

export type BridgeAnswer = { id: unknown; result: unknown } | { id: unknown; error: string };

const PROTOCOL = 1;
const METHODS: ReadonlyMap<string, Method> = new Map(
  Object.entries({
    hello: () => ({ protocol: PROTOCOL, methods: [...METHODS.keys()] }),
    ...REWARD_METHODS,
    ...TASK_METHODS,
    ...BOOSTAPR_METHODS,
  }),
);
const BY_THE_VERIFIER = ['verify', 'gagar.group'];
const request = z.object({ method: z.string(), params: z.optional(z.unknown()) });
// Python writes these, though JSON has no such numbers.
const NOT_FINITE = /(?<=[:,[] {0,8})-?(NaN|Infinity)\b/g;

/** Rewards and environments for a trainer. Requests may overlap. */
export class Bridge {
  private constructor(private readonly context: BridgeContext) {}

  static async open(
    { locator, ...shared }: Pick<BridgeContext, 'tools' | 'credit' | 'syntax'> & { locator: Locator },
    options: BridgeOptions,
  ): Promise<Bridge> {
    const { commands, jobs, judging = {}, control = {}, warn = () => undefined } = options;
    // A wrong folder stops the trainer now, not at its first rollout.
    if (options.credit !== undefined) await shared.credit();
    const allowed = commands === undefined ? undefined : await readTaskCommands(commands, options);
    const [tests, answers] = [new TaskTests(allowed, jobs), new TaskAnswers(allowed, jobs)];
    const places = await TaskPlaces.open(options);
    const episodes = new Episodes(locator, shared.syntax, async (request) =>
      openProbing(request, await shared.tools(), allowed),
    );
    return new Bridge({ ...shared, places, tests, answers, episodes, judging, control, warn });
  }

  /** Throws an `InputError` for an unknown method or unusable parameters. */
  async call(name: string, params?: unknown): Promise<unknown> {
    const method = METHODS.get(name);
    if (!method)
      throw new InputError(`There is no method "${excerpt(name)}". There are ${[...METHODS.keys()].join(', ')}.`);
    return (await method(params, this.context)) ?? null;
  }

  /** A bad line is answered too, under its id if that can be read. */
  async answer({ line, value, error, text }: JsonLine): Promise<BridgeAnswer> {
    if (error !== undefined) return answerToUnreadable(text ?? '', line, error);
    try {
      const { method, params } = parseWith(request, value, `line ${line}`);
      return { id: idOf(value), result: await this.call(method, params) };
    } catch (failure) {
      return { id: idOf(value), error: messageOf(failure) };
    }
  }

  /** Whether a request is heavy on the CPU and needs nothing else, so that a bridge on another thread can answer it. */
  isOnlyComputation({ value }: JsonLine): boolean {
    const { places, judging } = this.context;
    const method = request.safeParse(value).data?.method ?? '';
    return method === 'boostapr.tokens' || (BY_THE_VERIFIER.includes(method) && places.isEmpty && !judging.model);
  }

  close(): Promise<void> {
    return this.context.episodes.closeAll();
  }
}

function idOf(value: unknown): unknown {
  return typeof value === 'object' && value !== null && 'id' in value ? value.id : null;
}

function answerToUnreadable(text: string, line: number, error: string): BridgeAnswer {
  const parsed = (json: string | undefined): unknown => {
    try {
      return JSON.parse(json ?? '');
    } catch {
      return undefined;
    }
  };
  const finite = parsed(text.replace(NOT_FINITE, '0'));
  if (finite === undefined) return { id: parsed(/^\s*\{\s*"id"\s*:\s*("[^"]*"|-?\d+)/.exec(text)?.[1]) ?? null, error };
  return {
    id: idOf(finite),
    error: `line ${line} holds ${text.match(NOT_FINITE)?.[0] ?? ''}, and every number must be finite`,
  };
}
