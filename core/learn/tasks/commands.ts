import * as z from 'zod/mini';
import { InputError } from '../../support/errors';
import { readJsonFile } from '../../support/json-file';
import { parseWith } from '../../support/schema';
import type { TrialOptions } from '../../trial/report';
import { checkTrialOptions } from '../../trial/trial';
import type { Task } from './task';

const commands = z.partial(
  z.strictObject({
    test: z.string(),
    setup: z.string(),
    wrapper: z.string(),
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

const LARGEST_FILE_MB = 32;
const FILES = '{files}';
const PLAIN_PATH = /^[\w.@+][\w./@+-]*$/;

export async function readTaskCommands(file: string): Promise<TaskCommands> {
  return parseWith(commandsFile, await readJsonFile(file, LARGEST_FILE_MB), file);
}

/** The most specific of each command. `{files}` in the test command stands for the task's test files. */
export function commandsFor(
  all: TaskCommands | undefined,
  { id, repo }: Task,
  testFiles: readonly string[],
): TrialOptions & { test: string; dependencies?: string } {
  const { test, setup, wrapper, timeout_seconds, dependencies } = {
    ...all?.default,
    ...all?.repos?.[repo ?? ''],
    ...all?.tasks?.[id],
  };
  if (test === undefined) throw new InputError('it has no test command. Give one in the file of --commands.');
  // The names come from the task's data, and a shell reads the command.
  const unsafe = test.includes(FILES) ? testFiles.find((path) => !PLAIN_PATH.test(path)) : undefined;
  if (unsafe !== undefined) throw new InputError(`the name ${JSON.stringify(unsafe)} cannot stand for ${FILES}.`);
  const options = {
    test: test.replaceAll(FILES, testFiles.join(' ')),
    setup,
    wrapper,
    timeoutSeconds: timeout_seconds,
    dependencies,
  };
  checkTrialOptions(options);
  return options;
}
