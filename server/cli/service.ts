import { Command } from 'commander';
import type { PatchjuryOptions } from '../../core';
import { doctorReport } from '../doctor-report';
import { options, print, withPatchjury, type FormatOption } from './shared';

export function doctorCommand(): Command {
  return new Command('doctor')
    .description('show which device the verifier runs on, and why')
    .addOption(options.format())
    .addOption(options.device())
    .addOption(options.verifier())
    .action((settings: FormatOption & PatchjuryOptions) =>
      withPatchjury(settings, async (patchjury) => print(settings, await patchjury.diagnose(), doctorReport)),
    );
}

export function lspCommand(): Command {
  return new Command('lsp')
    .description('run the language server')
    .requiredOption('--stdio', 'talk over standard input and output')
    .option('--clientProcessId <pid>', 'exit when this process does')
    .action(async () => {
      const [{ createConnection }, { serve }] = await Promise.all([
        import('vscode-languageserver/node'),
        import('../lsp/server'),
      ]);
      serve(createConnection());
    });
}
