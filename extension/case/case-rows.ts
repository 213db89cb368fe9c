import { posix } from 'node:path';
import { ThemeIcon, TreeItemCollapsibleState, Uri } from 'vscode';
import {
  candidateUri,
  distinctCandidates,
  hasFiles,
  type Approach,
  type CaseView,
  type ChangedFile,
  type RankedCandidate,
  type Reason,
  type Standing,
} from '../../server/protocol';
import { hasClutter, issueTitleOf, standingOf } from './case-words';
import {
  activityRows,
  authorOf,
  authorRows,
  failureRows,
  judgeFact,
  judgementRows,
  judgeRows,
  solveRow,
  usageRows,
} from '../solve/model-rows';
import { countOf } from '../ui/plain-text';
import { reviewRows } from '../review/review-rows';
import { icon, opening, Row } from '../ui/row';
import { shortNameOf } from '../ui/short-name';
import { candidateTrialRow, trialFact, trialRow } from '../tests/trial-rows';

/** What the editor knows of a case besides the server's view of it. */
interface Circumstances {
  activity?: string;
  isExample: boolean;
  outcomes: Standing['outcomes'];
  /** The candidates whose worktrees have changed since the ranking. */
  outdated: readonly string[];
}

export function rowsOf(view: CaseView, { activity, isExample, outcomes, outdated }: Circumstances): Row[] {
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
  const distinct = distinctCandidates(view);
  return [
    ...head,
    ...distinct.map((candidate) => candidateRow(candidate, view, outcomes)),
    ...failureRows(view),
    ...(view.canApply ? [trialRow(ranking)] : []),
    ...(activity === undefined ? judgeRows(ranking) : []),
    ...usageRows(view),
    ...(distinct.length > 1 && ranking.approaches.length > 0 ? [approachesRow(ranking.approaches)] : []),
    ...ranking.notes.map((note) => new Row(note, icon('info'))),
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

function outdatedRow(id: string): Row {
  return new Row(`${id} has changed`, icon('sync', 'list.warningForeground'), {
    description: 'click to rank again',
    tooltip: 'Ranking again leaves behind test results, judgements, and your edits to this candidate.',
    command: { command: 'patchjury.rank', title: 'Rank Again' },
  });
}

function issueRow(issue: string): Row {
  const title = issueTitleOf(issue);
  return new Row(title || 'Set the issue…', icon('issues'), {
    description: title ? undefined : 'optional',
    tooltip: issue.slice(0, 2000) || 'The issue helps the ranking.',
    contextValue: 'issue',
    command: { command: 'patchjury.setIssue', title: 'Set Issue' },
  });
}

function candidateRow(candidate: RankedCandidate, view: CaseView, outcomes: Standing['outcomes']): Row {
  const { id, rank, status, error, files, uncalibratedBecause } = candidate;
  const candidateIds = [id, ...candidate.identicalTo];
  const twins = view.ranking?.candidates.filter((other) => candidateIds.includes(other.id)) ?? [];
  const notes = [...new Set(twins.flatMap((twin) => twin.notes))];
  const isApplied = candidateIds.includes(view.lastApplied?.candidate ?? '');
  const isLeader = rank === 1 && status === 'ranked' && !view.ranking?.noneLooksRight;
  const steps = view.revised.find((one) => candidateIds.includes(one.id))?.steps;
  const author = authorOf(view, id);
  const { outcome, criterion } = outcomes.find((one) => candidateIds.includes(one.id)) ?? {};
  const verdict = outcome === 'rejected' && criterion ? `rejected for ${criterion}` : outcome;
  const { verifierProbability: unadapted } = candidate;
  const facts = [
    outcome === 'partly' ? 'partly applied' : isApplied ? 'applied' : verdict,
    status === 'ranked' && unadapted !== undefined && `verifier alone ${Math.round(unadapted * 100)}%`,
    steps && 'edited',
    status !== 'ranked' && standingOf(candidate),
    trialFact(candidate.trial, view.ranking),
    status === 'ranked' && candidate.quality && `tier ${candidate.quality.tier}`,
    judgeFact(candidate.judgement),
    candidate.approach && `approach ${candidate.approach}`,
    files.length > 0 && sizeOf(files),
    author?.model,
  ];
  const details = [
    ...(error === undefined ? [] : [new Row(error, icon('error', 'errorForeground'))]),
    ...candidateIds.flatMap((one) => authorRows(authorOf(view, one), candidateIds.length > 1)),
    ...judgementRows(candidate.judgement),
    ...(steps ?? []).map((step) => new Row(step, icon('edit'))),
    ...(candidate.trial ? [candidateTrialRow(candidate.trial)] : []),
    ...candidate.reasons.map(reasonRow),
    ...notes.map((note) => new Row(note, icon('warning', 'list.warningForeground'))),
    ...(uncalibratedBecause ? [new Row(`Uncalibrated: ${uncalibratedBecause}`, icon('info'))] : []),
  ];
  const allIds = view.ranking?.candidates.map((other) => other.id) ?? [];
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
    status === 'ranked' ? `${standingOf(candidate)}  ${names}` : names,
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

function reasonRow({ effect, text }: Reason): Row {
  const [name, colour, words] =
    effect > 0
      ? ['arrow-up', 'charts.green', 'For']
      : effect < 0
        ? ['arrow-down', 'charts.red', 'Against']
        : ['dash', undefined, 'Neutral'];
  return new Row(text, icon(name, colour), {
    tooltip: `${words}: ${text}`,
    accessibilityInformation: { label: `${words}: ${text}` },
  });
}

function sizeOf(files: readonly ChangedFile[]): string {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return `+${total('added')} −${total('removed')}`;
}

function fileRow(file: ChangedFile, candidate: RankedCandidate): Row {
  const { id } = candidate;
  const folder = posix.dirname(file.path);
  return new Row(posix.basename(file.path), ThemeIcon.File, {
    resourceUri: Uri.parse(candidateUri({ id, side: 'after', path: file.path })),
    description: `${folder === '.' ? '' : folder} ${sizeOf([file])}`.trim(),
    tooltip: file.oldPath === undefined ? file.path : `${file.oldPath} → ${file.path}`,
    command: opening(id, file.path),
    candidateIds: [id],
    path: file.path,
    contextValue: hasFiles(candidate) && candidate.files.length > 1 ? 'file' : undefined,
  });
}

function approachesRow(approaches: readonly Approach[]): Row {
  const children = approaches.map(
    ({ label, places, candidates }) =>
      new Row(`${label}: ${places.slice(0, 3).join(', ') || 'no code'}`, icon('symbol-method'), {
        description: countOf(candidates.length, 'candidate'),
        children: candidates.map((id) => new Row(id, icon('diff'), { command: opening(id) })),
      }),
  );
  return new Row('Approaches', icon('group-by-ref-type'), {
    children,
    collapsibleState: TreeItemCollapsibleState.Expanded,
  });
}
