import { Command, CommanderError } from 'commander';
import { codeOf, InputError, messageOf, optimiseOnlyLongRuns } from '../../core';
import { description, version } from '../../package.json';
import { adaptCommand } from './commands/adapt';
import { applyCommand, undoCommand } from './commands/apply';
import { evolveCommand } from './commands/evolve';
import { exportCommand } from './commands/export';
import { chooseCommand, feedbackCommand, rejectCommand } from './commands/feedback';
import { hunksCommand } from './commands/hunks';
import { importCommand } from './commands/import';
import { evalCommand, featuresCommand } from './commands/learn';
import { locateCommand } from './commands/locate';
import { answerCommand, probeCommand } from './commands/probe';
import { rankCommand } from './commands/rank';
import { reviewCommand } from './commands/review';
import { rewardsCommand } from './commands/rewards';
import { doctorCommand, lspCommand, mcpCommand } from './commands/service';
import { EXIT, interruption } from './shared';
import { skillsCommand } from './commands/skills';
import { generateCommand, refineCommand, solveCommand } from './commands/solve';
import { tasksCommand } from './commands/tasks';
import { clearProgress, warn } from './terminal';
import { tracesCommand } from './commands/traces';

const COMMANDS = {
  'Choose a patch:': [rankCommand, answerCommand, applyCommand, undoCommand, reviewCommand, probeCommand, hunksCommand],
  'Find the fault and write patches:': [solveCommand, locateCommand, generateCommand, refineCommand, tracesCommand],
  'Your decisions:': [chooseCommand, rejectCommand, feedbackCommand, exportCommand, adaptCommand, skillsCommand],
  'Set-up and servers:': [doctorCommand, mcpCommand, lspCommand],
  'Training and measuring:': [evalCommand, featuresCommand, importCommand, rewardsCommand, tasksCommand, evolveCommand],
};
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
if (!process.env.PATCHJURY_BUILDING) optimiseOnlyLongRuns();

const program = new Command('patchjury').description(description).version(version);
program.commandsGroup('Set-up and servers:').helpCommand(true);
for (const [group, commands] of Object.entries(COMMANDS))
  for (const command of commands) program.addCommand(command().helpGroup(group));
configure(program)
  .parseAsync()
  .catch((error: unknown) => {
    if (!interruption.signal.aborted) process.exitCode = statusOf(error);
  })
  .finally(clearProgress);
