import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Models } from '../../core/llm/models';
import { tracesIn } from '../../core/llm/trace';
import type { Locator } from '../../core/locate/locator';
import type { RankTools } from '../../core/evidence/kind';
import type { Repository } from '../../core/repo/repository';
import { problemNotes, SkillRegistry, skillsFolderOf } from '../../core/authors/skills/registry';
import { writeAtomically } from '../../core/support/atomic-file';
import { Store } from '../../core/store/store';
import { InputError } from '../../core/support/errors';
import { Checks } from '../curriculum/checks';
import { TaskSet } from '../curriculum/task-set';
import { Budget } from './budget';
import { Checkpoints } from './checkpoints';
import type { EvolveOptions } from './plan';
import type { EvolveResult } from './report';
import { Round, type Run, type Standing } from './round';
import { Supply } from './supply';
import { Trainer } from './trainer';

export interface EvolveTools {
  repository: Repository;
  locator: Locator;
  tools: RankTools;
  /** Each round has its own, so that the last round's weights leave the memory. */
  newModels: () => Models;
}

/** Socratic-SWE's loop (arXiv 2606.07412). It writes only under `out`, and runs code only in throwaway checkouts. */
export async function evolve(given: EvolveTools, options: EvolveOptions): Promise<EvolveResult> {
  const out = resolve(options.out);
  const budget = new Budget(options.budget ?? {}, options.signal);
  const result: EvolveResult = { rounds: [], skills: join(out, 'skills'), tasks: join(out, 'tasks') };
  try {
    const trainer = trainerFor(options, budget.signal);
    const { plan, base = 'HEAD', resume = false } = options;
    const checkpoints = new Checkpoints(out);
    const wanted = await given.repository.commitOf(base);
    if (!wanted) throw new InputError(`${given.repository.root} has no commit ${base}.`);
    const commit = (await checkpoints.earlierCommit(plan, resume)) ?? wanted;
    await Checks.with(given.repository, { ...options, base: commit, signal: budget.signal }, async (checks) => {
      await checks.requirePassing(plan.test, plan.setup);
      await checkpoints.begin(plan, commit);
      await checkpoints.store.withLock('run', async () => {
        const shared = { options, out: await realpath(out), checkpoints, budget, trainer };
        await playRounds(given, await prepare(given, shared, checks, result), result);
      });
    });
    return result;
  } catch (error) {
    if (!budget.ended || options.signal?.aborted) throw error;
    return { ...result, stopped: budget.ended };
  } finally {
    budget.close();
  }
}

function trainerFor({ plan, model, training, onNote }: EvolveOptions, signal: AbortSignal): Trainer | undefined {
  const found = Trainer.find({ ...training, signal, isServedHere: !model });
  if (!model && plan.policy === undefined)
    throw new InputError('Give a language model with --model, or weights to train and run with --policy.');
  if (!model && typeof found === 'string') throw new InputError(`--policy cannot be run, as ${found} Or give --model.`);
  if (typeof found !== 'string' && plan.policy !== undefined) {
    if (model)
      onNote?.(`${model.model} plays, and ${plan.policy} learns from its rollouts. The player does not change.`);
    return found;
  }
  const why = typeof found === 'string' ? found : 'no --policy names any.';
  onNote?.(`No weights will be updated, as ${why} All else runs, and tasks are selected by their pass rate.`);
  return undefined;
}

async function prepare(
  { repository, locator, tools }: EvolveTools,
  shared: Pick<Run, 'options' | 'out' | 'checkpoints' | 'budget' | 'trainer'>,
  checks: Checks,
  folders: Pick<EvolveResult, 'skills' | 'tasks'>,
): Promise<Run> {
  const { options, checkpoints, out } = shared;
  const { test, setup, seed, attempts, validationTasks } = options.plan;
  const registry = new SkillRegistry(folders.skills);
  await checkpoints.once('own-skills', async () => {
    const own = await new SkillRegistry(skillsFolderOf(repository.root)).list();
    problemNotes(own).forEach((note) => options.onNote?.(note));
    return registry.add(own.skills);
  });
  const workshop = { checks, syntax: tools.syntax, test, setup, seed };
  const set = new TaskSet(folders.tasks, checks);
  const supply = await Supply.open(workshop, set, checkpoints, options.onProgress);
  const validation = await supply.trusted(options.validation, validationTasks);
  const solver = { set, locator, tools, attempts, jobs: checks.jobs };
  return { ...shared, workshop, supply, solver, registry, validation, keepTrace: tracesIn(new Store(out)) };
}

async function playRounds({ newModels }: EvolveTools, run: Run, result: EvolveResult): Promise<void> {
  const { options, out, checkpoints, supply, trainer, budget } = run;
  const { plan, contextTokens } = options;
  const plain = plan.sources.filter((name) => name !== 'model');
  const { tasks: seeds } = await supply.take('seeds', plain.length > 0 ? plain : ['history', 'mutation'], plan.tasks);
  if (seeds.length === 0)
    throw new InputError(
      'Too few valid tasks could be made to start from. "patchjury tasks generate" shows why they fall.',
    );
  let standing: Standing = { curriculum: seeds, accepted: seeds };
  const { policy } = plan;
  if (trainer && policy !== undefined) {
    options.onProgress?.('Preparing the policy');
    const start = async (): Promise<{ weights: string }> => ({
      weights: await trainer.start(policy, join(out, 'start')),
    });
    standing.weights = (await checkpoints.once('policy', start)).weights;
  }
  for (let number = 1; number <= options.rounds; number++) {
    const before = standing;
    const played = await checkpoints.once(`round-${number}`, async () => {
      const models = newModels();
      try {
        const spec = options.model ?? { model: `local:${before.weights ?? ''}`, contextTokens };
        return await new Round(run, number, await models.open(spec, { signal: budget.signal }), before).play();
      } finally {
        await models.close();
      }
    });
    // A finished round is not played again, but the next must not follow the leads that it used.
    await supply.take(`round-${number}-supply`, plain, 0);
    const { report } = played;
    standing = { ...played.standing, weights: played.standing.weights ?? before.weights };
    await writeAtomically(join(out, `round-${number}`, 'report.json'), `${JSON.stringify(report, null, 2)}\n`);
    await run.solver.set.write(standing.accepted);
    result.rounds.push(report);
    result.model = report.training?.model ?? result.model;
    await options.onRound?.(report);
  }
}
