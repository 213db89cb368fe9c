import { Option, type Command } from 'commander';
import type { AdaptationReport } from '../../../core';
import { print, Subcommand, withJury, type SharedFlags } from '../shared';
import type { Line } from '../terminal';

interface AdaptOptions extends SharedFlags {
  reset?: boolean;
  status?: boolean;
}

export function adaptCommand(): Command {
  return new Subcommand('adapt')
    .description("fit this repository's rankings to your decisions and test results, if that makes them better")
    .option('--status', 'show the last fit, and change nothing')
    .addOption(new Option('--reset', 'go back to the verifier alone, and keep the decisions').conflicts('status'))
    .shared('repo', 'verifier', 'format')
    .action(async (settings: AdaptOptions) => {
      const action = settings.reset ? 'reset' : settings.status ? 'status' : 'fit';
      await print(
        settings,
        await withJury({ ...settings, device: 'cpu' }, (jury) => jury.adapt(action)),
        adaptationText,
      );
    });
}

function adaptationText({ summary, details, notes }: AdaptationReport): Line[] {
  return [[['bold', summary]], ...details, ...notes.map((note): Line => [['dim', note]])];
}
