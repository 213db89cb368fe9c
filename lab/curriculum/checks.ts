import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import { inTurn } from '../../core/support/parallel';
import type { Repository } from '../../core/repo/repository';
import { InputError } from '../../core/support/errors';
import { sha256 } from '../../core/support/hash';
import type { Control } from '../../core/support/progress';
import { listOf } from '../../core/support/text';
import { withBench, type Bench } from '../../core/evidence/tests/bench';
import type { Confinement } from '../../core/checkout/sandbox/confinement';
import { lastLines, namesWith, UNFINISHED, type TestRun } from '../../core/evidence/tests/test-run';
import { checkTrialOptions } from '../../core/evidence/tests/trial';
import type { State } from './proposal';

export interface CheckOptions extends Control, Confinement {
  timeoutSeconds?: number;
  /** Test runs at a time. */
  jobs?: number;
  /** Of each state. By default 3, and more while they are very quick. */
  runs?: number;
}

export const DEFAULT_CHECK_SECONDS = 60;
const LEAST_RUNS = 3;
const MOST_RUNS = 8;
const QUICK_SECONDS = 1;
const MOST_REMEMBERED = 200;
// Mutations make endless loops, and each would cost the whole limit.
const PATIENCE = { times: 10, leastSeconds: 10 };

export function hasPassed({ exitCode }: TestRun): boolean {
  return exitCode === 0;
}

export function outcomeOf(run: TestRun): string {
  return JSON.stringify([run.ending, hasPassed(run), namesWith(run, 'failed').sort()]);
}

/** Runs tasks' checks in throwaway checkouts. Many tasks share a repaired state, so runs are remembered. */
export class Checks {
  readonly jobs: number;
  private readonly turns: LimitFunction;
  private readonly runs = new Map<string, Promise<TestRun>>();
  private limit: number;

  private constructor(
    readonly repository: Repository,
    readonly head: string,
    private readonly bench: Bench,
    private readonly options: CheckOptions,
  ) {
    this.jobs = options.jobs ?? availableParallelism();
    this.turns = pLimit(this.jobs);
    this.limit = options.timeoutSeconds ?? DEFAULT_CHECK_SECONDS;
  }

  static async with<T>(
    repository: Repository,
    options: CheckOptions & { base?: string },
    work: (checks: Checks) => Promise<T>,
  ): Promise<T> {
    const { base = 'HEAD', wrapper, timeoutSeconds } = options;
    checkTrialOptions({ test: 'any', wrapper, timeoutSeconds });
    const head = await repository.commitOf(base);
    if (!head) throw new InputError(`${repository.root} has no commit ${base}.`);
    return withBench({ root: repository.root, commit: head }, options, (bench) =>
      work(new Checks(repository, head, bench, options)),
    );
  }

  get timeoutSeconds(): number {
    return this.limit;
  }

  get confinement(): Confinement {
    return this.options;
  }

  get signal(): AbortSignal | undefined {
    return this.options.signal;
  }

  /** Each `repeat` is a run of its own. */
  run({ commit, files, test, setup }: State, repeat = 0): Promise<TestRun> {
    const contents = [...files].map(([path, state]) => [path, state?.mode, state && sha256(state.content)]);
    const key = sha256(JSON.stringify([commit, contents, test, setup, repeat]));
    const options = { test, setup, timeoutSeconds: this.limit };
    const run = this.runs.get(key) ?? inTurn(this.turns, () => this.bench(files, options, commit), this.signal);
    this.runs.delete(key);
    this.runs.set(key, run);
    for (const oldest of this.runs.keys()) if (this.runs.size > MOST_REMEMBERED) this.runs.delete(oldest);
    return run;
  }

  /** Ends early at a run that does not finish, or differs from the first. */
  async repeated(state: State): Promise<[TestRun, ...TestRun[]]> {
    const first = await this.run(state);
    const runs: [TestRun, ...TestRun[]] = [first];
    const isEnough = (): boolean =>
      runs.length >= (this.options.runs ?? MOST_RUNS) ||
      (this.options.runs === undefined &&
        runs.length >= LEAST_RUNS &&
        runs.reduce((total, { seconds = 0 }) => total + seconds, 0) >= QUICK_SECONDS);
    while (first.ending === 'finished' && !isEnough() && runs.every((run) => outcomeOf(run) === outcomeOf(first)))
      runs.push(await this.run(state, runs.length));
    return runs;
  }

  /** Before any work is spent. Unless the user set a time limit, it is then fitted to how long the tests take. */
  async requirePassing(test: string, setup: string | undefined): Promise<TestRun> {
    checkTrialOptions({ test, setup });
    this.options.onProgress?.('Running the tests as they are');
    const isFitted = this.options.timeoutSeconds === undefined;
    if (isFitted) this.limit = PATIENCE.times * DEFAULT_CHECK_SECONDS;
    const runs = await this.repeated({ commit: this.head, files: new Map(), test, setup });
    const failing = runs.find((run) => !hasPassed(run));
    if (failing) {
      const how = runs.some(hasPassed) ? 'are flaky' : 'already fail';
      const why = failing.ending === 'finished' ? listOf(namesWith(failing, 'failed')) : UNFINISHED[failing.ending];
      const advice = 'Mend that, or give a command for the tests that pass. Uncommitted changes are not seen.';
      throw new InputError(
        `The tests ${how} at ${this.head.slice(0, 10)}: ${why}. ${advice}\n${lastLines(failing.log, 15)}`,
      );
    }
    const slowest = Math.max(...runs.map(({ seconds = 0 }) => seconds));
    // The same limit holds for the setup, whose time is not known.
    const least = setup === undefined ? PATIENCE.leastSeconds : this.limit;
    if (isFitted) this.limit = Math.max(least, Math.ceil(PATIENCE.times * slowest));
    return runs[0];
  }
}
