import type * as z from 'zod/mini';
import type { RankTools } from '../../core/evidence/kind';
import type { SyntaxReader } from '../../core/repo/syntax';
import type { Control } from '../../core/support/progress';
import { parseWith } from '../../core/support/schema';
import type { CreditModels } from '../credit/models';
import type { Episodes } from '../episodes/episodes';
import type { Judging } from '../rewards/verdicts';
import type { TaskPlaces } from '../tasks/task';
import type { TaskAnswers } from '../tasks/task-answers';
import type { TaskTests } from '../tasks/task-tests';

/** What the bridge's methods share. */
export interface BridgeContext {
  /** Loads the verifier at its first call. */
  tools: () => Promise<RankTools>;
  /** Loads R_seq and R_line at its first call. */
  credit: () => Promise<CreditModels>;
  syntax: SyntaxReader;
  places: TaskPlaces;
  tests: TaskTests;
  answers: TaskAnswers;
  episodes: Episodes;
  judging: Judging;
  control: Control;
  /** For what the user should know, and the answer has no place for. */
  warn: (message: string) => void;
}

/** Gives the result, or a promise of it. What it throws is the error of that request alone. */
export type Method = (params: unknown, context: BridgeContext) => unknown;

export function method<Params>(
  schema: z.ZodMiniType<Params>,
  run: (params: Params, context: BridgeContext) => unknown,
): Method {
  return (params, context) => run(parseWith(schema, params ?? {}, 'params'), context);
}
