import * as z from 'zod/mini';
import { InputError } from '../../core/support/errors';
import { readJsonFile } from '../../core/support/json-file';
import { parseWith } from '../../core/support/schema';
import type { TrialOptions } from '../../core/checkout/options';
import { confinementOf, type Confinement } from '../../core/checkout/sandbox/confinement';
import { sandboxFor } from '../../core/checkout/sandbox/find-sandbox';
import { checkTrialOptions } from '../../core/evidence/tests/trial';
import type { Task } from './task';

const commands = z.partial(
  z.strictObject({
    test: z.string(),
    setup: z.string(),
    wrapper: z.string(),
    sandbox: z.boolean(),
    allow_network: z.boolean(),
    allow_read: z.array(z.string()),
    timeout_seconds: z.number(),
    dependencies: z.string(),
  }),
);
const commandsFile = z.strictObject({
  version: z.literal(1),
  default: z.optional(commands),
  repos: z.optional(z.record(z.string(), commands)),
  tasks: z.optional(z.record(z.string(), commands)),
});

/** The user's own commands: for all tasks, by repository, and by task. */
export type TaskCommands = z.infer<typeof commandsFile>;

type Commands = z.infer<typeof commands>;

const LARGEST_FILE_MB = 32;
const FILES = '{files}';
const PLAIN_PATH = /^[\w.@+][\w./@+-]*$/;

/** The choices in `confinement` replace the file's defaults. If no task could run, this says so now, not at each. */
export async function readTaskCommands(file: string, confinement: Confinement = {}): Promise<TaskCommands> {
  const read = parseWith(commandsFile, await readJsonFile(file, LARGEST_FILE_MB), file);
  const all = { ...read, default: { ...read.default, ...asCommands(confinement) } };
  const particular = Object.values({ ...all.repos, ...all.tasks });
  if (!particular.some(({ wrapper, sandbox }) => wrapper !== undefined || sandbox === false)) {
    await sandboxFor(confinementIn(all.default));
  }
  return all;
}

/** The choices that were made, under their names in the file. */
export function asCommands(confinement: Confinement): Commands {
  const { wrapper, sandbox, allowNetwork, allowRead } = confinementOf(confinement);
  const entries = Object.entries({ wrapper, sandbox, allow_network: allowNetwork, allow_read: allowRead });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function confinementIn({ wrapper, sandbox, allow_network, allow_read }: Commands): Confinement {
  return confinementOf({ wrapper, sandbox, allowNetwork: allow_network, allowRead: allow_read });
}

function chosenFor(all: TaskCommands | undefined, { id, repo }: Task): Commands {
  return { ...all?.default, ...all?.repos?.[repo ?? ''], ...all?.tasks?.[id] };
}

/** How any code of a task is run. */
export function runningFor(all: TaskCommands | undefined, task: Task): TrialOptions & { dependencies?: string } {
  const chosen = chosenFor(all, task);
  const { setup, timeout_seconds: timeoutSeconds, dependencies } = chosen;
  return { setup, ...confinementIn(chosen), timeoutSeconds, dependencies };
}

/** The most specific of each command. `{files}` in the test command stands for the task's test files. */
export function commandsFor(
  all: TaskCommands | undefined,
  task: Task,
  testFiles: readonly string[],
): TrialOptions & { test: string; dependencies?: string } {
  const { test } = chosenFor(all, task);
  if (test === undefined) throw new InputError('it has no test command. Give one in the file of --commands.');
  // The names come from the task's data, and a shell reads the command.
  const unsafe = test.includes(FILES) ? testFiles.find((path) => !PLAIN_PATH.test(path)) : undefined;
  if (unsafe !== undefined) throw new InputError(`the name ${JSON.stringify(unsafe)} cannot stand for ${FILES}.`);
  const options = { test: test.replaceAll(FILES, testFiles.join(' ')), ...runningFor(all, task) };
  checkTrialOptions(options);
  return options;
}
