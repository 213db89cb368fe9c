import { randomInt } from 'node:crypto';
import type { AgentOptions } from '../llm/agent';
import { totalUsage, type Usage } from '../llm/chat';
import type { ModelSpec } from '../llm/model-spec';
import type { Models } from '../llm/models';
import type { LocatorRun } from '../locate/localization';
import { InputError, messageOf } from '../support/errors';
import { inParallel } from '../support/parallel';
import type { Control } from '../support/progress';
import type { Assignment, AttemptFacts, Author, AuthorKind } from './author';
import { builtInAuthor } from './built-in/attempts';
import { keepCandidate } from './kept';
import { outsideAuthor } from './outside-agent';
import { addPatch } from './patch-folder';
import { withProvenance } from '../patch/provenance';

// These types are the JSON that `patchjury generate` prints. Add to them freely; never rename or remove a field.

export interface GeneratedCandidate extends AttemptFacts {
  /** Names it to every command, as `gen-1`. */
  id: string;
  /** A git diff of the model's edits alone, below its provenance. */
  patch: string;
  /** Empty if the model gave none. */
  diagnosis: string;
  files: string[];
  /** Where `out` put it. */
  file?: string;
}

export interface FailedAttempt extends AttemptFacts {
  problem: string;
}

export interface Generation {
  /** In the order in which they finished. */
  candidates: GeneratedCandidate[];
  failures: FailedAttempt[];
  /** Of all attempts. */
  usage: Usage;
  /** The run of the locator agent, if there was one. */
  locator?: LocatorRun;
  /** The names of the skills that the attempts were given. */
  skills: string[];
  isCancelled: boolean;
  notes: string[];
}

export interface GenerationOptions extends Omit<AgentOptions, 'keepTrace'> {
  count: number;
  /** A folder that takes one patch file for each candidate. */
  out?: string;
  /** How many attempts run side by side. */
  jobs?: number;
  /** Called as each is finished and stored, one at a time. */
  onCandidate?: (candidate: GeneratedCandidate) => void | Promise<void>;
  onFailure?: (failure: FailedAttempt) => void;
}

/** Asked in this order. The built-in author comes last, as it takes any name. */
const AUTHORS: readonly AuthorKind[] = [outsideAuthor, builtInAuthor];
const DEFAULT_JOBS = 4;

export async function openAuthor(spec: ModelSpec, models: Models, control: Control): Promise<Author> {
  for (const open of AUTHORS) {
    const author = await open(spec, models, control);
    if (author) return author;
  }
  throw new InputError(`${spec.model} cannot write candidates.`);
}

/** How many runs each coding agent among the authors will get, as they take turns. */
export function runsOf(authors: readonly Author[], count: number): Map<string, number> {
  const runs = new Map<string, number>();
  for (let index = 0; index < count; index++) {
    const agent = authors[index % authors.length]?.agent;
    if (agent !== undefined) runs.set(agent, (runs.get(agent) ?? 0) + 1);
  }
  return runs;
}

/** The authors take turns. After a fault or a cancel it still returns what was finished. */
export async function generateCandidates(
  authors: readonly Author[],
  assignment: Assignment,
  options: GenerationOptions & AgentOptions,
): Promise<Generation> {
  const { count, seed = randomInt(2 ** 30), signal, onProgress } = options;
  // An attempt that only waits for its server would use up its time limit.
  const capacity = authors.reduce((sum, { concurrency = DEFAULT_JOBS }) => sum + concurrency, 0);
  const jobs = options.jobs ?? Math.min(DEFAULT_JOBS, capacity);
  const { repository, commit } = assignment.project;
  const base = commit === (await repository.commitOf('HEAD')) ? undefined : commit;
  const [candidates, failures, notes]: [GeneratedCandidate[], FailedAttempt[], string[]] = [[], [], []];
  const { agent: locator } = assignment.localization;
  if (locator?.chosen.length === 0)
    notes.push(`The locator agent gave no place, so the built-in ranking was used. ${locator.problem ?? ''}`.trim());
  let reporting = Promise.resolve();
  const showProgress = (): void =>
    onProgress?.(`Writing candidates: ${candidates.length + failures.length} of ${count} attempts have ended`);

  showProgress();
  await inParallel([...Array(count).keys()], jobs, async (index) => {
    const author = authors[index % authors.length];
    if (!author || signal?.aborted) return;
    const turn = { attempt: index + 1, round: Math.floor(index / authors.length), seed: seed + index };
    const { facts, fix, notes: own = [] } = await author.write(assignment, turn, options);
    notes.push(...own.filter((note) => !notes.includes(note)));
    if (fix) {
      const { diff, diagnosis, files } = fix;
      const patch = withProvenance(diff, { ...facts, cost: facts.usage.cost, diagnosis, base });
      const report = reporting.then(async () => {
        const id = await keepCandidate(repository, { issue: assignment.issue, patch }).catch((error: unknown) => {
          notes.push(`Attempt ${facts.attempt} could not be stored in the repository: ${messageOf(error)}`);
          return `attempt-${facts.attempt}`;
        });
        const file = options.out === undefined ? undefined : await addPatch(options.out, id, patch);
        const candidate = { id, ...facts, diagnosis, files, patch, file };
        candidates.push(candidate);
        await options.onCandidate?.(candidate);
      });
      // If the caller fails on one candidate, those that are still being written are stored all the same.
      reporting = report.catch(() => undefined);
      await report;
    } else {
      const failure = { ...facts, problem: facts.problem ?? '' };
      failures.push(failure);
      options.onFailure?.(failure);
    }
    showProgress();
  });
  const usage = totalUsage([...candidates, ...failures].map((attempt) => attempt.usage));
  const skills = assignment.skills?.map(({ name }) => name) ?? [];
  return { candidates, failures, usage, locator, skills, isCancelled: signal?.aborted ?? false, notes };
}
