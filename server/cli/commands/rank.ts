import { Command, Option } from 'commander';
import {
  InputError,
  otherWorktrees,
  type Patchjury,
  type PatchjuryOptions,
  type Source,
  type Workspace,
} from '../../../core';
import { rankBatch } from '../batch/batch';
import { addJudgeOptions, batchJudgingOf, judgeOf, tracesOption, type JudgeFlags } from '../options/judge-options';
import { addModelOptions } from '../options/model-options';
import { issueOf, printReport, reportFormat, requireReadable, type ReportOptions } from '../report';
import { nextStepText, rankingText } from '../render/ranking-text';
import { control, openWorkspace, options, toSource, warnOfFallback, withPatchjury } from '../shared';
import { addTrialOptions, trialOptionsOf, type TrialFlags } from '../options/trial-options';

interface RankOptions extends ReportOptions, PatchjuryOptions, TrialFlags, JudgeFlags {
  issue?: string;
  repo?: string;
  base?: string;
  worktrees?: string | true;
  batch?: string;
  repos?: string;
}

export function rankCommand(): Command {
  return addModelOptions(addJudgeOptions(addTrialOptions(new Command('rank'))), ['judge'])
    .description('put candidate patches in order, best first, with the reasons')
    .argument(
      '[candidates...]',
      'patch files, folders of them, branches, commits, ranges, stashes, worktrees, or - for stdin',
    )
    .option('--issue <file>', 'the issue that they try to fix, or - for stdin')
    .addOption(options.repo())
    .addOption(options.base())
    .option('--worktrees [glob]', 'also take the other worktrees, or those whose folder or branch matches')
    .addOption(
      new Option('--batch <file>', 'rank each group of a JSON Lines file, or - for stdin').conflicts([
        'issue',
        'repo',
        'base',
        'worktrees',
      ]),
    )
    .addOption(options.repos())
    .addOption(tracesOption())
    .addOption(reportFormat())
    .addOption(options.device())
    .addOption(options.verifier())
    .action((candidates: string[], settings: RankOptions) =>
      withPatchjury(settings, async (patchjury) => {
        if (settings.batch === undefined) return rankGroup(patchjury, candidates, settings);
        if (candidates.length > 0)
          throw new InputError('--batch takes its candidates from the file, not from arguments.');
        if (trialOptionsOf(settings)) throw new InputError('--batch runs no tests or checks.');
        return rankBatch(patchjury, settings.batch, settings, await batchJudgingOf(patchjury, settings));
      }),
    );
}

async function rankGroup(patchjury: Patchjury, candidates: string[], settings: RankOptions): Promise<void> {
  const { issue: issueFile, worktrees, base } = settings;
  if (settings.repos !== undefined) throw new InputError('--repos goes with --batch. For one repository, use --repo.');
  if (settings.traces !== undefined) throw new InputError('--traces goes with --batch. A repository keeps its own.');
  if (candidates.length === 0 && worktrees === undefined) {
    throw new InputError('Name at least one candidate, or use --worktrees. See "patchjury rank --help".');
  }
  const issue = await issueOf(issueFile, candidates);
  const workspace = await openWorkspace(patchjury, settings.repo);
  const sources = await Promise.all([...new Set(candidates)].map(toSource));
  if (worktrees !== undefined)
    sources.push(...(await worktreeSources(workspace, worktrees === true ? undefined : worktrees)));

  const [trial, judge] = [trialOptionsOf(settings), await judgeOf(patchjury, settings)];
  const ranking = await workspace.rank({ issue, issueFile, sources, base, trial, judge }, control);
  if (issue?.trim() === '') ranking.notes.push('The issue is empty, so the candidates were ranked without it.');
  warnOfFallback(ranking.device);
  await printReport(settings, ranking, () => [
    ...rankingText(ranking),
    ...(workspace.canApply ? nextStepText(ranking, settings.repo) : []),
  ]);
  requireReadable(ranking);
}

async function worktreeSources({ repository, workingFolder }: Workspace, glob: string | undefined): Promise<Source[]> {
  if (!repository) throw new InputError('--worktrees needs a git repository.');
  const found = await otherWorktrees(repository, workingFolder, glob);
  if (found.length === 0) {
    throw new InputError(glob ? `No other worktree matches "${glob}".` : 'This repository has no other worktree.');
  }
  return found.map(({ id, path }) => ({ id, location: path }));
}
