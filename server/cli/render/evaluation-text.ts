import { plural } from '../../../core';
import type { PoolReport } from '../../../lab';
import { inPercent, table, withInterval } from './figures-text';
import { usageLine } from '../options/model-options';
import type { Line } from '../terminal';

const MOST_REPOSITORIES = 6;

export function evaluationText({ pools }: { pools: readonly PoolReport[] }): Line[] {
  const sections = pools.flatMap((pool): Line[] => [
    [
      ['bold', pool.pool],
      `: ${plural(pool.groups, 'group')} of ${plural(pool.issues, 'issue')}, random ${inPercent(pool.random)}, oracle ${inPercent(pool.oracle)}`,
    ],
    ...table([
      ['ranker', 'gap closed', 'accuracy', 'ECE'],
      ...pool.rankers.map(({ ranker, gapClosed, accuracy, calibrationError }) => [
        // Findings count in its probabilities, so the name that the JSON keeps would mislead.
        ranker === 'without findings' ? 'no tie-break' : ranker,
        withInterval(gapClosed),
        withInterval(accuracy),
        withInterval(calibrationError, (value) => value.toFixed(3)),
      ]),
    ]),
    `  Gap closed, verifier less agreement: ${withInterval(pool.overAgreement)}`,
    ...judgeLines(pool),
    `  First pick right: ${pool.verdicts.map((v) => `${inPercent(v.firstPickRight)} of ${v.groups} "${v.verdict}"`).join(', ')}`,
    `  Sent to the bottom: ${pool.setAside.candidates}, of which ${pool.setAside.resolved} were right`,
    ...table([
      ['repository', 'groups', 'gap closed', 'by agreement', 'accuracy'],
      ...pool.byRepository
        .slice(0, MOST_REPOSITORIES)
        .map((row) => [
          row.repository,
          String(row.groups),
          ...[row.gapClosed, row.agreement, row.accuracy].map(inPercent),
        ]),
    ]),
    '',
  ]);
  return [...sections, 'Figures are in percent, but for ECE. Intervals are 95%, from a bootstrap over issues.'];
}

function judgeLines({ judge, groups }: PoolReport): Line[] {
  if (!judge) return [];
  return [
    `  Gap closed, joined less verifier: ${withInterval(judge.overVerifier)}`,
    `  The judge (${judge.kind}, ${judge.model}) ran on ${judge.ran} of ${plural(groups, 'group')}. ${usageLine(judge.usage)}`,
    ...judge.problems.map(({ problem, groups: count }): Line => [
      ['yellow', `  It did not run on ${count}: ${problem}`],
    ]),
  ];
}
