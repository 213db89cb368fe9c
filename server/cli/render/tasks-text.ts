import { plural } from '../../../core';
import { STAGES, type GateCounts, type RoundReport, type SolveCounts, type TaskReport } from '../../../lab';
import { usageLine } from '../options/model-options';

function validOf({ valid, proposed }: GateCounts): string {
  return `${valid} of ${proposed}`;
}

export function gatesText(report: TaskReport): string[] {
  const sources = Object.entries(report.bySource).map(([name, counts]) => `${name} ${validOf(counts)}`);
  return [
    `Valid: ${validOf(report)}${sources.length > 1 ? ` (${sources.join(', ')})` : ''}`,
    ...STAGES.flatMap((stage) => {
      const kinds = Object.entries(report.fallen[stage]).sort((a, b) => b[1] - a[1]);
      const total = kinds.reduce((sum, [, count]) => sum + count, 0);
      return [`Fell at ${stage}: ${total}`, ...kinds.map(([kind, count]) => `  ${count}: ${kind}`)];
    }),
  ];
}

function solvedText({ resolved, attempts, tasks }: SolveCounts): string {
  return `${resolved} of ${plural(attempts, 'attempt')} at ${plural(tasks, 'task')}`;
}

function trainingText({ training }: RoundReport): string {
  if (!training) return 'no weights were updated';
  const { steps, solver_rollouts: solver, generator_rollouts: generator, largest_change: change } = training;
  return `${plural(steps, 'step')} on ${solver} solver and ${generator} generator rollouts; largest change ${change.toExponential(1)}`;
}

export function roundText(report: RoundReport): string[] {
  const { solved, skills, tasks } = report;
  const chosen = tasks.filter(({ weight }) => weight > 0);
  const measure = report.selected_by === 'gradient' ? 'gradient alignment' : 'pass rate';
  const rows: [string, string[]][] = [
    [
      'Solved',
      [
        `curriculum: ${solvedText(solved.curriculum)}`,
        `validation: ${solvedText(solved.validation)}`,
        `new: ${solvedText(solved.new)}`,
      ],
    ],
    ['Skills', [`${skills.total} in all`, ...skills.added.map((name) => `new: ${name}`)]],
    ['Gates', gatesText(report.gates)],
    [
      'Selected',
      [
        `${chosen.length} of ${tasks.length}, by ${measure}`,
        ...chosen.map(({ id, score }) => `${score.toFixed(2)}  ${id}`),
      ],
    ],
    ['Trained', [trainingText(report)]],
  ];
  return [
    ...rows.flatMap(([title, lines]) => lines.map((line, index) => `  ${(index ? '' : title).padEnd(10)}${line}`)),
    ...[...report.notes, usageLine(report.usage)].map((note) => `  ${note}`),
  ];
}
