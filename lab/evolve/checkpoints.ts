import * as z from 'zod/mini';
import { Store, type Collection } from '../../core/store/store';
import { InputError } from '../../core/support/errors';
import { requireEmptyFolder } from '../curriculum/task-maker';
import type { Plan } from './plan';

const STEPS: Collection<unknown> = { name: 'steps', format: 1, schema: z.unknown() };
const START = 'start';

interface Start {
  plan: Plan;
  commit: string;
}

/** The finished steps of a run. Each is written whole or not at all, so a kill costs only the one under way. */
export class Checkpoints {
  readonly store: Store;

  constructor(private readonly out: string) {
    this.store = new Store(out, 'state');
  }

  /** The commit that the run in the folder is about. Undefined if there is none, and a new one can begin. */
  async earlierCommit(plan: Plan, resume: boolean): Promise<string | undefined> {
    const earlier = (await this.store.read(STEPS, START)) as Start | undefined;
    if (!earlier || !resume) {
      await requireEmptyFolder(this.out, earlier && 'Add --resume to go on with its run, or choose another.');
      return undefined;
    }
    for (const key of new Set([...Object.keys(plan), ...Object.keys(earlier.plan)]) as Set<keyof Plan>) {
      const [was, now] = [earlier.plan, plan].map((one) => JSON.stringify(one[key] ?? null));
      if (was !== now)
        throw new InputError(`The run in ${this.out} began with ${key} ${was}, and cannot go on with ${now}.`);
    }
    return earlier.commit;
  }

  async begin(plan: Plan, commit: string): Promise<void> {
    await this.once(START, () => Promise.resolve({ plan, commit }));
  }

  async once<T extends object>(name: string, work: () => Promise<T>): Promise<T> {
    const known = await this.store.read(STEPS, name);
    if (known !== undefined) return known as T;
    const result = await work();
    await this.store.write(STEPS, name, result);
    return result;
  }
}
