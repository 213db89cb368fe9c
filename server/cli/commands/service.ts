import { Command } from 'commander';
import type { ModelCheck, PatchjuryOptions } from '../../../core';
import { doctorReport, modelReport } from '../../doctor-report';
import { addModelOptions, specsFor, withConsent, type ModelFlags } from '../options/model-options';
import { collect, control, EXIT, interruption, print, Subcommand, withJury, type SharedFlags } from '../shared';

export function doctorCommand(): Command {
  const command = new Subcommand('doctor')
    .description('show which device the verifier runs on, and why; with --model, try that model')
    .shared('format', 'device', 'verifier');
  return addModelOptions(command, []).action((settings: SharedFlags & ModelFlags) =>
    withJury(settings, async (jury) => {
      const models: ModelCheck[] = [];
      for (const spec of specsFor(settings, 'generator')) {
        models.push(await jury.checkModel(await withConsent(spec), control));
      }
      const diagnosis = { ...(await jury.diagnose()), ...(models.length > 0 && { models }) };
      await print(settings, diagnosis, () => [...doctorReport(diagnosis), ...models.flatMap(modelReport)]);
      if (models.some(({ fault }) => fault)) process.exitCode = EXIT.failure;
    }),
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
        import('../../lsp/server'),
      ]);
      serve(createConnection());
    });
}

export function mcpCommand(): Command {
  return new Subcommand('mcp')
    .description('offer locate, rank and review to coding agents, as a read-only MCP server on stdio')
    .option('--repo <dir>', 'a folder that the tools may read (repeatable; default: the current folder)', collect)
    .shared('device', 'verifier')
    .action(({ repo = [process.cwd()], ...settings }: PatchjuryOptions & { repo?: string[] }) =>
      import('../../mcp/server').then(({ serve }) => serve(settings, repo, interruption.signal)),
    );
}
