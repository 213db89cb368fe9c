import { Command } from 'commander';
import { InputError, plural } from '../../../core';
import { DEFAULT_CHECK_SECONDS } from '../../../lab';
import { rowsOf } from '../batch/batch-row';
import { addModelOptions, limitsOf, modelsFor, type ModelFlags } from '../options/model-options';
import { wholeNumber } from '../options/numbers';
import { control, options, print, withLab, type SharedFlags } from '../shared';
import {
  addCheckOptions,
  addMakeOptions,
  checkOptionsOf,
  requireConsent,
  type CheckFlags,
  type MakeFlags,
} from '../options/task-options';
import { gatesText } from '../render/tasks-text';
import { printJson, warn } from '../terminal';

type GenerateFlags = MakeFlags & ModelFlags & SharedFlags & { count: number };

export function tasksCommand(): Command {
  return new Command('tasks')
    .description('make repair tasks from this repository, and put them through the four gates')
    .addCommand(generateCommand())
    .addCommand(validateCommand());
}

function validateCommand(): Command {
  return addCheckOptions(new Command('validate'), String(DEFAULT_CHECK_SECONDS))
    .description("put tasks through the gates. This runs each task's commands, in a sandbox")
    .argument('<file>', 'JSON Lines, or - for stdin')
    .option('--out <dir>', "write the accepted tasks into this folder, in SWE-bench's format and ours")
    .action((file: string, flags: CheckFlags & { out?: string }) =>
      withLab({}, async (lab) => {
        const settings = { ...checkOptionsOf(flags), out: flags.out, onVerdict: printJson };
        gatesText(await lab.validateTasks(flags.repo ?? process.cwd(), rowsOf(file, control), settings)).forEach(warn);
      }),
    );
}

function generateCommand(): Command {
  const command = new Command('generate')
    .description('mine, mutate or have a model propose tasks, until enough are valid')
    .option('-n, --count <n>', 'how many valid tasks are wanted', wholeNumber(1, 100_000), 20)
    .requiredOption('--out <dir>', 'an empty or new folder for the tasks')
    .addOption(options.format());
  return addModelOptions(addMakeOptions(command, ['history', 'mutation']), ['generator']).action(
    (flags: GenerateFlags) =>
      withLab({}, async (lab) => {
        requireConsent(flags);
        const { test, setup, count, out, seed } = flags;
        const isAsked = (flags.model ?? flags.generatorModel) && command.getOptionValueSource('source') === 'default';
        const sources = isAsked ? [...flags.source, 'model' as const] : flags.source;
        const [model] = sources.includes('model') ? await modelsFor(flags, 'generator') : [];
        const proposer = model && ({ ...limitsOf(flags), model, mode: flags.oneShot ? 'one-shot' : 'tools' } as const);
        const settings = { ...checkOptionsOf(flags), test, setup, count, out, seed, sources, proposer, onNote: warn };
        const report = await lab.makeTasks(flags.repo ?? process.cwd(), settings);
        await print(flags, report, gatesText);
        if (report.proposed === 0)
          throw new InputError(
            'No task could be proposed: the tests cover no function, and no commit changes both code and tests.',
          );
        if (report.valid < count) warn(`The sources ran dry at ${plural(report.valid, 'valid task')}.`);
        warn(`${out} holds the tasks, and in proposals.jsonl the reason for each that fell.`);
      }),
  );
}
