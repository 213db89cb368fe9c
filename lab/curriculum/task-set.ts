import { basename, join } from 'node:path';
import { pairsOf, writePatch } from '../../core/patch/write';
import { writeAtomically } from '../../core/support/atomic-file';
import { writeJsonLines } from '../../core/store/json-lines';
import { sha256 } from '../../core/support/hash';
import { slugOf } from '../../core/support/text';
import { asCommands, type TaskCommands } from '../tasks/commands';
import type { Task } from '../tasks/task';
import type { Checks } from './checks';
import { place, type ValidTask } from './proposal';
import { writeSolverView } from './solver-view';

/** A task as a solver or a trainer gets it, and the line that it came from. */
export interface SetTask {
  task: Task & { repo: string; base_commit: string; gold_patch: string };
  origin: ValidTask;
}

/** A folder of accepted tasks, each with a repository of its own that holds only its broken state. */
export class TaskSet {
  readonly repos: string;

  constructor(
    private readonly folder: string,
    private readonly checks: Checks,
  ) {
    this.repos = join(folder, 'repos');
  }

  async add(origin: ValidTask): Promise<SetTask> {
    const { repository, head, signal } = this.checks;
    const placed = await place(origin, repository, head);
    const id = String(origin.id);
    const name = slugOf(id) === id ? id : `${slugOf(id) || 'task'}-${sha256(id).slice(0, 6)}`;
    const repo = `${slugOf(basename(repository.root)) || 'project'}/${name}`;
    const task = {
      id,
      repo,
      base_commit: await writeSolverView(repository, placed, join(this.repos, repo), signal),
      issue: origin.issue,
      gold_patch: await writePatch(pairsOf(placed.fix)),
      test_patch: await writePatch(pairsOf(placed.tests)),
      fail_to_pass: origin.fail_to_pass,
      pass_to_pass: origin.pass_to_pass,
    };
    return { task, origin };
  }

  commandsOf(tasks: readonly SetTask[]): TaskCommands {
    const { repository, timeoutSeconds, confinement } = this.checks;
    return {
      version: 1,
      default: { ...asCommands(confinement), timeout_seconds: timeoutSeconds, dependencies: repository.root },
      tasks: Object.fromEntries(
        tasks.map(({ task, origin }) => [task.id, { test: origin.test_command, setup: origin.setup_command }]),
      ),
    };
  }

  async write(tasks: readonly SetTask[]): Promise<void> {
    const path = (name: string): string => join(this.folder, name);
    const created = new Date().toISOString().replace(/\.\d+/, '');
    await writeJsonLines(
      path('swe-bench.jsonl'),
      tasks.map(({ task }) => instanceOf(task, created)),
    );
    await writeJsonLines(
      path('tasks.jsonl'),
      tasks.map(({ task, origin }) => ({ ...task, source: origin.source })),
    );
    await writeAtomically(path('commands.json'), `${JSON.stringify(this.commandsOf(tasks), null, 2)}\n`);
  }
}

/** The published sets hold each list as a string of JSON. */
function instanceOf(task: SetTask['task'], created: string): Record<string, unknown> {
  return {
    instance_id: task.id,
    repo: task.repo,
    base_commit: task.base_commit,
    patch: task.gold_patch,
    test_patch: task.test_patch,
    problem_statement: task.issue,
    hints_text: '',
    created_at: created,
    version: '',
    FAIL_TO_PASS: JSON.stringify(task.fail_to_pass),
    PASS_TO_PASS: JSON.stringify(task.pass_to_pass),
    environment_setup_commit: task.base_commit,
  };
}
