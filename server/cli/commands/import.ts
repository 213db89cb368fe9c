import { Command } from 'commander';
import { InputError, plural } from '../../../core';
import { importSweBench } from '../../../lab';
import { wholeNumber } from '../options/numbers';
import { collect, options, print, type SharedFlags } from '../shared';
import { warn } from '../terminal';

interface ImportOptions extends SharedFlags {
  tasks: string[];
  predictions?: string[];
  report?: string[];
  out: string;
  folds: number;
  groupSize: number;
  force?: true;
}

export function importCommand(): Command {
  return new Command('import')
    .description("turn SWE-bench's tasks, predictions and reports into labelled data")
    .requiredOption('--tasks <file>', 'task instances, as JSON or JSON Lines; repeat it for several sets', collect)
    .option('--predictions <file>', "one agent's predictions; repeat it for each agent", collect)
    .option('--report <path>', "the harness's report, or folder of logs, for each of --predictions in turn", collect)
    .requiredOption('--out <dir>', 'where to write the tables')
    .option('--folds <n>', 'split the repositories into this many folds', wholeNumber(1, 100), 5)
    .option('--group-size <n>', 'the candidates in a group', wholeNumber(2, 256), 4)
    .option('--force', 'replace tables that are there')
    .addOption(options.format())
    .action(async ({ predictions = [], report: reports = [], ...settings }: ImportOptions) => {
      if (predictions.length !== reports.length)
        throw new InputError(
          `Give one --report for each --predictions, not ${reports.length} for ${predictions.length}.`,
        );
      const runs = predictions.map((file, index) => ({ predictions: file, report: reports[index] ?? '' }));
      const report = await importSweBench({ ...settings, runs });
      report.notes.forEach(warn);
      await print(settings, report, ({ tasks, candidates, resolved, groups }) => [
        `Wrote ${plural(tasks, 'task')}, ${plural(candidates, 'candidate')} (${resolved} resolved) and ${plural(groups, 'group')} to ${settings.out}.`,
      ]);
    });
}
