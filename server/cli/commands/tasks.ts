import { Command } from 'commander';
import { DEFAULT_CHECK_SECONDS, InputError, plural, type MakeOptions, type Patchjury } from '../../../core';
import { rowsOf } from '../batch/batch-row';
import { addModelOptions, limitsOf, modelsFor, type ModelFlags } from '../options/model-options';
import { wholeNumber } from '../options/numbers';
import { control, openWorkspace, options, print, withPatchjury, type FormatOption } from '../shared';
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

type GenerateFlags = MakeFlags & ModelFlags & FormatOption & { count: number };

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
      withPatchjury({}, async (patchjury) => {
        const maker = patchjury.taskMaker(await openWorkspace(patchjury, flags.repo));
        const settings = { ...checkOptionsOf(flags), out: flags.out, onVerdict: printJson };
        gatesText(await maker.validate(rowsOf(file, control), settings)).forEach(warn);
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
      withPatchjury({}, async (patchjury) => {
        requireConsent(flags);
        const { test, setup, count, out, seed } = flags;
        const isAsked = (flags.model ?? flags.generatorModel) && command.getOptionValueSource('source') === 'default';
        const sources = isAsked ? [...flags.source, 'model' as const] : flags.source;
        const maker = patchjury.taskMaker(await openWorkspace(patchjury, flags.repo));
        const proposer = sources.includes('model') ? await proposerOf(patchjury, flags) : undefined;
        const report = await maker.make({ ...checkOptionsOf(flags), test, setup, count, out, seed, sources, proposer });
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

async function proposerOf(patchjury: Patchjury, flags: GenerateFlags): Promise<MakeOptions['proposer']> {
  const [model] = await modelsFor(patchjury, flags, 'generator');
  const briefing = await patchjury.skills(await openWorkspace(patchjury, flags.repo)).forProposer(warn);
  return (
    model && {
      ...limitsOf(flags),
      ...briefing,
      signal: control.signal,
      model,
      mode: flags.oneShot ? 'one-shot' : 'tools',
    }
  );
}
