import { Command, Option } from 'commander';
import { SOURCES, type EvolveOptions, type EvolveResult, type Plan } from '../../../lab';
import { addModelOptions, limitsOf, optionalModel, type ModelFlags } from '../options/model-options';
import { decimal, wholeNumber } from '../options/numbers';
import { options, withLab, type SharedFlags } from '../shared';
import { addMakeOptions, checkOptionsOf, requireConsent, type MakeFlags } from '../options/task-options';
import { roundText } from '../render/tasks-text';
import { printJson, printLines, warn } from '../terminal';

interface EvolveFlags
  extends
    MakeFlags,
    ModelFlags,
    SharedFlags,
    Pick<Plan, 'tasks' | 'validationTasks' | 'attempts' | 'selectBy' | 'policy'>,
    Pick<EvolveOptions, 'rounds' | 'resume' | 'validation'> {
  budgetMinutes?: number;
  budgetTokens?: number;
  training?: string;
  trainSetting: 'tiny' | 'full';
  trainConfig?: string;
}

export function evolveCommand(): Command {
  const command = new Command('evolve')
    .description(
      "rounds of solve, learn skills, generate, validate, select and train, aimed at the solver's weaknesses",
    )
    .requiredOption('--out <dir>', 'an empty or new folder for all that the run makes')
    .option('--resume', 'go on with the run in --out')
    .option('--rounds <n>', 'how many rounds in all', wholeNumber(1, 1000), 3)
    .option('--tasks <n>', 'the size of the curriculum, and the new tasks of a round', wholeNumber(1, 10_000), 8)
    .option('-n, --attempts <n>', 'at each task', wholeNumber(2, 256), 4)
    .option('--validation <file>', 'trusted tasks, as for "tasks validate" (default: mined from history)')
    .option('--validation-tasks <n>', 'how many to mine and hold out', wholeNumber(1, 10_000), 4)
    .option('--budget-minutes <n>', 'stop after this time', decimal(0.001, 30_000))
    .option('--budget-tokens <n>', 'stop once this many were sent and received', wholeNumber(1, 1e15))
    .option('--policy <name>', 'the weights to train: a folder, or a name on the Hugging Face hub')
    .addOption(
      new Option('--select-by <measure>', 'what weights the tasks')
        .choices(['gradient', 'pass-rate'])
        .default('gradient'),
    )
    .option('--training <dir>', "the training folder of a clone (default: this package's)")
    .addOption(
      new Option('--train-setting <name>', 'for a CPU, or for a GPU').choices(['tiny', 'full']).default('tiny'),
    )
    .option('--train-config <file>', 'TOML, laid over that of the socratic recipe')
    .addOption(options.device('the models run'))
    .addOption(options.format());
  return addModelOptions(addMakeOptions(command, [...SOURCES]), ['generator']).action((flags: EvolveFlags) =>
    withLab(flags, async (lab) => {
      requireConsent(flags);
      const { out, rounds, resume, validation, contextTokens } = flags;
      const result = await lab.evolve(flags.repo ?? process.cwd(), {
        ...checkOptionsOf(flags),
        ...limitsOf(flags),
        ...{ out, rounds, resume, validation, contextTokens },
        plan: planOf(flags),
        model: await optionalModel(flags, 'generator'),
        training: { folder: flags.training, setting: flags.trainSetting, config: flags.trainConfig },
        budget: { minutes: flags.budgetMinutes, tokens: flags.budgetTokens },
        onNote: warn,
        onRound: (report) =>
          flags.format === 'json'
            ? undefined
            : printLines([[['bold', `Round ${report.round}, by ${report.model}`]], ...roundText(report), '']),
      });
      await (flags.format === 'json' ? printJson(result, 2) : printLines(endingOf(result)));
      if (result.stopped) warn(`The budget of ${result.stopped} is spent. The same command with --resume goes on.`);
    }),
  );
}

function planOf(flags: EvolveFlags): Plan {
  const { test, setup, tasks, validationTasks, attempts, source: sources, seed, selectBy, policy } = flags;
  const mode = flags.oneShot ? 'one-shot' : 'tools';
  return { test, setup, tasks, validationTasks, attempts, sources, mode, seed, selectBy, policy };
}

function endingOf({ rounds, skills, tasks, model }: EvolveResult): string[] {
  if (rounds.length === 0) return ['No round was finished.'];
  return [`Skills:  ${skills}`, `Tasks:   ${tasks}`, `Weights: ${model ?? 'none were updated'}`];
}
