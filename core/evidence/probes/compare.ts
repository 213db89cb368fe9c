import { availableParallelism } from 'node:os';
import { inParallel } from '../../support/parallel';
import { tellsTheTime } from './clock';
import type { Language } from './language';
import type { Input, Origin } from './input';
import {
  CALL_NOT_MADE,
  OUT_OF_TIME,
  PROBE_LIMITS,
  sourceOf,
  textOf,
  type Outcome,
  type Run,
  type RunLimits,
  type Script,
} from './script';
import { onEach, type Actor } from './stage';

/** A script to run, with where it came from. */
export interface Trial extends Omit<Origin, 'stated'> {
  script: Script;
  extension: string;
  stated?: readonly (string | undefined)[];
}

export interface Compared {
  /** One for each statement that did something on some subject. */
  inputs: Input[];
  /** The changed lines that it executed, each with its subject. */
  reached: string[];
  /** Why none of it could run. */
  problem?: string;
}

/** An input that was made up is not worth a long wait. */
export const VARIANT_MS = 1500;
const REPEATS = 2;
const LARGEST_BATCH = 12;

/** Runs scripts of one language on the base and on every candidate. */
export class Comparer {
  private readonly understudy: Actor;

  constructor(
    readonly language: Language,
    private readonly base: Actor,
    private readonly candidates: readonly Actor[],
  ) {
    this.understudy = base.understudy();
  }

  /**
   * Small batches go past the subjects one behind the other, which keeps every core busy and loses little at the
   * deadline. With `isWorthIt`, the base's run of a script decides whether the candidates get it.
   */
  async compare<T extends Trial>(
    trials: readonly T[],
    limits: RunLimits,
    isWorthIt?: (trial: T, onBase: Run) => boolean,
  ): Promise<Compared[]> {
    const cores = availableParallelism();
    const size = Math.min(LARGEST_BATCH, Math.floor(trials.length / cores));
    const isOneBatch = this.language.compiles === true || size < 2;
    const compareBatch = async (batch: readonly T[]): Promise<Compared[]> => {
      const run = (actor: Actor, some: readonly T[]): Promise<Run[]> =>
        actor.run(
          this.language,
          some.map(({ script }) => script),
          limits,
        );
      const onBase = isWorthIt && (await run(this.base, batch));
      const kept = batch.filter((trial, at) => !onBase?.[at] || isWorthIt?.(trial, onBase[at]));
      const runs = await inParallel([this.base, ...this.candidates], isOneBatch ? cores : 1, async (actor) =>
        actor === this.base && onBase ? onBase.filter((_, at) => kept.includes(batch[at] as T)) : run(actor, kept),
      );
      return kept.map((trial, at) =>
        this.compared(
          trial,
          runs.map((own) => own[at]),
        ),
      );
    };
    if (isOneBatch) return compareBatch(trials);
    const batches = Array.from({ length: Math.ceil(trials.length / size) }, (_, at) =>
      trials.slice(at * size, (at + 1) * size),
    );
    return (await inParallel(batches, cores, compareBatch)).flat();
  }

  /**
   * Runs each input by itself, and gives its outcomes only if they are stable. The base runs before the candidates
   * and again after them in another process, so that clocks, addresses and process ids show as unstable.
   */
  async confirm(inputs: readonly Input[], deadline?: number): Promise<(Input | undefined)[]> {
    const isSlow = ({ base, outcomes }: Input): boolean => [base, ...outcomes].some(({ ends }) => ends !== undefined);
    const owners = inputs.flatMap((input) => Array<Input>(isSlow(input) ? 1 : REPEATS).fill(input));
    const limits = { statementMs: PROBE_LIMITS.statementMs, deadline };
    const lastOf = async (actor: Actor): Promise<(Outcome | undefined)[]> =>
      (
        await actor.run(
          this.language,
          owners.map(({ script }) => script),
          limits,
        )
      ).map(({ outcomes }) => outcomes.at(-1));
    const [first = [], ...others] = await onEach([this.base, ...this.candidates], lastOf);
    const again = await lastOf(this.understudy);

    return inputs.map((input) => {
      const stable = (...runs: (Outcome | undefined)[][]): Outcome | undefined => {
        const seen = runs.flatMap((own) => own.filter((_, at) => owners[at] === input));
        const isSteady = seen.every(
          (one) => one && one.notRun !== OUT_OF_TIME && textOf(one) === textOf(seen[0] ?? {}),
        );
        return isSteady ? seen[0] : undefined;
      };
      const [base, outcomes] = [stable(first, again), others.flatMap((own) => stable(own) ?? [])];
      const isTimeless = !outcomes.some((one) => tellsTheTime(textOf(one), sourceOf(input.script)));
      return base && outcomes.length === others.length && isTimeless ? { ...input, base, outcomes } : undefined;
    });
  }

  private compared(
    { script, stated, extension, source, author, distance }: Trial,
    runs: readonly (Run | undefined)[],
  ): Compared {
    const origin = { extension, source, author, distance };
    let hasFailed = false;
    const inputs = script.statements.flatMap((_, index): Input | [] => {
      const all = runs.map((run) => run?.outcomes[index] ?? { notRun: OUT_OF_TIME });
      const [base = {}, ...outcomes] = all;
      if (
        all.some(({ notRun }) => notRun === OUT_OF_TIME || notRun === CALL_NOT_MADE) ||
        all.every((one) => Object.keys(one).length === 0)
      )
        return [];
      // What follows from a failure is no difference of its own.
      const notRun = outcomes.filter((one) => one.notRun !== undefined).length;
      const isEcho = notRun === outcomes.length || (notRun > 0 && hasFailed);
      hasFailed ||= outcomes.some((one) => (one.raises ?? one.ends ?? one.notRun) !== undefined);
      if (isEcho) return [];
      const own = { setup: script.setup, statements: script.statements.slice(0, index + 1) };
      return {
        ...origin,
        language: this.language.name,
        script: own,
        stated: stated?.[index],
        base,
        outcomes,
        reached: runs[1]?.reachedBy?.[index] ?? runs[1]?.reached,
      };
    });
    const reached = runs.flatMap((run, subject) => run?.reached?.map((line) => `${subject} ${line}`) ?? []);
    const [problem] = runs.flatMap((run) => run?.outcomes[0]?.notRun ?? []).filter((cause) => cause !== OUT_OF_TIME);
    return { inputs, reached, problem: inputs.length === 0 ? problem : undefined };
  }
}
