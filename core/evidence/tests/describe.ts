import { listOf, plural } from '../../support/text';
import type { Shown, ShownCandidate } from '../reports';
import { rowOver, type Cell, type Fact, type Row, type Section, type TableRow } from '../section';
import type { CandidateTrial, CrossExaminedTest, CrossResult, TrialReport } from './report';
import { WHOLE_COMMAND } from './test-run';

const RESULTS: Record<CrossResult, Cell> = {
  passed: { text: 'passed', tone: 'good' },
  failed: { text: 'failed', tone: 'bad' },
  unfit: { text: 'unfit', tone: 'missing' },
  flaky: { text: 'flaky', tone: 'warning' },
  'not-run': { text: 'not run', tone: 'missing' },
};
/** In the order in which rows are shown. */
const VERDICTS: Record<CrossExaminedTest['verdict'], string> = {
  regression: 'shows a regression',
  splits: 'splits the candidates',
  'author-only': 'not counted: only its author passes',
  private: 'not counted: it fits only its author',
  'none-pass': 'none passes',
  'all-pass': 'all pass',
  inconclusive: 'inconclusive',
  'passes-on-base': 'not counted: it passes on the base',
};
const LOG_LINES = 5;

export function describeTests({ candidates, trial: report }: Shown): Section | undefined {
  const title = report && !report.options.test ? 'Checks' : 'Tests';
  const outcomes = rowOver(candidates, title, ({ trial }) => [outcomeCell(trial)], 'glance');
  if (!report)
    return { kind: 'tests', title, summary: 'No tests were run.', isMissing: true, rows: outcomes, notes: [] };

  const order = Object.keys(VERDICTS);
  const matrix = (report.crossExamination ?? [])
    .toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict))
    .map((test) => matrixRow(test, candidates));
  return {
    kind: 'tests',
    title,
    facts: groupFacts(report),
    rows: [...outcomes, ...namedTests(candidates), ...checkRows(candidates, report)],
    table: matrix.length ? { caption: "Each candidate's new tests, run on all", rows: matrix } : undefined,
    notes: report.notes,
  };
}

function named(names: readonly string[] = [], tone?: Cell['tone']): Cell[] {
  return names.map((text) => ({ text, tone, isCode: true }));
}

function endOf(log: string | undefined): string | undefined {
  const lines = log?.split(/\r?\n/).filter((line) => line.trim());
  return lines?.slice(-LOG_LINES).join('\n');
}

function outcomeCell(trial: CandidateTrial | undefined): Cell {
  if (!trial) return RESULTS['not-run'];
  const { outcome, summary, broken, log } = trial;
  // Where no test is named, the output is all that there is to go by.
  const quote = broken[0] === WHOLE_COMMAND ? endOf(log) : undefined;
  return { ...RESULTS[outcome], aside: summary === RESULTS[outcome].text ? undefined : summary, quote, detail: log };
}

function namedTests(candidates: readonly ShownCandidate[]): Row[] {
  const row = (label: string, tone: Cell['tone'], namesIn: (trial: CandidateTrial) => string[] | undefined): Row[] =>
    rowOver(candidates, label, ({ trial }) => named(trial && namesIn(trial), tone));
  // What fails on the base and with every candidate says nothing of any one of them, and stands with the base.
  const fixable = new Set(candidates.flatMap(({ trial }) => trial?.fixed ?? []));
  return [
    ...row('Fixes', 'good', ({ fixed }) => fixed),
    ...row('Breaks', 'bad', ({ broken }) => broken),
    ...row(
      'Does not fix',
      'bad',
      ({ missed, stillFailing }) => missed ?? stillFailing.filter((name) => fixable.has(name)),
    ),
    ...row('Fails its own', 'bad', ({ failsOwn }) => failsOwn),
    ...row("Fails rivals'", 'bad', ({ failsRivals }) => failsRivals),
    ...row('Skipped', 'missing', ({ skipped }) => skipped),
    ...row('Flaky', 'warning', ({ flaky }) => flaky),
  ];
}

function checkRows(candidates: readonly ShownCandidate[], { options }: TrialReport): Row[] {
  return (options.checks ?? []).flatMap((command) =>
    rowOver(candidates, 'Check', ({ trial }) => {
      const { outcome = 'not-run', newErrors = 0 } = trial?.checks?.find((one) => one.command === command) ?? {};
      const { text, tone } = RESULTS[outcome];
      return [{ text: command, isCode: true, tone, aside: newErrors ? plural(newErrors, 'new error') : text }];
    }),
  );
}

function groupFacts({ options, sandbox, bases = [], uncommittedTests, behaviourChanges }: TrialReport): Fact[] {
  const commands = { Setup: options.setup, Command: options.test, Wrapper: options.wrapper, Sandbox: sandbox };
  return [
    ...Object.entries(commands).map(([label, text]): Fact => ({
      label,
      level: 'detail',
      cells: named(text ? [text] : []),
    })),
    ...bases.flatMap(({ commit, summary, failing, log }) => [
      {
        label: 'Base',
        cells: [{ text: commit?.slice(0, 10) ?? 'working tree', aside: summary, quote: endOf(log), detail: log }],
      },
      { label: 'Already failing', cells: named(failing) },
    ]),
    { label: 'Uncommitted tests', cells: named(uncommittedTests) },
    { label: 'Changed by all', cells: named(behaviourChanges) },
  ];
}

function matrixRow(row: CrossExaminedTest, candidates: readonly ShownCandidate[]): TableRow {
  const { test, author, base, results, verdict, privateNames, cases } = row;
  // Identical candidates run once, under one of their names.
  const resultOf = ({ id, hash }: ShownCandidate): CrossResult | undefined => {
    const twins = candidates.filter((other) => other.id === id || (hash !== undefined && other.hash === hash));
    return results.find((one) => twins.some((twin) => twin.id === one.id))?.result;
  };
  return {
    subject: { text: test, isCode: true, aside: cases && plural(cases.length, 'case') },
    author,
    base: RESULTS[base],
    cells: candidates.map((candidate) => RESULTS[resultOf(candidate) ?? 'not-run']),
    note: VERDICTS[verdict] + (privateNames.length ? `; it uses ${listOf(privateNames)}` : ''),
  };
}
