import { Command } from 'commander';
import { InputError, type SolveRequest } from '../../../core';
import {
  addGenerateOptions,
  solveWith,
  requireCandidates,
  requiredIssue,
  type GenerateFlags,
} from '../options/generate-options';
import { generationText } from '../render/generate-text';
import { addModelOptions } from '../options/model-options';
import { issueOf } from '../report';
import { options, print, toSource, type FormatOption } from '../shared';
import { addTrialOptions, trialOptionsOf, type TrialFlags } from '../options/trial-options';

type GenerateOptions = GenerateFlags & FormatOption;

export function generateCommand(): Command {
  const command = new Command('generate').description('have a language model write candidate patches for an issue');
  addGenerateOptions(command, 4).addOption(options.format());
  return addModelOptions(command, ['generator']).action(async (flags: GenerateOptions) => {
    if (flags.out === undefined) throw new InputError('Name a folder for the patches with --out DIR.');
    await report(flags, { issue: await requiredIssue(flags) });
  });
}

export function refineCommand(): Command {
  const command = new Command('refine')
    .description('have a language model improve a candidate, from its findings and failing tests')
    .argument('<candidate>', 'as for rank')
    .option('--instruction <text>', 'what you want changed');
  addTrialOptions(addGenerateOptions(command, 1)).addOption(options.format());
  return addModelOptions(command, ['generator']).action(
    async (candidate: string, flags: GenerateOptions & TrialFlags & { instruction?: string }) =>
      report(flags, {
        issue: await issueOf(flags.issue, [candidate]),
        refine: { candidate: await toSource(candidate), instruction: flags.instruction },
        trial: trialOptionsOf(flags),
      }),
  );
}

async function report(flags: GenerateOptions, request: Partial<SolveRequest>): Promise<void> {
  const { generation } = await solveWith(flags, request);
  await print(flags, generation, generationText);
  requireCandidates(generation);
}
