import { Command, Option } from 'commander';
import type { AdaptationReport, PatchjuryOptions } from '../../../core';
import { openWorkspace, options, print, withPatchjury, type FormatOption } from '../shared';
import type { Line } from '../terminal';

interface AdaptOptions extends FormatOption, PatchjuryOptions {
  repo?: string;
  reset?: boolean;
  status?: boolean;
}

export function adaptCommand(): Command {
  return new Command('adapt')
    .description("fit this repository's rankings to your decisions and test results, if that makes them better")
    .option('--status', 'show the last fit, and change nothing')
    .addOption(new Option('--reset', 'go back to the verifier alone, and keep the decisions').conflicts('status'))
    .addOption(options.repo())
    .addOption(options.verifier())
    .addOption(options.format())
    .action((settings: AdaptOptions) =>
      withPatchjury({ verifier: settings.verifier, device: 'cpu' }, async (patchjury) => {
        const adapter = await (await openWorkspace(patchjury, settings.repo)).adapter();
        const report = await (settings.reset ? adapter.reset() : settings.status ? adapter.status() : adapter.fit());
        await print(settings, report, adaptationText);
      }),
    );
}

function adaptationText({ summary, details, notes }: AdaptationReport): Line[] {
  return [[['bold', summary]], ...details, ...notes.map((note): Line => [['dim', note]])];
}
