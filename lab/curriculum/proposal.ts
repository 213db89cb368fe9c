import * as z from 'zod/mini';
import type { FileChange } from '../../core/patch/tree';
import type { Repository } from '../../core/repo/repository';
import { InputError } from '../../core/support/errors';
import { optional } from '../../core/support/schema';
import { Suites, type Files } from '../../core/evidence/tests/suites';
import { changesOf } from '../tasks/task';

export const STAGES = ['format', 'grounding', 'execution', 'semantics'] as const;
export type Stage = (typeof STAGES)[number];

/** A line of `tasks validate`. It has a `bug_patch` that breaks a commit, or a `gold_patch` that repairs one. */
export const proposalSchema = z.object({
  id: z.union([z.string(), z.number()]),
  issue: z.string(),
  test_command: z.string(),
  setup_command: optional(z.string()),
  base_commit: optional(z.string()),
  bug_patch: optional(z.string()),
  gold_patch: optional(z.string()),
  /** Laid over both states, and hidden from the solver. */
  test_patch: optional(z.string()),
  source: optional(z.string()),
});
export type Proposal = z.infer<typeof proposalSchema>;

/** One that has passed every gate. */
export interface ValidTask extends Proposal {
  base_commit: string;
  fail_to_pass: string[];
  pass_to_pass: string[];
}

/** Why a task falls. `kind` is short and the same for all that fall alike, so that they can be counted. */
export class Refusal extends Error {
  constructor(
    readonly stage: Stage,
    readonly kind: string,
    detail?: string,
  ) {
    super(detail ? `${kind}: ${detail}` : kind);
  }
}

/** Files over a commit, and the commands to run on them. */
export interface State {
  commit: string;
  files: Files;
  test: string;
  setup?: string;
}

/** A task's patches, applied. */
export interface Placed {
  commit: string;
  /** From the commit to the state that the solver gets. Empty for a task from history. */
  bug: FileChange[];
  /** From that state to the repaired one. */
  fix: FileChange[];
  tests: FileChange[];
  broken: State;
  repaired: State;
}

export function filesAfter(changes: readonly FileChange[]): Files {
  return new Map(changes.map(({ path, after }) => [path, after]));
}

/** `head` is the repaired state of a task that names no commit. */
export async function place(proposal: Proposal, repository: Repository, head: string): Promise<Placed> {
  const { base_commit: named, test_command: test, setup_command: setup } = proposal;
  const commit = named === undefined ? head : await repository.commitOf(named);
  if (!commit) throw new Refusal('grounding', 'its commit does not exist', named);
  const tree = repository.treeAt(commit);
  const applied = (field: 'bug_patch' | 'gold_patch' | 'test_patch'): Promise<FileChange[]> =>
    changesOf(field, proposal[field], tree).catch((error: unknown) => {
      throw error instanceof InputError ? new Refusal('grounding', 'a patch does not apply', error.message) : error;
    });
  const [bug, gold, tests] = [await applied('bug_patch'), await applied('gold_patch'), await applied('test_patch')];
  const suites = new Suites(test);
  const state = (changes: FileChange[]): State => ({
    commit,
    files: suites.withTests(filesAfter(changes), tests),
    test,
    setup,
  });
  const undone = bug.map(({ path, before, after }) => ({ path, before: after, after: before }));
  return { commit, bug, fix: [...gold, ...undone], tests, broken: state(bug), repaired: state(gold) };
}
