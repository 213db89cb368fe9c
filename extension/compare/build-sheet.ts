import {
  distinctCandidates,
  footnotesOf,
  hasFiles,
  isRecommended,
  type CaseView,
  type ComparedHunk,
  type Comparison,
  type Place,
  type RankedCandidate,
  type Standing,
  standingOf,
} from '../../server/protocol';
import { issueTitleOf } from '../case/case-words';
import { messageOf } from '../ui/plain-text';
import { behaviourPanel } from './behaviour-panel';
import { evidenceSections } from './evidence-sections';
import { hunkKey, mapSection } from './map-section';
import { conflictRows, overviewRows, remarkRows } from './own-rows';
import { PROBES, type CASE_COMMANDS, type Column, type Offer, type Sheet, type ShownHunk } from './sheet';

export interface Evidence {
  view: CaseView;
  comparison: Comparison;
  /** What the localizer has found. */
  places: readonly Place[];
  /** What the user has decided so far. */
  outcomes: Standing['outcomes'];
}

const OUTCOME_WORDS = {
  accepted: 'chosen',
  'also-right': 'also right',
  partly: 'partly applied',
  rejected: 'rejected',
  'passed-over': false,
  undecided: false,
} as const;
const LONGEST_ISSUE = 20_000;
const MOST_LINES = { removed: 6, added: 12 };

function offer(label: string, name: (typeof CASE_COMMANDS)[number]): Offer {
  return { label, action: { kind: 'command', name } };
}

export function failureSheet(error: unknown): Sheet {
  return emptySheet(messageOf(error), [offer('Rank Again', 'rank')]);
}

function emptySheet(summary: string, offers: Offer[] = []): Sheet {
  return { title: 'Compare candidates', issue: '', summary, notes: [], offers, columns: [], sections: [], hunks: [] };
}

/** Puts a case into the words and cells of the page. */
export function buildSheet({ view, comparison, places, outcomes }: Evidence): Sheet {
  const { issue, ranking, candidateIds, canApply, lastApplied } = view;
  const title = issueTitleOf(issue);
  const isWholeIssue = issue.trim().replace(/^#+\s*/, '') === title;
  const head = {
    title: title || 'Compare candidates',
    issue: isWholeIssue ? '' : issue.length > LONGEST_ISSUE ? `${issue.slice(0, LONGEST_ISSUE)}…` : issue.trim(),
    offers: [
      ...(lastApplied ? [offer('Undo Apply', 'undo')] : []),
      ...(title ? [] : [offer('Set Issue…', 'setIssue')]),
      ...(ranking && canApply ? [offer('Run Tests…', 'runTests')] : []),
      ...(ranking ? [offer('Ask a Judge…', 'judge')] : []),
      ...(ranking?.judge?.ran ? [offer('Show Reasoning', 'showJudgement')] : []),
      ...(candidateIds.length > 0 ? [offer(ranking ? 'Rank Again' : 'Rank', 'rank')] : []),
      offer('Add Candidates…', 'addCandidates'),
    ],
  };
  if (!ranking) {
    const summary = candidateIds.length
      ? 'The case as it now stands has not been ranked yet.'
      : 'Add patch files, branches or worktrees, and they appear here side by side.';
    return { ...emptySheet(summary), ...head };
  }
  const candidates = distinctCandidates(view);
  const { glance, sections } = evidenceSections(ranking, candidates, comparison);
  const overview = [...conflictRows(candidates, comparison, view), ...overviewRows(candidates), ...glance];
  return {
    ...head,
    summary: ranking.summary,
    notes: footnotesOf(ranking),
    behaviour: behaviourPanel(view, ranking, comparison),
    columns: candidates.map((candidate) => columnOf(candidate, view, outcomes)),
    sections: [
      ...sections.filter(({ key }) => key === PROBES),
      { title: 'At a glance', rows: overview },
      mapSection(comparison, candidates, places),
      { title: 'Findings and notes', rows: remarkRows(candidates, view) },
      ...sections.filter(({ key }) => key !== PROBES),
    ],
    hunks: comparison.hunks.map((hunk) => shownHunk(hunk, canApply)),
  };
}

function columnOf(candidate: RankedCandidate, view: CaseView, outcomes: Evidence['outcomes']): Column {
  const { id, identicalTo: twins, rank, status, probability, calibrated } = candidate;
  const isOwn = (other: string | undefined): boolean => other !== undefined && [id, ...twins].includes(other);
  const decided = OUTCOME_WORDS[outcomes.find((one) => one.id === id)?.outcome ?? 'undecided'];
  const applied = isOwn(view.lastApplied?.candidate) && (view.lastApplied?.paths.length ? 'applied' : 'on a branch');
  const badges = [
    applied || (decided !== standingOf(candidate) && decided),
    view.revised.some((one) => isOwn(one.id)) && 'edited',
    twins.length > 0 && `${twins.length + 1} identical`,
  ];
  return {
    id,
    twins,
    rank,
    standing: standingOf(candidate),
    probability: calibrated && probability > 0 ? probability : undefined,
    isLeader: !!view.ranking && isRecommended(candidate, view.ranking),
    badges: badges.filter((badge) => badge !== false),
    canApply: view.canApply && hasFiles(candidate),
    canOpen: status !== 'unreadable',
  };
}

/** Columns are narrow, so the indentation that all lines share is left out. */
function shownHunk(hunk: ComparedHunk, canApply: boolean): ShownHunk {
  const lines = [
    ...hunk.removed.slice(0, MOST_LINES.removed).map((text) => ({ kind: '-' as const, text })),
    ...hunk.added.slice(0, MOST_LINES.added).map((text) => ({ kind: '+' as const, text })),
  ];
  const indent = Math.min(...lines.map(({ text }) => text.search(/\S/)).filter((column) => column !== -1));
  return {
    key: hunkKey(hunk.candidate, hunk.id),
    id: hunk.candidate,
    path: hunk.path,
    line: hunk.newStart,
    title: hunk.title,
    lines: lines.map(({ kind, text }) => ({ kind, text: text.slice(indent) })),
    omitted: hunk.addedCount + hunk.removedCount - lines.length,
    canChoose: canApply && hunk.canApply,
  };
}
