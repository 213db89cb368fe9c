import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import {
  InputError,
  readLocatedTasks,
  selectTasks,
  SLICE_NAMES,
  type Localizer,
  type Patchjury,
  type Slice,
  type TaskToLocate,
} from '../../../core';
import { addLocatorOptions, modelsOf, type LocatorFlags } from './locate';
import {
  addAgentOptions,
  agentMethods,
  agentRunsText,
  locateFor,
  type AgentFlags,
  type AgentRuns,
} from '../options/locate-agent';
import { locateEvaluationText } from '../render/locate-evaluation-text';
import { control, options, print, withPatchjury, type FormatOption } from '../shared';
import { warn } from '../terminal';
import { wholeNumber } from '../options/numbers';

interface EvalLocateOptions extends FormatOption, LocatorFlags, AgentFlags {
  data: string;
  repos: string;
  folds?: string;
  slice?: Slice[];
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
  return addAgentOptions(addLocatorOptions(command)).action((settings: EvalLocateOptions) =>
    withPatchjury(settings, (patchjury) => evaluate(patchjury, settings)),
  );
}

async function evaluate(patchjury: Patchjury, settings: EvalLocateOptions): Promise<void> {
  const { data, folds, slice: slices, language: languages, repository: repositories, sample } = settings;
  const tasks = selectTasks(await readLocatedTasks(data), { slices, languages, repositories, sample });
  if (tasks.length === 0) throw new InputError(`${data} has no task that fits the options.`);
  if (folds === undefined)
    warn('Without --folds, the figures are too good for any issue that the model was trained on.');
  const { encoder, model } = modelsOf(settings);
  const modelFor = (task: Pick<TaskToLocate, 'id' | 'fold'>): string | undefined => {
    if (folds !== undefined && task.fold === undefined) throw new InputError(`The task ${task.id} has no fold.`);
    const folder = folds === undefined ? model : resolve(folds, `locator-fold-${task.fold ?? ''}`);
    if (folder !== undefined && !existsSync(folder)) throw new InputError(`${folder} does not exist.`);
    return folder;
  };
  // A missing model would otherwise show only at the end, as so many misses.
  tasks.forEach(modelFor);

  const quietly = { signal: control.signal };
  const learned: Localizer = ({ folder, issue, base_commit: base, ...task }) =>
    patchjury.locator.locate(folder, { issue, base, encoder, model: modelFor(task) }, quietly);
  const bm25: Localizer = ({ folder, issue, base_commit: base }) =>
    patchjury.locator.locate(folder, { issue, base, method: 'bm25' }, quietly);
  const locate = await locateFor(patchjury, settings);
  const withAgent: Localizer = ({ folder, issue, base_commit: base, ...task }) =>
    locate(folder, { issue, base, encoder, model: modelFor(task) }, quietly);
  const agentRuns: AgentRuns | undefined = settings.agent ? [] : undefined;
  // The last is the baseline. The agent has to beat the embedded ranking.
  const methods = agentRuns ? { ...agentMethods(withAgent, agentRuns), bm25, learned } : { learned, bm25 };
  const report = await patchjury.evaluateLocalizers(tasks, { methods, repositories: settings.repos, slices }, control);
  await print(settings, { outOfFold: folds !== undefined, ...report, agentRuns }, (result) => [
    ...locateEvaluationText(result),
    ...(agentRuns ? agentRunsText(agentRuns) : []),
  ]);
}
