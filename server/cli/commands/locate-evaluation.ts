import { Command, Option } from 'commander';
import { SLICE_NAMES, type LocateMeasurement } from '../../../lab';
import { addLocatorOptions, modelsOf, type LocatorFlags } from './locate';
import { addAgentOptions, agentOf, agentRunsText, type AgentFlags } from '../options/locate-agent';
import { addExampleOptions, exampleOptionsOf, type ProbeFlags } from '../options/probe-options';
import { locateEvaluationText } from '../render/locate-evaluation-text';
import { control, isOutOfFold, options, print, withLab, type SharedFlags } from '../shared';
import { wholeNumber } from '../options/numbers';

interface EvalLocateOptions extends SharedFlags, LocatorFlags, AgentFlags, ProbeFlags {
  data: string;
  repos: string;
  folds?: string;
  slice?: LocateMeasurement['only']['slices'];
  language?: string[];
  repository?: string[];
  sample?: number;
}

export function evalLocateCommand(): Command {
  const command = new Command('locate')
    .description('measure the localizer on issues whose fix is known, beside BM25')
    .requiredOption('--data <path>', 'tasks: a JSON Lines file, or a folder with the table "tasks"')
    .addOption(options.repos().makeOptionMandatory())
    .addOption(
      new Option('--folds <dir>', 'locate each issue with <dir>/locator-fold-N, which never saw its fold').conflicts(
        'locator',
      ),
    )
    .addOption(new Option('--slice <names...>', 'only these sets of tasks').choices(SLICE_NAMES))
    .option('--language <names...>', 'only tasks in these languages')
    .option('--repository <names...>', 'only tasks of these repositories, as owner/name')
    .option('--sample <n>', 'only this many tasks, the same ones every time', wholeNumber(1))
    .addOption(options.format());
  return addAgentOptions(addExampleOptions(addLocatorOptions(command))).action(evaluate);
}

async function evaluate(settings: EvalLocateOptions): Promise<void> {
  const { data, repos, folds, slice: slices, language: languages, repository: repositories, sample } = settings;
  const only = { slices, languages, repositories, sample };
  const [agent, probe] = [await agentOf(settings), await exampleOptionsOf(settings)];
  const request = { data, repos, folds, only, ...modelsOf(settings), agent, probe };
  const report = await withLab(settings, (lab) => lab.measureLocating(request, control));
  await print(settings, { outOfFold: isOutOfFold(settings), ...report }, (result) => [
    ...locateEvaluationText(result),
    ...(result.agentRuns ? agentRunsText(result.agentRuns) : []),
  ]);
}
