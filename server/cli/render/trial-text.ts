import {
  listOf,
  plural,
  type CandidateTrial,
  type CrossExaminedTest,
  type CrossResult,
  type TrialReport,
} from '../../../core';
import type { Line, Style } from '../terminal';

const OUTCOMES: Record<CandidateTrial['outcome'], [Style, string]> = {
  passed: ['green', 'passed'],
  failed: ['red', 'failed'],
  'not-run': ['yellow', 'not run'],
};
const CELLS: Record<CrossResult, [Style, string]> = {
  passed: ['green', 'pass'],
  failed: ['red', 'FAIL'],
  unfit: ['dim', 'unfit'],
  flaky: ['yellow', 'flaky'],
  'not-run': ['dim', '-'],
};
/** In the order in which rows are shown. */
const VERDICTS: Record<CrossExaminedTest['verdict'], string> = {
  regression: 'shows a regression',
  'author-only': 'not counted: only its author passes',
  splits: 'splits the candidates',
  private: 'not counted: it fits only its author',
  'none-pass': 'none passes',
  'all-pass': 'all pass',
  inconclusive: 'inconclusive',
  'passes-on-base': 'not counted: it passes on the base',
};
const CELL_WIDTH = 6;
const MOST_ROWS = 20;
const LOG_LINES = 5;

export function candidateTrialText(trial: CandidateTrial): Line[] {
  const lists = {
    fixed: trial.fixed,
    broken: trial.broken,
    'still failing': trial.stillFailing,
    'fails its own': trial.failsOwn,
    "fails rivals'": trial.failsRivals,
    skipped: trial.skipped,
    flaky: trial.flaky,
    'checks without a result': trial.checks?.flatMap(({ command, outcome }) => (outcome === 'not-run' ? command : [])),
  };
  const [style, outcome] = OUTCOMES[trial.outcome];
  return [
    [[style, `${trial.checksOnly ? 'Checks' : 'Tests'} ${outcome}`], `: ${trial.summary}`],
    ...Object.entries(lists).flatMap(([label, names]): Line[] =>
      names?.length ? [[['dim', `  ${label}: `], listOf(names)]] : [],
    ),
    // Where no test is named, the output is all that there is to go by.
    ...(trial.broken[0] === 'the test command' ? logText(trial.log) : []),
  ];
}

export function trialText({ bases = [], behaviourChanges = [], crossExamination = [], notes }: TrialReport): Line[] {
  return [
    [['bold', 'Trial']],
    ...bases.flatMap(({ commit, summary, log }) => [
      `  Base (${commit?.slice(0, 10) ?? 'working tree'}): ${summary}`,
      ...logText(log),
    ]),
    ...(behaviourChanges.length > 0
      ? [`  Changes of behaviour, which every candidate breaks or updates: ${listOf(behaviourChanges, 10)}`]
      : []),
    ...matrixText(crossExamination),
    ...notes.map((note): Line => [['dim', `  ${note}`]]),
  ];
}

function logText(log: string | undefined): Line[] {
  const lines = log?.split(/\r?\n/).filter((line) => line.trim()) ?? [];
  return lines.slice(-LOG_LINES).map((line) => [['dim', `    ${line.replaceAll('\t', ' ').slice(0, 200)}`]]);
}

function matrixText(tests: readonly CrossExaminedTest[]): Line[] {
  const ids = tests[0]?.results.map(({ id }) => id);
  if (!ids) return [];
  const order = Object.keys(VERDICTS);
  const rows = tests.toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict)).slice(0, MOST_ROWS);
  const column = (index: number): string => `#${index + 1}`;
  const cell = (result: CrossResult): [Style, string] => [CELLS[result][0], CELLS[result][1].padEnd(CELL_WIDTH)];
  return [
    `  Cross-examination: ${ids.map((id, index) => `${column(index)} ${id}`).join(', ')}`,
    `    ${['base', ...ids.map((_, index) => column(index)), 'by'].map((title) => title.padEnd(CELL_WIDTH)).join('')}test`,
    ...rows.map(({ test, author, base, results, verdict, privateNames }): Line => [
      '    ',
      ...[base, ...results.map(({ result }) => result)].map(cell),
      `${column(ids.indexOf(author)).padEnd(CELL_WIDTH)}${test}`,
      ['dim', `  (${VERDICTS[verdict]}${privateNames.length > 0 ? `; it uses ${listOf(privateNames)}` : ''})`],
    ]),
    ...(tests.length > rows.length
      ? [`    and ${plural(tests.length - rows.length, 'more test')}, in --format json`]
      : []),
  ];
}
