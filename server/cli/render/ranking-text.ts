import { percent, plural, type RankedCandidate, type Ranking } from '../../../core';
import { judgementText, judgeText } from './judge-text';
import { findingLine } from './review-text';
import { indented, type Line } from '../terminal';
import { candidateTrialText, trialText } from './trial-text';

const INDENT = ' '.repeat(11);
const MOST_FINDINGS = 4;
const STATUS_WORDS = {
  'breaks-syntax': 'breaks syntax',
  'does-not-apply': 'does not apply',
  unreadable: 'cannot be read',
};

/** Identical candidates share a row. */
export function rowsOf(ranking: Ranking): RankedCandidate[][] {
  const rows: RankedCandidate[][] = [];
  for (const candidate of ranking.candidates) {
    const twins = rows.find(([first]) => first?.identicalTo.includes(candidate.id));
    if (twins) twins.push(candidate);
    else rows.push([candidate]);
  }
  return rows;
}

export function rankingText(ranking: Ranking): Line[] {
  const rows = rowsOf(ranking);
  const caveats = new Set(ranking.candidates.flatMap((candidate) => candidate.uncalibratedBecause ?? []));
  const footer = [...[...caveats].map((caveat) => `~ Uncalibrated: ${caveat}.`), ...ranking.notes];
  return [
    [['bold', ranking.summary]],
    ...rows.flatMap((row, index) => ['', ...rowText(row, rows.slice(0, index).flat())]),
    ...(rows.length > 1 ? approachesText(ranking) : []),
    ...(ranking.trial ? ['', ...trialText(ranking.trial)] : []),
    ...(ranking.judge ? ['', ...judgeText(ranking.judge)] : []),
    ...(footer.length ? ['', ...footer.map((note): Line => [['dim', note]])] : []),
  ];
}

/** The commands that go on from a ranking, safe to paste into a shell. */
export function nextStepText({ candidates: [best], noneLooksRight }: Ranking, repo: string | undefined): Line[] {
  const words = [...(repo === undefined ? [] : ['--repo', repo]), best?.id ?? '-'];
  // No quoting suits every shell, and what came from standard input has no name.
  const isPlain = words.every((word) => word === '--repo' || /^[\w./][\w./#:+-]*$/.test(word));
  if (best?.status !== 'ranked' || noneLooksRight || !isPlain) return [];
  const rest = words.join(' ');
  return ['', [['dim', `Look closer with "patchjury review ${rest}", or take it with "patchjury apply ${rest}".`]]];
}

function rowText(row: readonly RankedCandidate[], earlier: readonly RankedCandidate[]): Line[] {
  const [candidate] = row;
  if (!candidate) return [];
  const { status, files, approach, quality, trial, findings, verifierProbability } = candidate;
  const chance = status === 'ranked' ? (candidate.calibrated ? '' : '~') + percent(candidate.probability) : '-';
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const facts = [
    row.length > 1 && 'identical',
    // With votes, the judge's line gives it.
    verifierProbability !== undefined &&
      !candidate.judgement?.votes &&
      `verifier alone ${percent(verifierProbability)}`,
    approach && `approach ${approach}`,
    status === 'ranked' && quality && `tier ${quality.tier}${candidate.judgement?.grade ? ' by the rules' : ''}`,
    files.length > 0 && `+${total('added')} -${total('removed')} in ${plural(files.length, 'file')}`,
  ].filter(Boolean);
  const loud = findings.filter(
    ({ severity, rule, model }) =>
      !model && severity !== 'info' && !(rule === 'broken-syntax' && status === 'breaks-syntax'),
  );
  const notes = row.flatMap(({ id, notes }) =>
    notes.map((note) => (row.every((twin) => twin.notes.includes(note)) ? note : `${id}: ${note}`)),
  );
  return [
    [
      `${String(candidate.rank).padStart(3)}. `,
      ['bold', `${chance.padStart(4)}  ${row.map(({ id }) => id).join(' = ')}`],
      ['dim', facts.length ? `  (${facts.join(', ')})` : ''],
    ],
    ...(status === 'ranked'
      ? []
      : [[INDENT, ['red', `${STATUS_WORDS[status]}: ${candidate.error ?? ''}`]] satisfies Line]),
    ...(trial ? candidateTrialText(trial).map((line) => indented(INDENT, line)) : []),
    ...candidate.reasons.map(({ effect, text }): Line => [
      INDENT,
      effect > 0 ? ['green', '+'] : effect < 0 ? ['red', '-'] : '=',
      ` ${text}`,
    ]),
    ...loud.slice(0, MOST_FINDINGS).map((finding) => indented(INDENT, findingLine(finding))),
    ...(loud.length > MOST_FINDINGS
      ? [`${INDENT}and ${loud.length - MOST_FINDINGS} more, which "patchjury review" lists`]
      : []),
    ...[...judgementText(candidate, earlier), ...findings.filter(({ model }) => model).map(findingLine)].map((line) =>
      indented(INDENT, line),
    ),
    ...[...new Set(notes)].map((note): Line => [INDENT, ['yellow', '!'], ` ${note}`]),
  ];
}

function approachesText({ approaches }: Ranking): Line[] {
  if (approaches.length === 0) return [];
  const lines = approaches.map(({ label, places, candidates }): Line => [
    `${label.padStart(4)}  ${places.slice(0, 3).join(', ') || 'no code'}`,
    ['dim', `  ${candidates.join(', ')}`],
  ]);
  return ['', [['bold', 'Approaches']], ...lines];
}
