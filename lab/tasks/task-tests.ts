import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import { applyPatch } from '../../core/patch/apply';
import { languageOf } from '../../core/patch/file-roles';
import { readPatch } from '../../core/patch/read';
import type { FileChange, Tree } from '../../core/patch/tree';
import { InputError } from '../../core/support/errors';
import { sha256 } from '../../core/support/hash';
import type { Control } from '../../core/support/progress';
import { withBench } from '../../core/evidence/tests/bench';
import { inParallel, inTurn } from '../../core/support/parallel';
import { Suites } from '../../core/evidence/tests/suites';
import type { TestRun } from '../../core/evidence/tests/test-run';
import { expectationOf, solverOutcome, unscored, type Expectation, type SolverOutcome } from '../rewards/solver';
import { commandsFor, type TaskCommands } from './commands';
import { changesOf, type Task, type TaskPlace } from './task';

const MOST_REMEMBERED = 2000;

/** Scores patches by their task's own tests. What a patch does to tests or their runner is left out. */
export class TaskTests {
  private readonly expectations = new Map<string, Promise<Expectation>>();
  private readonly requests: LimitFunction;
  private readonly runs: LimitFunction;

  constructor(
    private readonly commands: TaskCommands | undefined,
    private readonly jobs = availableParallelism(),
  ) {
    [this.requests, this.runs] = [pLimit(jobs), pLimit(jobs)];
  }

  /** Null is a rollout that wrote no patch. A fault of the task is thrown, and one of a patch scores 0. */
  async score(
    task: Task,
    place: TaskPlace,
    patches: readonly (string | null)[],
    control: Control,
  ): Promise<SolverOutcome[]> {
    try {
      return await inTurn(this.requests, () => this.runAll(task, place, patches, control), control.signal);
    } catch (error) {
      throw error instanceof InputError
        ? new InputError(`The task ${task.id} cannot be tested: ${error.message}`)
        : error;
    }
  }

  private async runAll(
    task: Task,
    { base, commit }: TaskPlace,
    patches: readonly (string | null)[],
    control: Control,
  ): Promise<SolverOutcome[]> {
    const tests = await changesOf('test_patch', task.test_patch, base.tree);
    const testFiles = tests.flatMap(({ path, after }) => (after && languageOf(path) ? path : []));
    const options = commandsFor(this.commands, task, testFiles);
    const suites = new Suites(options.test);
    const fits = new Map<string | null, FileChange[] | string>([[null, 'there is no patch']]);
    for (const patch of patches)
      if (patch !== null && !fits.has(patch)) fits.set(patch, await fitted(patch, base.tree));
    const runnable = [...fits].flatMap(([patch, fit]) => (typeof fit === 'string' ? [] : { patch, changes: fit }));

    const outcomes = new Map<string | null, SolverOutcome>();
    if (runnable.length > 0) {
      await withBench(
        { ...base.origin, dependencies: options.dependencies },
        { ...options, ...control },
        async (bench) => {
          const run = (changes: readonly FileChange[]): Promise<TestRun> => {
            const files = suites.withTests(suites.codeOf(changes), tests);
            return inTurn(this.runs, () => bench(files, options), control.signal);
          };
          const expectation = await this.remembered(sha256(JSON.stringify([task, commit])), async () => {
            const gold = task.gold_patch && (await changesOf('gold_patch', task.gold_patch, base.tree));
            return expectationOf(task, await run([]), gold ? await run(gold) : undefined);
          });
          await inParallel(runnable, this.jobs, async ({ patch, changes }) => {
            outcomes.set(patch, solverOutcome(expectation, await run(changes)));
          });
        },
      );
    }
    return patches.map((patch) => {
      const fit = fits.get(patch);
      return outcomes.get(patch) ?? unscored(typeof fit === 'string' ? fit : '');
    });
  }

  private remembered(key: string, make: () => Promise<Expectation>): Promise<Expectation> {
    const { expectations } = this;
    const known = expectations.get(key) ?? make();
    expectations.set(key, known);
    known.catch(() => expectations.delete(key));
    for (const oldest of expectations.keys()) if (expectations.size > MOST_REMEMBERED) expectations.delete(oldest);
    return known;
  }
}

/** The changes, or why there are none. */
export async function fitted(patch: string, tree: Tree): Promise<FileChange[] | string> {
  try {
    return (await applyPatch(readPatch(patch), tree)).changes;
  } catch (error) {
    if (error instanceof InputError) return `the patch cannot be applied: ${error.message}`;
    throw error;
  }
}
