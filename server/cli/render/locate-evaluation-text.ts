import { plural } from '../../../core';
import { LOCATE_METRICS, type GroupReport, type LocateReport } from '../../../lab';
import { inPercent, table, withInterval } from './figures-text';
import type { Line } from '../terminal';

const MOST_PROBLEMS = 5;
const BRIEF = [
  ['file', 'Acc@1'],
  ['file', 'Acc@5'],
  ['file', 'F1'],
  ['module', 'F1'],
  ['function', 'Acc@10'],
  ['function', 'F1'],
] as const;

function levelsTable({ levels }: GroupReport): Line[] {
  const rows = levels.flatMap(({ level, tasks, methods, difference }) =>
    Object.entries({ ...methods, ...(difference && { difference }) }).map(([method, figures], index) => [
      ...(index === 0 ? [level, String(tasks)] : ['', '']),
      method,
      ...LOCATE_METRICS.map((metric) => withInterval(figures[metric])),
    ]),
  );
  return table([['level', 'tasks', 'method', ...LOCATE_METRICS], ...rows]);
}

function briefTable(heading: string, groups: readonly GroupReport[]): Line[] {
  if (groups.length < 2) return [];
  const rows = groups.map(({ name, tasks, levels }) => [
    name,
    String(tasks),
    ...BRIEF.map(([level, metric]) => {
      const methods = Object.values(levels.find((report) => report.level === level)?.methods ?? {});
      const [first = 'n/a', ...others] = methods.map((figures) => inPercent(figures[metric].value));
      return others.length > 0 ? `${first} (${others.join(', ')})` : first;
    }),
  ]);
  return ['', ...table([[heading, 'tasks', ...BRIEF.map((column) => column.join(' '))], ...rows])];
}

function problems(heading: string, lines: readonly string[]): Line[] {
  if (lines.length === 0) return [];
  const rest = lines.length > MOST_PROBLEMS ? [`and ${lines.length - MOST_PROBLEMS} more`] : [];
  return [[['yellow', heading]], ...[...lines.slice(0, MOST_PROBLEMS), ...rest].map((line) => `  ${line}`), ''];
}

export function locateEvaluationText({ slices, skipped, failures }: LocateReport): Line[] {
  return [
    ...slices.flatMap((slice): Line[] => [
      [['bold', slice.title], `: ${plural(slice.tasks, 'task')}`],
      ...levelsTable(slice),
      ...briefTable('language', slice.byLanguage),
      ...briefTable('repository', slice.byRepository),
      '',
    ]),
    ...problems(
      `${plural(skipped.length, 'task')} left out`,
      skipped.map(({ id, reason }) => `${id}: ${reason}`),
    ),
    ...problems(
      `${plural(failures.length, 'failure')}, each counted as a miss`,
      failures.map(({ id, method, reason }) => `${id}, ${method}: ${reason}`),
    ),
    "Figures are in percent, with the baseline's in round brackets. Intervals are 95%, from a bootstrap over tasks.",
    'Acc@k is of the ranked list and F1 of the confident set. A level counts the tasks that have gold at it.',
  ];
}
