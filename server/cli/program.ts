import { Command } from 'commander';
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
import { skillsCommand } from './commands/skills';
import { generateCommand, refineCommand, solveCommand } from './commands/solve';
import { tasksCommand } from './commands/tasks';
import { tracesCommand } from './commands/traces';

const COMMANDS = {
  'Choose a patch:': [rankCommand, answerCommand, applyCommand, undoCommand, reviewCommand, probeCommand, hunksCommand],
  'Find the fault and write patches:': [solveCommand, locateCommand, generateCommand, refineCommand, tracesCommand],
  'Your decisions:': [chooseCommand, rejectCommand, feedbackCommand, exportCommand, adaptCommand, skillsCommand],
  'Set-up and servers:': [doctorCommand, mcpCommand, lspCommand],
  'Training and measuring:': [evalCommand, featuresCommand, importCommand, rewardsCommand, tasksCommand, evolveCommand],
};

/** All the commands. The manual's reference is written from this too. */
export function createProgram(): Command {
  const program = new Command('patchjury').description(description).version(version);
  program.commandsGroup('Set-up and servers:').helpCommand(true);
  for (const [group, commands] of Object.entries(COMMANDS))
    for (const command of commands) program.addCommand(command().helpGroup(group));
  return program;
}
