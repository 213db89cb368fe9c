import { Option, type Command } from 'commander';
import { InputError, SEVERITIES, type RankedCandidate, type Severity } from '../../../core';
import { addJudgeOptions, judgeOf, type JudgeFlags } from '../options/judge-options';
import { addModelOptions } from '../options/model-options';
import { issueOf, printReport, reportFormat, requireReadable, type ReportOptions } from '../report';
import { reviewText } from '../render/review-text';
import { control, EXIT, Subcommand, toSource, withJury } from '../shared';
import { warn } from '../terminal';
import { addProbeOptions, probeOptionsOf, type ProbeFlags } from '../options/probe-options';
import { addTrialOptions, trialOptionsOf } from '../options/trial-options';

interface ReviewOptions extends ReportOptions, ProbeFlags, JudgeFlags {
  issue?: string;
  failOn?: Severity;
}

export function reviewCommand(): Command {
  const command = new Subcommand('review')
    .description('show what one change reaches, and what it does beyond its job')
    .argument(
      '[candidate]',
      "as for rank, or a pull request's number (default: your uncommitted changes, else your branch)",
    )
    .option('--issue <file>', 'the issue that it tries to fix, or - for stdin')
    .shared('repo', 'base')
    .addOption(
      new Option('--fail-on <severity>', 'exit with status 1 on a finding this grave or graver').choices([
        'error',
        'warning',
      ]),
    )
    .addOption(reportFormat())
    .shared('device', 'verifier');
  addModelOptions(addJudgeOptions(addProbeOptions(addTrialOptions(command))), ['judge']);
  return command.action((candidate: string | undefined, settings: ReviewOptions) =>
    withJury(settings, async (jury) => {
      const issue = await issueOf(settings.issue, candidate === undefined ? [] : [candidate]);
      const { root, canApply } = await jury.describe();
      if (candidate === undefined && !canApply)
        throw new InputError('This is no working tree of a git repository, so name a patch to review.');
      const named = candidate === '-' ? await toSource(candidate) : candidate;
      const request = {
        issue,
        issueFile: settings.issue,
        candidates: [named ?? { id: '.', location: root }],
        // Only here. After a ranking, `apply 1` would be read as something else.
        numbersArePullRequests: true,
        base: settings.base,
        trial: trialOptionsOf(settings),
        probe: await probeOptionsOf(settings),
        judge: await judgeOf(settings),
      };
      const ranking = await jury.rank(request, control);
      await printReport(settings, ranking, reviewText);
      requireReadable(ranking);

      const { failOn } = settings;
      const unjudged = ranking.judge?.ran === false ? 'the judge did not run' : undefined;
      const cause = failOn && (ranking.candidates.map((one) => whyGateTrips(one, failOn)).find(Boolean) ?? unjudged);
      if (cause) {
        warn(`Failed: ${cause}.`);
        process.exitCode = EXIT.gateTripped;
      }
    }),
  );
}

/** What could not be looked at does not pass a gate. */
function whyGateTrips({ status, error, findings, trial }: RankedCandidate, level: Severity): string | undefined {
  const gravest = findings.find(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(level));
  if (gravest)
    return `${gravest.rule} in ${gravest.file} is ${gravest.severity === 'error' ? 'an error' : 'a warning'}`;
  if (status === 'does-not-apply' || status === 'unreadable') return error;
  const unrun = trial?.checks?.find(({ outcome }) => outcome === 'not-run');
  if (unrun) return `the check "${unrun.command}" gave no result`;
  return trial && trial.outcome !== 'passed' ? `its tests or checks did not pass (${trial.summary})` : undefined;
}
