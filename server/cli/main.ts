import { CommanderError, type Command } from 'commander';
import { codeOf, InputError, messageOf, leaveParsersUnoptimised } from '../../core';
import { createProgram } from './program';
import { EXIT, interruption } from './shared';
import { clearProgress, warn } from './terminal';

const SIGNAL_STATUS = { SIGINT: 130, SIGTERM: 143 };
const CLEAN_UP_MS = 8000;

function configure(command: Command): Command {
  command.exitOverride().configureOutput({
    outputError: (message) => {
      message.trimEnd().split('\n').forEach(warn);
    },
  });
  command.commands.forEach(configure);
  return command;
}

function statusOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  `patchjury: ${messageOf(error)}`.split('\n').forEach((line, index) => warn(index === 0 ? line : `  | ${line}`));
  return error instanceof InputError ? EXIT.badInput : EXIT.failure;
}

for (const [signal, status] of Object.entries(SIGNAL_STATUS)) {
  process.once(signal, () => {
    process.exitCode = status;
    interruption.abort();
    process.stdin.destroy();
    setTimeout(() => process.exit(), CLEAN_UP_MS).unref();
  });
}
// A reader such as `head` closes the pipe when it has seen enough.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? EXIT.done : statusOf(error)));

// V8 takes compiled code only from a process with the same settings, so the build must leave them as they are.
if (!process.env.PATCHJURY_BUILDING) leaveParsersUnoptimised();

configure(createProgram())
  .parseAsync()
  .catch((error: unknown) => {
    if (!interruption.signal.aborted) process.exitCode = statusOf(error);
  })
  .finally(clearProgress);
