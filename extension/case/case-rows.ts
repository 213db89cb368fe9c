import { posix } from 'node:path';
import { ThemeIcon, TreeItemCollapsibleState, Uri } from 'vscode';
import {
  candidateUri,
  distinctCandidates,
  extentOf,
  footnotesOf,
  hasFiles,
  isRecommended,
  type CaseView,
  type ChangedFile,
  type RankedCandidate,
  type Ranking,
  type Standing,
  shortNameOf,
  standingOf,
} from '../../server/protocol';
import { hasClutter, issueTitleOf } from './case-words';
import { activityRows, authorOf, authorRows, failureRows, judgeRows, solveRow, usageRows } from '../solve/model-rows';
import { probeRows } from '../probes/probe-rows';
import { reviewRows } from '../review/review-rows';
import { countOf } from '../ui/plain-text';
import { icon, opening, Row } from '../ui/row';
import { evidenceRows, glancesAt, sectionRows } from './evidence-rows';

/** What the editor knows of a case besides the server's view of it. */
export interface Circumstances {
  activity?: string;
  isExample: boolean;
  isProbing: boolean;
  outcomes: Standing['outcomes'];
  /** The candidates whose worktrees have changed since the ranking. */
  outdated: readonly string[];
}

export function rowsOf(view: CaseView, { activity, isExample, isProbing, outcomes, outdated }: Circumstances): Row[] {
  if (view.issue === '' && view.candidateIds.length === 0 && !isExample) return [];
  const { ranking } = view;
  const base =
    view.base === undefined
      ? []
      : [
          new Row(`Base: ${view.base}`, icon('git-commit'), {
            command: { command: 'patchjury.setBase', title: 'Set Base' },
          }),
        ];
  const head = [
    ...(isExample ? [exampleRow()] : []),
    issueRow(view.issue),
    ...base,
    ...activityRows(activity),
    ...outdated.map(outdatedRow),
  ];
  if (!ranking) {
    const waiting = view.candidateIds.map(
      (id) =>
        new Row(id, icon('circle-large-outline'), {
          description: 'not ranked yet',
          candidateIds: [id],
          contextValue: 'candidate',
        }),
    );
    const add = new Row('Add candidates…', icon('add'), {
      command: { command: 'patchjury.addCandidates', title: 'Add Candidates' },
    });
    const next = activity === undefined ? [...(view.canApply ? [solveRow()] : []), add] : [];
    return [...head, ...(waiting.length ? waiting : next), ...failureRows(view), ...usageRows(view)];
  }
  return [
    ...head,
    ...probeRows(view, ranking, isProbing),
    ...distinctCandidates(view).map((candidate) => candidateRow(candidate, ranking, view, outcomes)),
    ...failureRows(view),
    ...sectionRows(ranking),
    ...(view.canApply ? runTestsRows(ranking) : []),
    ...(activity === undefined ? judgeRows(ranking) : []),
    ...usageRows(view),
    ...footnotesOf(ranking).map((note) => new Row(note, icon('info'))),
    ...(ranking.device.fellBack
      ? [
          new Row(`Running on ${ranking.device.provider}`, icon('info'), {
            description: 'show why',
            command: { command: 'patchjury.doctor', title: 'Doctor' },
          }),
        ]
      : []),
  ];
}

function exampleRow(): Row {
  return new Row('This is an example', icon('lightbulb'), {
    description: 'click to close it',
    tooltip: 'It has a repository of its own. Nothing that you do here touches your files.',
    command: { command: 'patchjury.closeExample', title: 'Close the Example' },
  });
}

function runTestsRows({ trial, candidates }: Ranking): Row[] {
  const untried = candidates.filter((one) => one.status === 'ranked' && one.trial?.outcome === 'not-run').length;
  if (trial && untried === 0) return [];
  const title = `Tests not run${trial ? ` on ${countOf(untried, 'candidate')}` : ''}`;
  const command = { command: 'patchjury.runTests', title: 'Run Tests' };
  return [new Row(title, icon('circle-large-outline'), { description: 'run them…', command })];
}

function outdatedRow(id: string): Row {
  return new Row(`${id} has changed`, icon('sync', 'list.warningForeground'), {
    description: 'click to rank again',
    tooltip: "Ranking again leaves behind this candidate's test results, probes and judgement, and your edits to it.",
    command: { command: 'patchjury.rank', title: 'Rank Again' },
  });
}

function issueRow(issue: string): Row {
  const title = issueTitleOf(issue);
  return new Row(title || 'Set the issue…', icon('issues'), {
    description: title ? undefined : 'optional',
    tooltip: issue.slice(0, 2000) || 'The issue helps the ranking.',
    contextValue: 'issue',
    command: { command: title ? 'patchjury.openIssue' : 'patchjury.setIssue', title: 'Issue' },
  });
}

function candidateRow(
  candidate: RankedCandidate,
  ranking: Ranking,
  view: CaseView,
  outcomes: Standing['outcomes'],
): Row {
  const { id, rank, status, error, files, does } = candidate;
  const candidateIds = [id, ...candidate.identicalTo];
  const twins = ranking.candidates.filter((other) => candidateIds.includes(other.id));
  const notes = [...new Set(twins.flatMap((twin) => twin.notes))];
  const isApplied = candidateIds.includes(view.lastApplied?.candidate ?? '');
  const isLeader = isRecommended(candidate, ranking);
  const steps = view.revised.find((one) => candidateIds.includes(one.id))?.steps;
  const author = authorOf(view, id);
  const { outcome, criterion } = outcomes.find((one) => candidateIds.includes(one.id)) ?? {};
  const verdict = outcome === 'rejected' && criterion ? `rejected for ${criterion}` : outcome?.replace('-', ' ');
  const standing = standingOf(candidate);
  // Words would push the name out of a narrow view, so only a percentage comes before it.
  const isFigure = standing.endsWith('%');
  const facts = [
    outcome === 'partly' ? 'partly applied' : isApplied ? 'applied' : verdict,
    steps && 'edited',
    !isFigure && standing !== outcome && standing,
    ...glancesAt(ranking, candidate),
    extentOf(candidate),
    author?.model,
  ];
  const details = [
    ...(does === undefined ? [] : [new Row(does, icon('note'), { command: opening(id) })]),
    ...(error === undefined ? [] : [new Row(error, icon('error', 'errorForeground'))]),
    ...candidateIds.flatMap((one) => authorRows(authorOf(view, one), candidateIds.length > 1)),
    ...(steps ?? []).map((step) => new Row(step, icon('edit'))),
    ...evidenceRows(ranking, candidate),
    ...notes.map((note) => new Row(note, icon('warning', 'list.warningForeground'))),
  ];
  const allIds = ranking.candidates.map((other) => other.id);
  const names = candidateIds.map((one) => shortNameOf(one, allIds)).join(' = ');
  const abilities = [
    'candidate',
    'ranked',
    status !== 'unreadable' && 'readable',
    view.canApply && hasFiles(candidate) && 'applicable',
    hasClutter(candidate) && 'cluttered',
    steps && 'edited',
    author && 'generated',
  ];
  return new Row(
    isFigure ? `${standing}  ${names}` : names,
    markOf(candidate, isApplied || outcome === 'accepted', outcome === 'rejected', isLeader),
    {
      id: `candidate ${id} ${isLeader}`,
      description: facts.filter(Boolean).join(' · '),
      tooltip: [`Rank ${rank}: ${candidateIds.join(' = ')}`, ...details.map((row) => row.tooltip as string)].join('\n'),
      candidateIds,
      contextValue: abilities.filter(Boolean).join(' '),
      children: [...details, ...reviewRows(candidate), ...files.map((file) => fileRow(file, candidate))],
      collapsibleState: isLeader ? TreeItemCollapsibleState.Expanded : TreeItemCollapsibleState.None,
    },
  );
}

function markOf({ status }: RankedCandidate, isTaken: boolean, isRejected: boolean, isLeader: boolean): ThemeIcon {
  if (isTaken) return icon('pass-filled', 'charts.green');
  if (isRejected) return icon('thumbsdown', 'descriptionForeground');
  if (status !== 'ranked') return icon('circle-slash', 'errorForeground');
  return isLeader ? icon('star-full', 'charts.yellow') : icon('diff');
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
