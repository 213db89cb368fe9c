import { percent, plural, type RankedCandidate, type Ranking } from '../../core';
import type { Line } from './terminal';

const INDENT = ' '.repeat(11);
const STATUS_WORDS = {
  'breaks-syntax': 'breaks syntax',
  'does-not-apply': 'does not apply',
  unreadable: 'cannot be read',
};

export function rankingText(ranking: Ranking): Line[] {
  const rows: RankedCandidate[][] = [];
  for (const candidate of ranking.candidates) {
    const twins = rows.find(([first]) => first?.identicalTo.includes(candidate.id));
    if (twins) twins.push(candidate);
    else rows.push([candidate]);
  }
  const caveats = new Set(ranking.candidates.flatMap((candidate) => candidate.uncalibratedBecause ?? []));
  const footer = [...[...caveats].map((caveat) => `~ Uncalibrated: ${caveat}.`), ...ranking.notes];
  return [
    [['bold', ranking.summary]],
    ...rows.flatMap((row) => ['', ...rowText(row)]),
    ...(rows.length > 1 ? approachesText(ranking) : []),
    ...(footer.length ? ['', ...footer.map((note): Line => [['dim', note]])] : []),
  ];
}

function rowText(row: readonly RankedCandidate[]): Line[] {
  const [candidate] = row;
  if (!candidate) return [];
  const { status, files, approach } = candidate;
  const chance = status === 'ranked' ? (candidate.calibrated ? '' : '~') + percent(candidate.probability) : '-';
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const facts = [
    row.length > 1 && 'identical',
    approach && `approach ${approach}`,
    files.length > 0 && `+${total('added')} -${total('removed')} in ${plural(files.length, 'file')}`,
  ].filter(Boolean);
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
    ...candidate.reasons.map(({ effect, text }): Line => [
      INDENT,
      effect > 0 ? ['green', '+'] : effect < 0 ? ['red', '-'] : '=',
      ` ${text}`,
    ]),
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
