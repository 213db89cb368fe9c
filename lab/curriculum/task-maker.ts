import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Repository } from '../../core/repo/repository';
import type { SyntaxReader } from '../../core/repo/syntax';
import { writeJsonLines } from '../../core/store/json-lines';
import { codeOf, InputError } from '../../core/support/errors';
import type { JsonLine } from '../../core/support/json-lines';
import { inParallel } from '../../core/support/parallel';
import { Checks, type CheckOptions } from './checks';
import { countGates, fallen, validateTask, type GateCounts, type Judged, type Verdict } from './gates';
import { historyLeads } from './history-source';
import { propose, themeFor, type Proposer } from './model-source';
import { mutationLeads, targetsOf, type Target } from './mutation-source';
import { Refusal, type Proposal } from './proposal';
import type { Lead, SourceName, Workshop } from './source';
import { TaskSet } from './task-set';

export interface ValidateOptions extends CheckOptions {
  /** The repaired state. HEAD by default. */
  base?: string;
  /** An empty or new folder, for the accepted tasks. */
  out?: string;
  /** Called in the order of the tasks. */
  onVerdict?: (verdict: Verdict) => void | Promise<void>;
}

export interface MakeOptions extends ValidateOptions, Pick<Workshop, 'test' | 'setup'> {
  /** How many valid tasks are wanted. */
  count: number;
  sources: readonly SourceName[];
  proposer?: Proposer;
  seed?: number;
}

export interface TaskReport extends GateCounts {
  bySource: Record<string, GateCounts>;
}

export type Tried = Judged & { proposal?: Proposal };

const MODEL_TRIES_FOR_A_TASK = 4;
const LEADS_FOR_A_JOB = 4;
// Old commits often need other dependencies than today's, and then all that are older do too.
const MOST_FRUITLESS_LEADS = 25;

export async function requireEmptyFolder(folder: string, advice = 'Choose another.'): Promise<void> {
  const names = await readdir(folder).catch((error: unknown) => (codeOf(error) === 'ENOENT' ? [] : undefined));
  if (names?.length !== 0) throw new InputError(`${folder} is not an empty folder. ${advice}`);
}

export function reportOf(tried: readonly Tried[]): TaskReport {
  const sourceOf = ({ proposal }: Tried): string | undefined => proposal?.source?.split(':')[0];
  const countsOf = (some: readonly Tried[]): GateCounts => countGates(some.map(({ verdict }) => verdict));
  const sources = new Set(tried.flatMap((one) => sourceOf(one) ?? []));
  const bySource = [...sources].map((name) => [name, countsOf(tried.filter((one) => sourceOf(one) === name))] as const);
  return { ...countsOf(tried), bySource: Object.fromEntries(bySource) };
}

/** The leads of the sources that need no model. */
export async function plainLeads(workshop: Workshop, source: SourceName, targets: readonly Target[]): Promise<Lead[]> {
  return source === 'history' ? historyLeads(workshop) : source === 'mutation' ? mutationLeads(workshop, targets) : [];
}

/** Follows the sources in turn until enough tasks are valid. It takes the leads that it follows off their lists. */
export async function gather(
  checks: Checks,
  sources: readonly Lead[][],
  count: number,
  onProgress: CheckOptions['onProgress'],
  tried: Tried[] = [],
): Promise<Tried[]> {
  const fruitless = new Map(sources.map((leads) => [leads, 0]));
  const valid = (): number => tried.filter(({ task }) => task).length;
  const judged = async (follow: Lead): Promise<Tried[]> =>
    inParallel(await follow(), 1, async (proposal) => ({ proposal, ...(await validateTask(proposal, checks)) }));
  // Results are taken in order, so that they do not depend on timing. Others go on while one hangs.
  const underWay: { leads: Lead[]; results: Promise<Tried[]> }[] = [];
  const fill = (): void => {
    while (underWay.length < Math.min(LEADS_FOR_A_JOB * checks.jobs, count - valid())) {
      // The map's order is that of their turns.
      const [leads, misses = 0] = [...fruitless].find(([left, n]) => left.length > 0 && n < MOST_FRUITLESS_LEADS) ?? [];
      const follow = leads?.shift();
      if (!leads || !follow) return;
      fruitless.delete(leads);
      fruitless.set(leads, misses);
      const results = judged(follow);
      results.catch(() => undefined);
      underWay.push({ leads, results });
    }
  };
  try {
    fill();
    while (underWay[0] && valid() < count) {
      const { leads } = underWay[0];
      const results = await underWay[0].results;
      // A function that no test covers costs little, and says nothing of the next.
      const misses = (fruitless.get(leads) ?? 0) + Number(results.length > 0);
      fruitless.set(leads, results.some(({ task }) => task) ? 0 : misses);
      for (const result of results) if (valid() < count) tried.push(result);
      onProgress?.(`${valid()} of ${count} tasks are valid, of ${tried.length} proposed`);
      underWay.shift();
      fill();
    }
  } finally {
    await Promise.allSettled(underWay.map(({ results }) => results));
  }
  return tried;
}

/** Makes and validates repair tasks in one repository. All of it runs code, and only in throwaway checkouts. */
export class TaskMaker {
  constructor(
    private readonly repository: Repository,
    private readonly syntax: SyntaxReader,
  ) {}

  validate(rows: AsyncIterable<JsonLine>, options: ValidateOptions): Promise<TaskReport> {
    return this.collecting(options, async (checks, tried) => {
      const ids = new Set<string>();
      const judge = async ({ value, error }: JsonLine): Promise<Judged> => {
        const id = typeof value === 'object' && value !== null && 'id' in value ? value.id : null;
        if (error !== undefined) return fallen(id, new Refusal('format', 'it is malformed', error));
        const key = typeof id === 'string' ? id : JSON.stringify(id);
        if (id !== null && ids.has(key)) return fallen(id, new Refusal('format', 'an earlier task has its id'));
        ids.add(key);
        return validateTask(value, checks);
      };
      const pending: Promise<void>[] = [];
      try {
        for await (const row of rows) {
          const judging = judge(row);
          const reported = Promise.allSettled([judging, pending.at(-1)]).then(async () => {
            const judged = await judging;
            options.onProgress?.(`${tried.push(judged)} tasks have been through the gates`);
            await options.onVerdict?.(judged.verdict);
          });
          // It is awaited below, but perhaps only after it has failed.
          reported.catch(() => undefined);
          if (pending.push(reported) > 2 * checks.jobs) await pending.shift();
        }
      } finally {
        await Promise.allSettled(pending);
      }
      await Promise.all(pending);
    });
  }

  make(options: MakeOptions): Promise<TaskReport> {
    const { test, setup, count, seed = 0, proposer, onProgress } = options;
    if (options.sources.includes('model') && !proposer)
      throw new InputError('The source "model" needs a language model.');
    return this.collecting(options, async (checks, tried) => {
      await checks.requirePassing(test, setup);
      const workshop = { checks, syntax: this.syntax, test, setup, seed };
      const targets = options.sources.some((name) => name !== 'history') ? await targetsOf(workshop) : [];
      const byModel = (asked: Proposer): Lead[] =>
        Array.from({ length: count * MODEL_TRIES_FOR_A_TASK }, (_, index) => async () => {
          const theme = await themeFor(workshop, targets, asked.skills, String(index));
          return [(await propose(workshop, { temperature: 1, ...asked, seed: seed + index }, theme)).proposal];
        });
      const sources: Lead[][] = [];
      for (const name of new Set(options.sources))
        sources.push(name === 'model' && proposer ? byModel(proposer) : await plainLeads(workshop, name, targets));
      await gather(checks, sources, count, onProgress, tried);
    });
  }

  /** After a fault or a cancel, the proposals so far are still written, and `validate` can take them up. */
  private async collecting(
    options: ValidateOptions,
    work: (checks: Checks, tried: Tried[]) => Promise<void>,
  ): Promise<TaskReport> {
    const out = options.out === undefined ? undefined : resolve(options.out);
    if (out !== undefined) await requireEmptyFolder(out);
    return Checks.with(this.repository, options, async (checks) => {
      const tried: Tried[] = [];
      await work(checks, tried).finally(async () => {
        const rows = tried.flatMap(({ proposal, verdict }) => (proposal ? { ...proposal, ...verdict } : []));
        if (out !== undefined && rows.length > 0) await writeJsonLines(join(out, 'proposals.jsonl'), rows);
      });
      const accepted = tried.flatMap(({ task }) => task ?? []);
      if (out !== undefined && accepted.length > 0) {
        options.onProgress?.('Writing the tasks');
        const set = new TaskSet(out, checks);
        await set.write(await inParallel(accepted, checks.jobs, (task) => set.add(task)));
      }
      return reportOf(tried);
    });
  }
}
