import { Command, Option } from 'commander';
import { confinementOf, plural, type Confinement } from '../../../core';
import { PROBE_SETS, type ProbeMeasurement, type ProbesReport } from '../../../lab';
import { wholeNumber } from '../options/numbers';
import { addSandboxOptions } from '../options/trial-options';
import { inPercent, table, withInterval } from '../render/figures-text';
import { control, options, print, withLab, type SharedFlags } from '../shared';
import type { Line } from '../terminal';

interface Flags extends Omit<ProbeMeasurement, 'probe'>, SharedFlags, Confinement {
  probeTime?: number;
  setup?: string;
}

export function evalProbesCommand(): Command {
  return addSandboxOptions(new Command('probes'))
    .description("measure probes and questions, with each issue's real fix giving the answers")
    .addOption(options.data())
    .addOption(options.repos().makeOptionMandatory())
    .addOption(new Option('--set <set>', 'which groups').choices(PROBE_SETS).default('groups'))
    .option('--pool <name>', 'the pool that --set groups draws from (default: strong-4)')
    .option('--only <parts...>', 'only issues whose id or repository holds one of these')
    .option('--sample <n>', 'only this many groups, the same ones on every run', wholeNumber(1))
    .option('--generated-tests', 'give each candidate a test from the table generated-tests')
    .option('--folds <dir>', 'score each issue that has a fold with <dir>/fold-N.onnx, which never saw it')
    .option('--probe-time <seconds>', 'the time for each search', wholeNumber(1))
    .option('--setup <command>', 'run this first in each checkout')
    .option('--cache <dir>', "keep each group's runs here, and do not repeat those that it holds")
    .option('--cached-only', 'run nothing, and score what the cache holds')
    .addOption(options.format())
    .action(async (flags: Flags) => {
      const probe = { ...confinementOf(flags), seconds: flags.probeTime, setup: flags.setup };
      const report = await withLab(flags, (lab) => lab.measureProbes({ ...flags, probe }, control));
      await print(flags, { outOfFold: flags.folds !== undefined, ...report }, reportText);
    });
}

function reportText(report: ProbesReport): Line[] {
  const { groups, toldApart, rightFromWrong, withoutProbes, gapClosed, gainUnasked, seconds, secondsToFirst } = report;
  const time = ({ median, most }: typeof seconds): string =>
    `${median.toFixed(1)} s at the median, and ${most.toFixed(1)} s at most`;
  return [
    ...table([
      ['Group', 'Labels', 'Inputs', 'Behaviours', 'Answers', 'Right first: reading, then 0 to 3 answers'],
      ...groups.map(({ id, resolved, tried, alike, asked, picks }) => [
        id,
        resolved.map((isRight) => (isRight ? '+' : '-')).join(''),
        String(tried),
        alike.map((ids) => ids.toSorted().join('')).join(' '),
        asked.map(({ answer }) => answer).join(' '),
        picks.map((share) => String(Number(share.toFixed(2)))).join(' '),
      ]),
    ]),
    '',
    `Of ${plural(groups.length, 'group')}, ${inPercent(toldApart)}% are told apart, and in ${inPercent(rightFromWrong)}% a right candidate from a wrong one.`,
    ...table([
      ['', 'Gap closed'],
      ['Without probes', withInterval(withoutProbes)],
      ...gapClosed.map((gap, answers) => [`After ${plural(answers, 'answer')}`, withInterval(gap)]),
      ['Gain with no answer', withInterval(gainUnasked)],
    ]),
    `A group takes ${time(seconds)}.`,
    ...(toldApart > 0 ? [`The first difference comes after ${time(secondsToFirst)}.`] : []),
  ];
}
