import { Command, Option } from 'commander';
import type { FeatureRequest, RankMeasurement } from '../../../lab';
import { evalCreditCommand } from './credit-evaluation';
import { evaluationText } from '../render/evaluation-text';
import { addJudgeOptions, judgeOf, tracesOption, type JudgeFlags } from '../options/judge-options';
import { evalLocateCommand } from './locate-evaluation';
import { evalProbesCommand } from './probe-evaluation';
import { addModelOptions } from '../options/model-options';
import { control, isOutOfFold, options, print, Subcommand, withLab, type SharedFlags } from '../shared';
import { warn } from '../terminal';
import { wholeNumber } from '../options/numbers';

type EvalOptions = SharedFlags & JudgeFlags & Omit<RankMeasurement, 'judge'>;

export function evalCommand(): Command {
  const rank = addModelOptions(addJudgeOptions(new Subcommand('rank')), ['judge'])
    .description('measure the ranking on labelled groups, beside simple baselines')
    .addOption(options.data())
    .option('--folds <dir>', 'score each issue with <dir>/fold-N.onnx, the model that never saw its fold')
    .option('--pool <names...>', 'only these pools')
    .option('--without-issue', 'hide the issues from the verifier')
    .option('--sample <n>', 'only this many groups, the same ones on every run', wholeNumber(1))
    .addOption(tracesOption())
    .shared('repos', 'format', 'device')
    .addOption(options.verifier().conflicts('folds'))
    .action(async (settings: EvalOptions) => {
      const judge = await judgeOf(settings);
      const pools = await withLab(settings, (lab) => lab.measureRanking({ ...settings, judge }, control));
      await print(settings, { outOfFold: isOutOfFold(settings), pools }, evaluationText);
    });
  return new Command('eval')
    .description('measure Patchjury on labelled data')
    .addCommand(rank)
    .addCommand(evalProbesCommand())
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
    .action(async (request: FeatureRequest) => {
      const skipped = await withLab({}, (lab) => lab.exportFeatures(request, control));
      for (const { id, reason } of skipped) warn(`Left out ${id}: ${reason}`);
    });
}
