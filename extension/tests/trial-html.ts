import {
  distinctCandidates,
  type CaseView,
  type CrossExaminedTest,
  type CrossResult,
  type RankedCandidate,
} from '../../server/protocol';
import { forHtml } from '../ui/plain-text';
import {
  checkWords,
  optionLines,
  RESULT_SIGNS,
  RESULT_WORDS,
  resultFor,
  testGroups,
  verdictWords,
} from './trial-words';

const STYLE = `
  body { max-width: 70em; line-height: 1.5; }
  h1, h2, h3 { font-weight: 600; margin: 1em 0 0.4em; }
  table { border-collapse: collapse; }
  th, td { border-bottom: 1px solid var(--vscode-panel-border); padding: 0.3em 1.2em 0.3em 0; text-align: left; vertical-align: top; }
  th { font-weight: 600; }
  pre { background: var(--vscode-textCodeBlock-background); padding: 0.6em; overflow-x: auto; }
  summary { cursor: pointer; }
  small, .unfit, .not-run { color: var(--vscode-descriptionForeground); font-weight: normal; }
  .result { white-space: nowrap; }
  .passed { color: var(--vscode-charts-green); }
  .failed { color: var(--vscode-testing-iconFailed); }
  .flaky { color: var(--vscode-list-warningForeground); }`;

/** The results page. It runs no script and loads nothing, and all text from a patch or a test is escaped. */
export function trialHtml(view: CaseView): string {
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;
  return `<!DOCTYPE html><html lang="en"><head><meta charset="UTF-8">${policy}<style>${STYLE}</style></head><body>${bodyOf(view)}</body></html>`;
}

function bodyOf(view: CaseView): string {
  const trial = view.ranking?.trial;
  if (!trial) return '<h2>Tests not run</h2><p>No tests have been run on the candidates as they are now.</p>';
  const { options, notes, bases = [], crossExamination = [] } = trial;
  const candidates = distinctCandidates(view);
  const summaries = [
    ...bases.map(({ summary }) => ['Base', '', forHtml(summary)]),
    ...candidates.map(({ id, identicalTo, trial: own }) => [
      forHtml([id, ...identicalTo].join(' = ')),
      resultOf(own?.outcome),
      forHtml(own?.summary ?? ''),
    ]),
  ];
  return [
    `<h2>Test results</h2><pre>${forHtml(optionLines(options).join('\n'))}</pre>`,
    table(['Candidate', 'Outcome', 'Against the base'], summaries),
    ...notes.map((note) => `<p>${forHtml(note)}</p>`),
    options.test ? `<h2>Cross-examination</h2>${matrixOf(crossExamination, candidates)}` : '',
    ...candidates.map(detailsOf),
    ...bases.map(({ failing, log }) => section('Base', listOf('Failing', failing) + logOf(log))),
  ].join('');
}

function matrixOf(tests: readonly CrossExaminedTest[], candidates: readonly RankedCandidate[]): string {
  if (tests.length === 0) return '<p>No test by a candidate was run against its rivals.</p>';
  const rows = tests.map((row) => {
    const { test, author, base, verdict } = row;
    const words = forHtml(verdictWords(row));
    return [
      `${forHtml(test)}<br><small>by ${forHtml(author)}</small>`,
      resultOf(base),
      ...candidates.map((candidate) => resultOf(resultFor(row, candidate))),
      verdict === 'splits' ? `<strong>${words}</strong>` : words,
    ];
  });
  const legend = '<p>Only a test that fails on the base and splits the candidates counts as evidence.</p>';
  return table(['Test', 'Base', ...candidates.map(({ id }) => id), 'Verdict'], rows) + legend;
}

function detailsOf({ id, trial }: RankedCandidate): string {
  if (!trial) return '';
  const groups = testGroups(trial).map(({ title, tests }) => listOf(title, tests));
  const checks = listOf('Checks', trial.checks?.map((check) => `${check.command}: ${checkWords(check)}`) ?? []);
  return section(id, groups.join('') + checks + logOf(trial.log));
}

function section(title: string, html: string): string {
  return html && `<h3>${forHtml(title)}</h3>${html}`;
}

function listOf(title: string, items: readonly string[]): string {
  if (items.length === 0) return '';
  const list = items.map((item) => `<li>${forHtml(item)}</li>`).join('');
  return `<details${items.length <= 10 ? ' open' : ''}><summary>${title} (${items.length})</summary><ul>${list}</ul></details>`;
}

function logOf(log: string | undefined): string {
  return log ? `<details><summary>Output</summary><pre>${forHtml(log)}</pre></details>` : '';
}

function resultOf(result: CrossResult = 'not-run'): string {
  return `<span class="result ${forHtml(result)}">${RESULT_SIGNS[result]} ${RESULT_WORDS[result]}</span>`;
}

function table(headings: readonly string[], rows: readonly string[][]): string {
  const head = headings.map((heading) => `<th scope="col">${forHtml(heading)}</th>`).join('');
  const body = rows.map((cells) => `<tr>${cells.map((cell) => `<td>${cell}</td>`).join('')}</tr>`).join('');
  return `<table><tr>${head}</tr>${body}</table>`;
}
