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
} from '../server/protocol';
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
} from './model-rows';
import { countOf } from './plain-text';
import { reviewRows } from './review-rows';
import { icon, opening, Row } from './row';
import { candidateTrialRow, trialFact, trialRow } from './trial-rows';

export function rowsOf(view: CaseView, activity?: string): Row[] {
  if (view.issue === '' && view.candidateIds.length === 0) return [];
  const { ranking } = view;
  const base =
    view.base === undefined
      ? []
      : [
          new Row(`Base: ${view.base}`, icon('git-commit'), {
            command: { command: 'patchjury.setBase', title: 'Set Base' },
          }),
        ];
  const head = [issueRow(view.issue), ...base, ...activityRows(activity)];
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
    ...distinct.map((candidate) => candidateRow(candidate, view)),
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

function issueRow(issue: string): Row {
  const title = issueTitleOf(issue);
  return new Row(title || 'Set the issue…', icon('issues'), {
    description: title ? undefined : 'optional',
    tooltip: issue.slice(0, 2000) || 'The issue helps the ranking.',
    contextValue: 'issue',
    command: { command: 'patchjury.setIssue', title: 'Set Issue' },
  });
}

function candidateRow(candidate: RankedCandidate, view: CaseView): Row {
  const { id, rank, status, error, files, uncalibratedBecause } = candidate;
  const candidateIds = [id, ...candidate.identicalTo];
  const twins = view.ranking?.candidates.filter((other) => candidateIds.includes(other.id)) ?? [];
  const notes = [...new Set(twins.flatMap((twin) => twin.notes))];
  const isApplied = candidateIds.includes(view.lastApplied?.candidate ?? '');
  const isLeader = rank === 1 && status === 'ranked' && !view.ranking?.noneLooksRight;
  const steps = view.revised.find((one) => candidateIds.includes(one.id))?.steps;
  const author = authorOf(view, id);
  const facts = [
    isApplied && 'applied',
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
  const names = candidateIds.join(' = ');
  const abilities = [
    'candidate',
    status !== 'unreadable' && 'readable',
    view.canApply && hasFiles(candidate) && 'applicable',
    hasClutter(candidate) && 'cluttered',
    steps && 'edited',
    author && 'generated',
  ];
  return new Row(
    status === 'ranked' ? `${standingOf(candidate)}  ${names}` : names,
    isApplied
      ? icon('pass-filled', 'charts.green')
      : status !== 'ranked'
        ? icon('circle-slash', 'errorForeground')
        : isLeader
          ? icon('star-full', 'charts.yellow')
          : icon('diff'),
    {
      id: `candidate ${id} ${isLeader}`,
      description: facts.filter(Boolean).join(' · '),
      tooltip: [`Rank ${rank}: ${names}`, ...details.map((row) => row.tooltip as string)].join('\n'),
      candidateIds,
      contextValue: abilities.filter(Boolean).join(' '),
      children: [...details, ...reviewRows(candidate), ...files.map((file) => fileRow(file, candidate))],
      collapsibleState: isLeader ? TreeItemCollapsibleState.Expanded : TreeItemCollapsibleState.None,
    },
  );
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
