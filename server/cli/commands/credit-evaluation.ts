import type { Command } from 'commander';
import type { CreditReport } from '../../../lab';
import { table, withInterval } from '../render/figures-text';
import { control, isOutOfFold, options, print, Subcommand, withLab, type SharedFlags } from '../shared';
import { type Line } from '../terminal';

export function evalCreditCommand(): Command {
  return new Subcommand('credit')
    .description("measure BoostAPR's reward models, beside the verifier and simple baselines")
    .addOption(options.data())
    .option(
      '--folds <dir>',
      'score each issue with <dir>/credit-fold-N and <dir>/fold-N.onnx, which never saw its fold',
    )
    .addOption(options.credit().conflicts('folds'))
    .addOption(options.verifier().conflicts('folds'))
    .shared('device', 'format')
    .action(async (flags: SharedFlags & { data: string; folds?: string; credit?: string }) => {
      const report = await withLab(flags, (lab) => lab.measureCredit(flags, control));
      await print(flags, { outOfFold: isOutOfFold(flags, 'models were'), ...report }, reportText);
    });
}

function reportText({ sequence, tracebacks, line }: CreditReport): Line[] {
  const { given, usable, severalSpans } = tracebacks;
  return [
    [
      ['bold', 'R_seq'],
      ": AUC within an issue. The verifier sees the issue, and all of the issue's patches as a group.",
    ],
    ...comparisonLines(sequence, 'No issue has both a passing and a failing patch.'),
    '',
    [['bold', 'R_line'], ': how often the worst span is on the path of the traceback, or unlike any passing edit.'],
    `  Failing patches with a traceback: ${given}. With a span on its path: ${usable}. Of those, with several spans: ${severalSpans}.`,
    ...comparisonLines(line, 'No failing patch has both a span to blame and another.'),
    '',
    'Figures are in percent. Intervals are 95%, from a bootstrap over issues. A lead is a paired difference.',
  ];
}

function comparisonLines(comparisons: CreditReport['line'], ifNone: string): Line[] {
  const rows = comparisons.flatMap(({ name, trials, issues, methods }) =>
    methods.map(({ method, mean, lead }, index) => [
      ...(index === 0 ? [name, String(trials), String(issues)] : ['', '', '']),
      method,
      withInterval(mean),
      withInterval(lead),
    ]),
  );
  return rows.length > 0
    ? table([['', 'cases', 'issues', 'method', 'mean', 'lead over it'], ...rows])
    : [`  ${ifNone}`];
}
