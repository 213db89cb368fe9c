import { Command, Option } from 'commander';
import { EXPORT_FORMATS, SPLITS, type Jury } from '../../../core';
import { control, options, withJury } from '../shared';
import { printJson, warn } from '../terminal';

type ExportOptions = Parameters<Jury['exportDecisions']>[0] & { repo?: string };

export function exportCommand(): Command {
  return new Command('export')
    .description('print your decisions as training data in JSON Lines, with secrets redacted')
    .addOption(
      new Option('--format <format>', 'pairs, single labelled patches, or groups to retrain the verifier on')
        .choices(EXPORT_FORMATS)
        .makeOptionMandatory(),
    )
    .addOption(options.repo())
    .option('--chat', "write prompts and completions as messages, for the model's chat template")
    .option('--passed-over-as-bad', 'in kto and groups, label as bad what was merely not chosen')
    .option('--skip-unopened', 'hold no choice against a candidate that was never opened in the editor')
    .option('--anonymous', 'leave out the names of the repository and of the agents and models')
    .option('--held-out <share>', 'mark the rows of this share of issues as the test split, such as 0.2', Number)
    .addOption(new Option('--split <side>', 'print only one side of the split').choices(SPLITS))
    .addOption(
      new Option('--merge <files...>', "join these exports instead of reading the repository's decisions").conflicts([
        'repo',
        'chat',
        'passedOverAsBad',
        'skipUnopened',
      ]),
    )
    .action(async ({ repo, ...request }: ExportOptions) => {
      const { rows, notes } = await withJury({ repo }, (jury) => jury.exportDecisions(request, control));
      notes.forEach(warn);
      for (const row of rows) await printJson(row);
    });
}
