import { InputError } from '../../core/support/errors';
import { readJsonLines } from '../../core/support/json-lines';
import { inParallel } from '../../core/support/parallel';
import { validateTask } from '../curriculum/gates';
import { targetsOf, type Target } from '../curriculum/mutation-source';
import type { ValidTask } from '../curriculum/proposal';
import type { Lead, Workshop } from '../curriculum/source';
import { gather, plainLeads, type Tried } from '../curriculum/task-maker';
import type { SetTask, TaskSet } from '../curriculum/task-set';
import type { Checkpoints } from './checkpoints';

export type PlainSource = 'history' | 'mutation';

export interface Supplied {
  tried: Tried[];
  tasks: SetTask[];
}

/** Tasks from the sources that need no model. No commit or function serves twice, also across a resume. */
export class Supply {
  private constructor(
    private readonly workshop: Workshop,
    private readonly set: TaskSet,
    private readonly checkpoints: Checkpoints,
    readonly targets: readonly Target[],
    private readonly leads: Record<PlainSource, Lead[]>,
    private readonly onProgress: ((message: string) => void) | undefined,
  ) {}

  static async open(
    workshop: Workshop,
    set: TaskSet,
    checkpoints: Checkpoints,
    onProgress?: (message: string) => void,
  ): Promise<Supply> {
    const targets = await targetsOf(workshop);
    const leads = {
      history: await plainLeads(workshop, 'history', targets),
      mutation: await plainLeads(workshop, 'mutation', targets),
    };
    return new Supply(workshop, set, checkpoints, targets, leads, onProgress);
  }

  async take(step: string, sources: readonly PlainSource[], count: number): Promise<Supplied> {
    const { leads } = this;
    const { left, ...supplied } = await this.checkpoints.once(step, async () => {
      const lists = sources.map((name) => leads[name]);
      const tried = await gather(this.workshop.checks, lists, count, this.onProgress);
      const tasks = await this.admit(tried.flatMap(({ task }) => task ?? []));
      return { tried, tasks, left: { history: leads.history.length, mutation: leads.mutation.length } };
    });
    for (const name of sources) leads[name].splice(0, leads[name].length - left[name]);
    return supplied;
  }

  /** The user's own, or else real fixes, made up with mutations where there are too few. */
  async trusted(file: string | undefined, count: number): Promise<SetTask[]> {
    const { tasks: own } = await this.checkpoints.once('own-validation', async () => {
      const valid: ValidTask[] = [];
      for await (const { line, value, error } of file === undefined ? [] : readJsonLines(file)) {
        const { task, verdict } = await validateTask(value, this.workshop.checks);
        if (!task)
          throw new InputError(`The task on line ${line} of ${file} cannot be trusted. ${error ?? verdict.reason}`);
        valid.push({ ...task, id: `validation-${line}` });
      }
      if (file !== undefined && valid.length === 0) throw new InputError(`${file} holds no task.`);
      return { tasks: await this.admit(valid) };
    });
    if (own.length > 0) return own;
    const { tasks: mined } = await this.take('mined-validation', ['history'], count);
    return [...mined, ...(await this.take('made-validation', ['mutation'], count - mined.length)).tasks];
  }

  admit(tasks: readonly ValidTask[]): Promise<SetTask[]> {
    return inParallel(tasks, this.workshop.checks.jobs, (task) => this.set.add(task));
  }
}
