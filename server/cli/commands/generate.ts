import { Command } from 'commander';
import { InputError, type Generation, type GenerationOptions, type Patchjury, type Solver } from '../../../core';
import {
  addGenerateOptions,
  generationOptions,
  requestOf,
  requireCandidates,
  requiredIssue,
  type GenerateFlags,
} from '../options/generate-options';
import { generationText, withFiles } from '../render/generate-text';
import { addModelOptions } from '../options/model-options';
import { issueOf } from '../report';
import { openWorkspace, options, print, toSource, withPatchjury, type FormatOption } from '../shared';
import { addTrialOptions, trialOptionsOf, type TrialFlags } from '../options/trial-options';

type GenerateOptions = GenerateFlags & FormatOption;

export function generateCommand(): Command {
  const command = new Command('generate').description('have a language model write candidate patches for an issue');
  addGenerateOptions(command, 4).addOption(options.format());
  return addModelOptions(command, ['generator']).action((flags: GenerateOptions) =>
    withPatchjury(flags, async (patchjury) => {
      if (flags.out === undefined) throw new InputError('Name a folder for the patches with --out DIR.');
      const request = { ...requestOf(flags), issue: await requiredIssue(flags) };
      await report(patchjury, flags, (solver, settings) => solver.generate(request, settings));
    }),
  );
}

export function refineCommand(): Command {
  const command = new Command('refine')
    .description('have a language model improve a candidate, from its findings and failing tests')
    .argument('<candidate>', 'as for rank')
    .option('--instruction <text>', 'what you want changed');
  addTrialOptions(addGenerateOptions(command, 1)).addOption(options.format());
  return addModelOptions(command, ['generator']).action(
    (candidate: string, flags: GenerateOptions & TrialFlags & { instruction?: string }) =>
      withPatchjury(flags, async (patchjury) => {
        const request = {
          ...requestOf(flags),
          issue: await issueOf(flags.issue, [candidate]),
          candidate: await toSource(candidate),
          trial: trialOptionsOf(flags),
          instruction: flags.instruction,
        };
        await report(patchjury, flags, (solver, settings) => solver.refine(request, settings));
      }),
  );
}

async function report(
  patchjury: Patchjury,
  flags: GenerateOptions,
  work: (solver: Solver, settings: GenerationOptions) => Promise<Generation>,
): Promise<void> {
  const solver = patchjury.solver(await openWorkspace(patchjury, flags.repo));
  const { files, ...settings } = await generationOptions(patchjury, flags);
  const generation = await work(solver, settings);
  await print(flags, withFiles(generation, files), generationText);
  requireCandidates(generation);
}
