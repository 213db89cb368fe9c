import { Command } from 'commander';
import {
  delegateGit,
  keepMemorySmall,
  InputError,
  type ModelCheck,
  type ModelSpec,
  type PatchjuryOptions,
} from '../../../core';
import { doctorReport, modelReport } from '../../doctor-report';
import { addModelOptions, specsFor, withConsent, type ModelFlags } from '../options/model-options';
import { exampleOptionsOf, probeTimeOption, type ProbeFlags } from '../options/probe-options';
import { addSandboxOptions } from '../options/trial-options';
import { collect, control, EXIT, interruption, print, Subcommand, withJury, type SharedFlags } from '../shared';

export function doctorCommand(): Command {
  const command = new Subcommand('doctor')
    .description('show which device the verifier runs on, and why; with --model, try that model')
    .option('--benchmark', 'time the verifier, and a local: model, on each device, and check that the devices agree')
    .shared('format', 'device', 'verifier');
  return addModelOptions(command, []).action((settings: SharedFlags & ModelFlags & { benchmark?: boolean }) =>
    withJury(settings, async (jury) => {
      const specs: ModelSpec[] = [];
      const models: ModelCheck[] = [];
      for (const given of specsFor(settings, 'generator')) {
        const spec = await withConsent(given);
        specs.push(spec);
        models.push(await jury.checkModel(spec, control));
      }
      const found = await jury.diagnose(settings.benchmark ? specs : undefined, control);
      const diagnosis = { ...found, ...(models.length > 0 && { models }) };
      await print(settings, diagnosis, () => [...doctorReport(diagnosis), ...models.flatMap(modelReport)]);
      const disagrees = found.benchmark?.verifier.some(({ agrees }) => agrees === false);
      if (disagrees || models.some(({ fault }) => fault)) process.exitCode = EXIT.failure;
    }),
  );
}

export function lspCommand(): Command {
  return new Command('lsp')
    .description('run the language server')
    .requiredOption('--stdio', 'talk over standard input and output')
    .option('--clientProcessId <pid>', 'exit when this process does')
    .action(async () => {
      becomeServer();
      const [{ createConnection }, { serve }] = await Promise.all([
        import('vscode-languageserver/node'),
        import('../../lsp/server'),
      ]);
      serve(createConnection());
    });
}

export function mcpCommand(): Command {
  const command = new Subcommand('mcp')
    .description(
      'offer locate, rank and review to coding agents, as an MCP server on stdio. It only reads, without --probe',
    )
    .option('--repo <dir>', 'a folder that the tools may read (repeatable; default: the current folder)', collect)
    .shared('device', 'verifier')
    .option('--probe', "let the agent run probes. They run its own code and the candidates', in a sandbox")
    .addOption(probeTimeOption())
    .option('--setup <command>', 'run this first in each checkout, to build or install. It can download packages');
  return addSandboxOptions(command).action(async (flags: PatchjuryOptions & ProbeFlags & { repo?: string[] }) => {
    becomeServer();
    const { repo = [process.cwd()], device, verifier, sandbox } = flags;
    if (sandbox === false)
      throw new InputError("An agent's probes always run in a sandbox. Where there is none, give --wrapper.");
    const [probing, { serve }] = await Promise.all([exampleOptionsOf(flags), import('../../mcp/server')]);
    await serve({ device, verifier }, repo, interruption.signal, probing);
  });
}

function becomeServer(): void {
  keepMemorySmall();
  delegateGit();
}
