import { Command, Option } from 'commander';
import {
  exportCreditFeatures,
  exportFeatures,
  exportLocatorFeatures,
  InputError,
  readLabelledData,
  readLocatedTasks,
  sampleOfGroups,
  type PatchjuryOptions,
} from '../../../core';
import { evalCreditCommand } from './credit-evaluation';
import { evaluationText } from '../render/evaluation-text';
import { addJudgeOptions, batchJudgingOf, tracesOption, type JudgeFlags } from '../options/judge-options';
import { evalLocateCommand } from './locate-evaluation';
import { addModelOptions } from '../options/model-options';
import { control, options, print, withPatchjury, type FormatOption } from '../shared';
import { warn } from '../terminal';
import { wholeNumber } from '../options/numbers';

interface EvalOptions extends FormatOption, PatchjuryOptions, JudgeFlags {
  data: string;
  folds?: string;
  repos?: string;
  pool?: string[];
  withoutIssue?: true;
  sample?: number;
}

interface FeatureOptions {
  data: string;
  out: string;
  locate?: true;
  credit?: true;
  repos?: string;
}

export function evalCommand(): Command {
  const rank = addModelOptions(addJudgeOptions(new Command('rank')), ['judge'])
    .description('measure the ranking on labelled groups, beside simple baselines')
    .addOption(options.data())
    .option('--folds <dir>', 'score each issue with <dir>/fold-N.onnx, the model that never saw its fold')
    .option('--pool <names...>', 'only these pools')
    .option('--without-issue', 'hide the issues from the verifier')
    .option('--sample <n>', 'only this many groups, the same ones on every run', wholeNumber(1))
    .addOption(tracesOption())
    .addOption(options.repos())
    .addOption(options.format())
    .addOption(options.device())
    .addOption(options.verifier().conflicts('folds'))
    .action((settings: EvalOptions) =>
      withPatchjury(settings, async (patchjury) => {
        const { sample } = settings;
        const judging = await batchJudgingOf(patchjury, settings);
        const issues = (await readLabelledData(settings.data)).map((issue) => ({
          ...issue,
          issue: settings.withoutIssue ? '' : issue.issue,
          groups: issue.groups.filter(({ pool }) => settings.pool?.includes(pool) ?? true),
        }));
        if (issues.every(({ groups }) => groups.length === 0))
          throw new InputError(`${settings.data} has no group to measure.`);
        const outOfFold = settings.folds !== undefined;
        if (!outOfFold) warn('Without --folds, the figures are too good for any issue that the model was trained on.');
        const pools = await patchjury.evaluate(
          sample === undefined ? issues : sampleOfGroups(issues, sample),
          { foldModels: settings.folds, repositories: settings.repos, ...judging },
          control,
        );
        await print(settings, { outOfFold, pools }, evaluationText);
      }),
    );
  return new Command('eval')
    .description('measure Patchjury on labelled data')
    .addCommand(rank)
    .addCommand(evalLocateCommand())
    .addCommand(evalCreditCommand());
}

export function featuresCommand(): Command {
  return new Command('features')
    .description("write the verifier's features of labelled groups, for training")
    .addOption(options.data())
    .requiredOption('--out <dir>', 'where to write them')
    .option('--locate', "write the localizer's instead, from the tasks that eval locate reads")
    .addOption(new Option('--credit', "write those of BoostAPR's reward models instead").conflicts('locate'))
    .addOption(options.repos())
    .action(async ({ data, out, locate, credit, repos }: FeatureOptions) => {
      if (credit) return exportCreditFeatures(await readLabelledData(data), out, control);
      if (!locate) return exportFeatures(await readLabelledData(data), out, control, repos);
      if (repos === undefined) throw new InputError('--locate needs the repositories, with --repos.');
      const skipped = await exportLocatorFeatures(await readLocatedTasks(data), repos, out, control);
      for (const { id, reason } of skipped) warn(`Left out ${id}: ${reason}`);
    });
}
