import { Option, type Command } from 'commander';
import { InputError, type Jury, type Source } from '../../../core';
import { rankBatch } from '../batch/batch';
import { addJudgeOptions, judgeOf, tracesOption, type JudgeFlags } from '../options/judge-options';
import { addModelOptions } from '../options/model-options';
import { issueOf, printReport, reportFormat, requireReadable, type ReportOptions } from '../report';
import { nextStepText, rankingText } from '../render/ranking-text';
import { control, options, Subcommand, toSources, warnOfFallback, withJury, withLab } from '../shared';
import { ask, canAsk } from '../ask';
import { addProbeOptions, addProberOption, probeOptionsOf, probingOf, type ProbeFlags } from '../options/probe-options';
import { questionsText } from '../render/questions-text';
import { addTrialOptions, trialOptionsOf } from '../options/trial-options';

interface RankOptions extends ReportOptions, ProbeFlags, JudgeFlags {
  issue?: string;
  worktrees?: string | true;
  batch?: string;
  repos?: string;
}

export function rankCommand(): Command {
  const command = addProberOption(addProbeOptions(addTrialOptions(new Subcommand('rank'))));
  return addModelOptions(addJudgeOptions(command), ['judge', 'prober'])
    .description('put candidate patches in order, best first, with the reasons')
    .argument(
      '[candidates...]',
      'patch files, folders of them, branches, commits, ranges, stashes, worktrees, or - for stdin',
    )
    .option('--issue <file>', 'the issue that they try to fix, or - for stdin')
    .shared('repo', 'base')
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
    .shared('device', 'verifier')
    .action(async (candidates: string[], settings: RankOptions) => {
      const { batch } = settings;
      if (batch === undefined) return withJury(settings, (jury) => rankGroup(jury, candidates, settings));
      if (candidates.length > 0)
        throw new InputError('--batch takes its candidates from the file, not from arguments.');
      if (trialOptionsOf(settings) ?? (await probeOptionsOf(settings)))
        throw new InputError('--batch runs no tests or checks, and no probes.');
      const judge = await judgeOf(settings);
      return withLab(settings, (lab) => rankBatch(lab, batch, { ...settings, judge }));
    });
}

async function rankGroup(jury: Jury, candidates: string[], settings: RankOptions): Promise<void> {
  const { issue: issueFile, worktrees, base } = settings;
  if (settings.repos !== undefined) throw new InputError('--repos goes with --batch. For one repository, use --repo.');
  if (settings.traces !== undefined) throw new InputError('--traces goes with --batch. A repository keeps its own.');
  if (candidates.length === 0 && worktrees === undefined) {
    throw new InputError('Name at least one candidate, or use --worktrees. See "patchjury rank --help".');
  }
  const issue = await issueOf(issueFile, candidates);
  const { canApply } = await jury.describe();
  const sources = await toSources(candidates);
  if (worktrees !== undefined)
    sources.push(...(await worktreeSources(jury, worktrees === true ? undefined : worktrees)));

  const [trial, probe] = [trialOptionsOf(settings), await probingOf(settings)];
  const judge = await judgeOf(settings, probe?.prober !== undefined);
  const first = await jury.rank(
    { issue, issueFile, candidates: sources, base, trial, judge, probe, keep: true },
    control,
  );
  const ranked = probe && canApply && canAsk(settings) ? await ask(jury, first) : first;
  const notes = issue?.trim() === '' ? ['The issue is empty, so the candidates were ranked without it.'] : [];
  const ranking = { ...ranked, notes: [...ranked.notes, ...notes] };
  warnOfFallback(ranking.device);
  await printReport(settings, ranking, () => [
    ...rankingText(ranking),
    ...questionsText(ranking, canApply, settings.repo),
    ...(canApply ? nextStepText(ranking, settings.repo) : []),
  ]);
  requireReadable(ranking);
}

async function worktreeSources(jury: Jury, glob: string | undefined): Promise<Source[]> {
  if (!(await jury.describe()).gitDirectory) throw new InputError('--worktrees needs a git repository.');
  const found = await jury.worktrees(glob);
  if (found.length === 0) {
    throw new InputError(glob ? `No other worktree matches "${glob}".` : 'This repository has no other worktree.');
  }
  return found.map(({ id, path }) => ({ id, location: path }));
}
