import {
  CRITERIA,
  listOf,
  percent,
  type JudgeReport,
  type RankedCandidate,
  type Ranking,
  type TrialReport,
} from '../../../core';
import { judgeFootnotes, judgementSentences, reasoningLines } from './judge-text';
import { code, fitted, paragraph, plain, sentence } from './markdown-text';
import { rowsOf } from './ranking-text';
import { callersText, testsText, untested } from './review-text';

function table(head: readonly string[], rows: readonly string[][]): string[] {
  return rows.length ? [...[head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`), ''] : [];
}

export function markdownOf(ranking: Ranking): string[] {
  const rows = rowsOf(ranking).flatMap((twins) =>
    twins[0] ? { ...twins[0], names: plain(twins.map(({ id }) => id).join(' = ')) } : [],
  );
  const alone = ({ verifierProbability }: Pick<RankedCandidate, 'verifierProbability'>): string =>
    ranking.adapted && verifierProbability !== undefined ? ` (verifier alone ${percent(verifierProbability)})` : '';
  const overview = rows.map(({ rank, names, status, calibrated, probability, quality, trial, judgement, ...row }) => [
    String(rank),
    names,
    status === 'ranked'
      ? `${calibrated ? '' : '\\~'}${percent(probability)}${alone(row)}`
      : status.replaceAll('-', ' '),
    `${quality?.tier ?? ''}${judgement?.grade ? ` by the rules, ${judgement.grade.tier} by the judge` : ''}`,
    plain(trial?.summary ?? 'not run'),
  ]);
  const isGroup = ranking.candidates.length > 1;
  const head = [
    '## Patchjury',
    '',
    ...(isGroup
      ? [
          `Result: ${plain(ranking.summary)}`,
          '',
          ...table(['Rank', 'Candidate', 'Likely right', 'Tier', 'Tests'], overview),
        ]
      : []),
  ];
  const sections = rows.map((row) => [
    `### ${row.id === '.' ? 'Your changes' : row.names}`,
    '',
    ...details(row, isGroup),
    ...judgementSection(row),
  ]);
  return fitted(head, sections, [
    ...(ranking.trial ? trialSection(ranking.trial) : []),
    ...(ranking.judge ? judgeSection(ranking.judge) : []),
    ...ranking.notes.map((note) => `- Note: ${plain(note)}`),
  ]);
}

function details(
  { error, notes, reasons, impact = [], findings, quality, trial }: RankedCandidate,
  isGroup: boolean,
): string[] {
  const list = (items: string[]): string[] => (items.length ? [...items, ''] : []);
  const unreached = untested(impact).map(({ symbol }) => code(symbol));
  const testLists = Object.entries({
    Fixed: trial?.fixed,
    Broken: trial?.broken,
    'Still failing': trial?.stillFailing,
    Skipped: trial?.skipped,
    Flaky: trial?.flaky,
  });
  return [
    ...list([
      ...(error === undefined ? [] : [`- **Cannot be used:** ${plain(error)}`]),
      ...(isGroup ? reasons.map(({ effect, text }) => `- ${effect < 0 ? 'Against' : 'For'}: ${sentence(text)}`) : []),
      ...notes.map((note) => `- Note: ${plain(note)}`),
    ]),
    ...list(
      trial
        ? [
            `**Tests:** ${plain(trial.summary)}`,
            ...testLists.flatMap(([label, names]) =>
              names?.length ? `- ${label}: ${names.slice(0, 10).map(code).join(', ')}` : [],
            ),
          ]
        : [],
    ),
    ...list(
      findings.flatMap(({ severity, file, line, message, rule, evidence, related = [], model }) => [
        `- **${severity}** ${code(`${file}:${line}`)} ${model ? `${plain(model)} says: ` : ''}${sentence(message)} (${rule})`,
        `  - Evidence: ${code(evidence)}`,
        ...related.slice(0, 10).map((other) => `  - ${code(`${other.file}:${other.line}`)} ${sentence(other.message)}`),
      ]),
    ),
    ...list(quality && findings.length === 0 ? ['No findings.'] : []),
    ...table(
      ['Changes', 'Used by', 'Tests that reach it'],
      impact
        .slice(0, 30)
        .map((symbol) => [
          `${plain(symbol.symbol)} (${symbol.change})`,
          plain(callersText(symbol)),
          plain(testsText(symbol)),
        ]),
    ),
    ...list(unreached.length ? [`**No test reaches** ${listOf(unreached, 30)}.`] : []),
    ...table(
      ['Tier', ...CRITERIA],
      quality ? [[quality.tier, ...CRITERIA.map((criterion) => quality.scores[criterion])].map(String)] : [],
    ),
  ];
}

function judgementSection(candidate: RankedCandidate): string[] {
  const reasoning = candidate.judgement?.reasoning;
  const quoted = reasoning ? [`> The model says: ${plain(reasoningLines(reasoning).join(' '))}`] : [];
  return [...judgementSentences(candidate).map(paragraph), ...quoted].flatMap((line) => [line, '']);
}

function judgeSection(report: JudgeReport): string[] {
  const items = judgeFootnotes(report).map((note) => `- ${paragraph(note)}`);
  return [`### Judge: ${report.kind}`, '', paragraph(report.summary), '', ...items, ''];
}

function trialSection({ crossExamination = [], behaviourChanges = [], notes }: TrialReport): string[] {
  const ids = crossExamination[0]?.results.map(({ id }) => plain(id)) ?? [];
  const rows = crossExamination
    .slice(0, 30)
    .map(({ test, author, base, results, verdict }) => [
      plain(test),
      plain(author),
      base,
      ...results.map(({ result }) => result),
      verdict,
    ]);
  const lines = [
    ...table(['Test', 'Added by', 'Base', ...ids, 'Verdict'], rows),
    ...behaviourChanges.map((test) => `- Change of behaviour: ${code(test)}`),
    ...notes.map((note) => `- Note: ${plain(note)}`),
  ];
  return lines.length ? ['### Trial', '', ...lines, ''] : [];
}
