import type { Command, ThemeIcon } from 'vscode';
import type { CandidateTrial, CrossExaminedTest, CrossResult, Ranking } from '../../server/protocol';
import { countOf } from '../ui/plain-text';
import { icon, Row } from '../ui/row';
import { checkWords, optionLines, RESULT_WORDS, testGroups, VERDICT_WORDS } from './trial-words';

const ICONS: Record<CrossResult, ThemeIcon> = {
  passed: icon('pass', 'testing.iconPassed'),
  failed: icon('error', 'testing.iconFailed'),
  unfit: icon('dash'),
  flaky: icon('question', 'list.warningForeground'),
  'not-run': icon('circle-large-outline'),
};
const SHOW_RESULTS: Command = { command: 'patchjury.showTrial', title: 'Show Test Results' };
const MOST_TEST_ROWS = 200;

/** A few words for the candidate's own row. */
export function trialFact(trial: CandidateTrial | undefined, ranking: Ranking | undefined): string | undefined {
  if (!ranking?.trial) return undefined;
  return `${ranking.trial.options.test ? 'tests' : 'checks'} ${RESULT_WORDS[trial?.outcome ?? 'not-run']}`;
}

export function candidateTrialRow(trial: CandidateTrial): Row {
  const groups = testGroups(trial).map(
    ({ title, tests, result }) =>
      new Row(title, ICONS[result], { description: countOf(tests.length, 'test'), children: testRows(tests, result) }),
  );
  const checks = (trial.checks ?? []).map(
    (check) => new Row(check.command, ICONS[check.outcome], { description: checkWords(check) }),
  );
  const log = trial.log ? [new Row('Show the output', icon('output'), { command: SHOW_RESULTS })] : [];
  return new Row(`Trial: ${trial.summary}`, ICONS[trial.outcome], { children: [...groups, ...checks, ...log] });
}

/** The trial as a whole, or the plain fact that there was none. */
export function trialRow({ trial }: Ranking): Row {
  if (!trial) {
    return new Row('Tests not run', ICONS['not-run'], {
      description: 'run them…',
      command: { command: 'patchjury.runTests', title: 'Run Tests' },
    });
  }
  const { options, bases = [], notes, behaviourChanges = [], crossExamination = [] } = trial;
  const children = [
    ...bases.map(
      ({ summary, failing }) =>
        new Row(`Base: ${summary}`, icon('git-commit'), { children: testRows(failing, 'failed') }),
    ),
    new Row('Changes of behaviour', icon('arrow-swap'), { children: testRows(behaviourChanges, 'unfit') }),
    new Row('Cross-examination', icon('table'), { children: crossExamination.slice(0, MOST_TEST_ROWS).map(crossRow) }),
  ].filter((row, index) => index < bases.length || row.children.length > 0);
  return new Row('Test results', icon('beaker'), {
    description: options.test ?? options.checks?.join(', '),
    tooltip: optionLines(options).join('\n'),
    command: SHOW_RESULTS,
    children: [...children, ...notes.map((note) => new Row(note, icon('info')))],
  });
}

function testRows(tests: readonly string[], result: CrossResult): Row[] {
  const more = tests.length - MOST_TEST_ROWS;
  return [
    ...tests.slice(0, MOST_TEST_ROWS).map((test) => new Row(test, ICONS[result])),
    ...(more > 0 ? [new Row(`and ${more} more`, icon('ellipsis'), { command: SHOW_RESULTS })] : []),
  ];
}

function crossRow({ test, author, base, results, verdict }: CrossExaminedTest): Row {
  return new Row(test, icon(verdict === 'splits' ? 'law' : 'dash'), {
    description: `by ${author} · ${VERDICT_WORDS[verdict]}`,
    children: [{ id: 'Base', result: base }, ...results].map(
      ({ id, result }) => new Row(id, ICONS[result], { description: RESULT_WORDS[result] }),
    ),
  });
}
