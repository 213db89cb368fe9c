import { join } from 'node:path';
import { totalUsage, type ChatModel, type Usage } from '../../core/llm/chat';
import type { TraceSink } from '../../core/llm/trace';
import { distilSkills } from '../../core/authors/skills/distil';
import { problemNotes, type SkillRegistry } from '../../core/authors/skills/registry';
import { sha256 } from '../../core/support/hash';
import { excerpt } from '../../core/support/text';
import { fallen, validateTask } from '../curriculum/gates';
import { propose, themeFor, type Proposer } from '../curriculum/model-source';
import { Refusal } from '../curriculum/proposal';
import type { Workshop } from '../curriculum/source';
import { reportOf, type Tried } from '../curriculum/task-maker';
import type { SetTask } from '../curriculum/task-set';
import type { Budget } from './budget';
import type { Checkpoints } from './checkpoints';
import type { EvolveOptions } from './plan';
import type { RoundReport, SolveCounts, Weighed } from './report';
import { generatorRollouts, solverRollouts, weigh } from './selection';
import { attempt, saidIn, type Attempts, type Said, type SolverKit } from './solving';
import type { Supplied, Supply } from './supply';
import type { Trainer } from './trainer';

/** What all rounds of a run share. */
export interface Run {
  options: EvolveOptions;
  out: string;
  checkpoints: Checkpoints;
  budget: Budget;
  workshop: Workshop;
  supply: Supply;
  solver: SolverKit;
  registry: SkillRegistry;
  keepTrace?: TraceSink;
  trainer?: Trainer;
  validation: SetTask[];
}

/** What one round hands to the next. */
export interface Standing {
  curriculum: SetTask[];
  /** Every task that was accepted, apart from those for validation. */
  accepted: SetTask[];
  /** The folder of the policy's weights. */
  weights?: string;
}

type Try = Tried & Said & { id: string; admitted: SetTask[]; usage: Usage };

function countsOf(groups: readonly Attempts[]): SolveCounts {
  const rollouts = groups.flatMap((group) => group.rollouts);
  return { tasks: groups.length, attempts: rollouts.length, resolved: rollouts.filter((one) => one.resolved).length };
}

/** Solve, distil, generate, validate, select and train. Every step that costs anything is a checkpoint. */
export class Round {
  private readonly notes: string[] = [];
  private readonly spent: Usage[] = [];

  constructor(
    private readonly run: Run,
    private readonly number: number,
    private readonly model: ChatModel,
    private readonly before: Standing,
  ) {}

  async play(): Promise<{ report: RoundReport; standing: Standing }> {
    const { before, run } = this;
    const { plan } = run.options;
    const old = await this.solve('the curriculum', before.curriculum);
    const validation = await this.solve('the validation tasks', run.validation);
    const skills = await this.distil(old);

    const share = Math.ceil(plan.tasks / plan.sources.length);
    const plain = await this.generatePlain(share);
    const themes = plan.sources.includes('model') ? await this.generateByModel(share, old) : [];
    const made = [...themes.flat().flatMap(({ admitted }) => admitted), ...plain.tasks];
    const fresh = await this.solve('the new tasks', made);

    const pool = [...fresh, ...old];
    const alignments = await this.align(pool, validation);
    const tasks = weigh(pool, alignments, plan.tasks);
    const rewarded = themes.map((tries) =>
      tries.map((one) => ({ ...one, reward: tasks.find(({ id }) => id === one.id)?.score ?? 0 })),
    );
    const training = await this.train(pool, tasks, rewarded);

    const report: RoundReport = {
      version: 1,
      round: this.number,
      model: this.model.id,
      solved: { curriculum: countsOf(old), validation: countsOf(validation), new: countsOf(fresh) },
      skills,
      gates: reportOf([...themes.flat(), ...plain.tried]),
      selected_by: alignments ? 'gradient' : 'pass-rate',
      tasks,
      generator_rewards: rewarded.flat().map(({ reward }) => reward),
      training,
      usage: totalUsage(this.spent),
      notes: [...new Set(this.notes)],
    };
    const chosen = tasks
      .slice(0, plan.tasks)
      .flatMap(({ id }) => pool.find(({ task }) => task.task.id === id)?.task ?? []);
    const weights = training?.model ?? before.weights;
    return { report, standing: { curriculum: chosen, accepted: [...before.accepted, ...made], weights } };
  }

  private say(message: string): void {
    this.run.options.onProgress?.(`Round ${this.number}: ${message}`);
  }

  private folderFor(step: string): string {
    return join(this.run.out, `round-${this.number}`, step);
  }

  /** A step that asks the model. Its seed depends only on its name, so a resumed run draws the same. */
  private async asking<T extends { usage: Usage }>(
    name: string,
    work: (policy: Omit<Proposer, 'results'>) => Promise<T>,
  ): Promise<T> {
    const { checkpoints, budget, options, registry, keepTrace } = this.run;
    const { limits, maxTokens, plan } = options;
    const step = `round-${this.number}-${name}`;
    const result = await checkpoints.once(step, () =>
      budget.spending(async () => {
        const listing = await registry.list();
        this.notes.push(...problemNotes(listing));
        const seed = parseInt(sha256(`${plan.seed} ${step}`).slice(0, 7), 16);
        const { model } = this;
        return work({
          model,
          mode: plan.mode,
          skills: listing.skills,
          limits,
          maxTokens,
          seed,
          keepTrace,
          signal: budget.signal,
        });
      }),
    );
    this.spent.push(result.usage);
    return result;
  }

  private async solve(what: string, tasks: readonly SetTask[]): Promise<Attempts[]> {
    const groups: Attempts[] = [];
    for (const task of tasks) {
      this.say(`solving ${what}, ${groups.length + 1} of ${tasks.length}`);
      groups.push(await this.asking(`solve-${task.task.id}`, (policy) => attempt(task, this.run.solver, policy)));
    }
    return groups;
  }

  /** Never from the validation tasks, which must stay unseen. */
  private async distil(groups: readonly Attempts[]): Promise<RoundReport['skills']> {
    this.say('learning skills');
    const { registry } = this.run;
    const { skills, notes } = await this.asking('distil', async (policy) => {
      const found = await distilSkills(
        groups.flatMap(({ rollouts }) => rollouts.map((one) => one.experience)),
        policy,
      );
      const changes = await registry.add(found.skills);
      const [added = [], strengthened = []] = [changes.added, changes.strengthened].map((some) =>
        some.map(({ name }) => name),
      );
      return { ...found, skills: { total: (await registry.list()).skills.length, added, strengthened } };
    });
    this.notes.push(...notes);
    return skills;
  }

  private async generatePlain(share: number): Promise<Supplied> {
    this.say('mining and mutating');
    const sources = this.run.options.plan.sources.filter((name) => name !== 'model');
    const supplied = await this.run.supply.take(`round-${this.number}-supply`, sources, share * sources.length);
    if (supplied.tasks.length < share * sources.length)
      this.notes.push('The sources that need no model are running dry.');
    return supplied;
  }

  /** Several tries at each theme, so that the generator's rewards can be compared within a group. */
  private async generateByModel(share: number, recent: readonly Attempts[]): Promise<Try[][]> {
    const { workshop, supply, registry, options, checkpoints } = this.run;
    const { attempts } = options.plan;
    const results = recent.map(({ task, rollouts }) => {
      const solved = rollouts.filter(({ resolved }) => resolved).length;
      return `Solved ${solved} of ${rollouts.length} times: ${excerpt(task.task.issue.replace(/[\s`]+/g, ' '), 200)}`;
    });
    const groups: Try[][] = [];
    for (let index = 0; index < Math.ceil(share / attempts); index++) {
      const name = `round-${this.number}-theme-${index}`;
      const theme = await checkpoints.once(name, async () =>
        themeFor(workshop, supply.targets, (await registry.list()).skills, name),
      );
      const tries: Try[] = [];
      while (tries.length < attempts) {
        this.say(`proposing and validating task ${index * attempts + tries.length + 1}`);
        const earlier = [...this.before.accepted, ...[...groups.flat(), ...tries].flatMap(({ admitted }) => admitted)];
        const one = await this.asking(`propose-${index}-${tries.length}`, async (policy): Promise<Try> => {
          const { proposal, trace } = await propose(workshop, { ...policy, temperature: 1, results }, theme);
          // Or the generator could earn the same reward again and again with one good task.
          const judged = earlier.some(({ origin }) => origin.bug_patch === proposal.bug_patch)
            ? fallen(proposal.id, new Refusal('format', 'an earlier task has its bug'))
            : await validateTask(proposal, workshop.checks);
          const admitted = await supply.admit(judged.task ? [judged.task] : []);
          return { id: String(proposal.id), proposal, ...judged, ...saidIn(trace), admitted, usage: trace.usage };
        });
        tries.push(one);
      }
      groups.push(tries);
    }
    return groups;
  }

  /** Undefined where the gradient-free substitute must serve. */
  private async align(pool: Attempts[], validation: Attempts[]): Promise<Record<string, number> | undefined> {
    const { trainer, options, checkpoints } = this.run;
    const { weights } = this.before;
    if (!trainer || weights === undefined || options.plan.selectBy !== 'gradient') return undefined;
    const trusted = solverRollouts('validation', validation);
    if (trusted.length === 0) {
      this.notes.push('The attempts at each validation task all scored alike, so they give no gradient to align with.');
      return undefined;
    }
    this.say('measuring gradient alignment');
    const rollouts = [...trusted, ...solverRollouts('solver', pool)];
    return checkpoints.once(`round-${this.number}-align`, () =>
      trainer.align(weights, rollouts, this.folderFor('align')),
    );
  }

  private async train(
    pool: readonly Attempts[],
    tasks: readonly Weighed[],
    themes: Parameters<typeof generatorRollouts>[0],
  ): Promise<RoundReport['training']> {
    const { trainer } = this.run;
    const { weights } = this.before;
    if (!trainer || weights === undefined) return undefined;
    const weightOf = (id: string): number => tasks.find((task) => task.id === id)?.weight ?? 0;
    const solver = solverRollouts(
      'solver',
      pool.filter(({ task }) => weightOf(task.task.id) > 0),
    ).map((row) => ({
      ...row,
      advantage: row.advantage * weightOf(row.task),
    }));
    const generator = generatorRollouts(themes);
    if (solver.length + generator.length === 0) {
      this.notes.push(
        'No rollout did better than another of its group on a selected task, so there was nothing to learn.',
      );
      return undefined;
    }
    this.say(`training on ${solver.length + generator.length} rollouts`);
    const update = await trainer.train(weights, [...solver, ...generator], this.folderFor('train'));
    return { solver_rollouts: solver.length, generator_rollouts: generator.length, ...update };
  }
}
