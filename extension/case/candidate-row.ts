import { posix } from 'node:path';
import { ThemeIcon, Uri } from 'vscode';
import {
  candidateUri,
  cellWords,
  extentOf,
  factsOn,
  hasFiles,
  isRecommended,
  shortNameOf,
  standingOf,
  type CaseView,
  type ChangedFile,
  type RankedCandidate,
  type Ranking,
  type Standing,
} from '../../server/protocol';
import { reviewRows } from '../review/review-rows';
import { authorOf, authorRows } from '../solve/model-rows';
import { icon, opening, Row } from '../ui/row';
import { glancesAt, hasClutter, shortStandingOf } from './case-words';
import { gistWithin, roomAfter } from './row-gist';

/** Its name, its state and what it does. Unfolded, it leads to its files and findings. The rest is on the comparison page. */
export function candidateRow(
  candidate: RankedCandidate,
  ranking: Ranking,
  view: CaseView,
  outcomes: Standing['outcomes'],
): Row {
  const { id, rank, status, error, files, does } = candidate;
  const candidateIds = [id, ...candidate.identicalTo];
  const isApplied = candidateIds.includes(view.lastApplied?.candidate ?? '');
  const steps = view.revised.find((one) => candidateIds.includes(one.id))?.steps;
  const { outcome, criterion } = outcomes.find((one) => candidateIds.includes(one.id)) ?? {};
  const decided = outcome === 'partly' ? 'partly applied' : isApplied ? 'applied' : outcome && DECIDED[outcome];
  const [glance] = status === 'ranked' ? glancesAt(ranking, candidate) : [];
  const standing = shortStandingOf(candidate);
  const state = decided ?? (glance && standing.endsWith('%') ? `${standing} ${glance}` : (glance ?? standing));
  const abilities = [
    'candidate',
    'ranked',
    status !== 'unreadable' && 'readable',
    view.canApply && hasFiles(candidate) && 'applicable',
    hasClutter(candidate) && 'cluttered',
    steps && 'edited',
    authorOf(view, id) && 'generated',
  ];
  const tooltip = [
    `Rank ${rank}: ${candidateIds.join(' = ')}, ${standingOf(candidate)}`,
    criterion && `Rejected for ${criterion}`,
    [does, extentOf(candidate)].filter(Boolean).join(', '),
    error,
    ...(steps ?? []),
    ...factsOn(ranking, candidate).flatMap(({ label, level, cells }) =>
      level === 'glance' ? cells.map((cell) => `${label}: ${cellWords(cell)}`) : [],
    ),
    ...new Set(ranking.candidates.flatMap((one) => (candidateIds.includes(one.id) ? one.notes : []))),
  ];
  const allIds = ranking.candidates.map((other) => other.id);
  const mark = markOf(candidate, ranking, isApplied || outcome === 'accepted', outcome === 'rejected');
  const name = candidateIds.map((one) => nameOf(one, allIds)).join(' = ');
  const states = steps ? `${state} · edited` : state;
  const gist = status === 'ranked' && does && gistWithin(does, roomAfter(name, `${states} · `));
  return new Row(name, mark, {
    id: `candidate ${id}`,
    description: gist ? `${states} · ${gist}` : states,
    tooltip: tooltip.filter(Boolean).join('\n'),
    command: status === 'unreadable' ? { command: 'patchjury.compare', title: 'Compare Candidates' } : opening(id),
    candidateIds,
    contextValue: abilities.filter(Boolean).join(' '),
    children: [
      ...files.map((file) => fileRow(file, candidate)),
      ...reviewRows(candidate),
      ...candidateIds.flatMap((one) => authorRows(authorOf(view, one), candidateIds.length > 1)),
    ],
  });
}

const DECIDED: Partial<Record<Standing['outcomes'][number]['outcome'], string>> = {
  accepted: 'chosen',
  'also-right': 'also right',
  rejected: 'rejected',
};

/** Without its ending, unless only that tells it from a rival. */
function nameOf(id: string, allIds: readonly string[]): string {
  const bare = (one: string): string => shortNameOf(one, allIds).replace(/(?<=.)\.(patch|diff)$/, '');
  return allIds.some((other) => other !== id && bare(other) === bare(id)) ? shortNameOf(id, allIds) : bare(id);
}

function markOf(candidate: RankedCandidate, ranking: Ranking, isTaken: boolean, isRejected: boolean): ThemeIcon {
  if (isTaken) return icon('pass-filled', 'charts.green');
  if (isRejected) return icon('thumbsdown', 'descriptionForeground');
  if (candidate.status !== 'ranked') return icon('circle-slash', 'errorForeground');
  if (candidate.refuted) return icon('error', 'errorForeground');
  return isRecommended(candidate, ranking) ? icon('star-full', 'charts.yellow') : icon('diff');
}

function fileRow(file: ChangedFile, candidate: RankedCandidate): Row {
  const { id } = candidate;
  const folder = posix.dirname(file.path);
  return new Row(posix.basename(file.path), ThemeIcon.File, {
    resourceUri: Uri.parse(candidateUri({ id, side: 'after', path: file.path })),
    description:
      `${folder === '.' ? '' : folder} ${file.added + file.removed > 0 ? `+${file.added} -${file.removed}` : 'no line changes'}`.trim(),
    tooltip: file.oldPath === undefined ? file.path : `${file.oldPath} → ${file.path}`,
    command: opening(id, file.path),
    candidateIds: [id],
    path: file.path,
    contextValue: hasFiles(candidate) && candidate.files.length > 1 ? 'file' : undefined,
  });
}
