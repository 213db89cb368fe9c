import { posix } from 'node:path';
import { ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState, Uri } from 'vscode';
import type { Approach, CaseView, ChangedFile, RankedCandidate, Reason } from '../server/protocol';
import { countOf } from './plain-text';

const STATUS_WORDS = {
  'breaks-syntax': 'breaks syntax',
  'does-not-apply': 'does not apply',
  unreadable: 'cannot be read',
};

/** A row of the Patchjury view. Commands started from a row's menu receive it. */
export class Row extends TreeItem {
  children: Row[] = [];
  /** Several where candidates are identical. */
  candidateIds: string[] = [];

  constructor(label: string, icon: ThemeIcon, fields: Partial<Row> = {}) {
    super(label);
    // A string tooltip is plain text, and gives the whole of a label that the view cuts short.
    Object.assign(this, { iconPath: icon, tooltip: label }, fields);
    if (this.children.length > 0) this.collapsibleState ||= TreeItemCollapsibleState.Collapsed;
  }
}

function icon(name: string, colour?: string): ThemeIcon {
  return new ThemeIcon(name, colour === undefined ? undefined : new ThemeColor(colour));
}

export function rowsOf(view: CaseView): Row[] {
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
    return [issueRow(view.issue), ...base, ...(waiting.length ? waiting : [add])];
  }
  const distinct = distinctCandidates(view);
  return [
    issueRow(view.issue),
    ...base,
    ...distinct.map((candidate) => candidateRow(candidate, view)),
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

/** The ranked candidates, with only the first of each set of identical ones. */
export function distinctCandidates({ ranking }: CaseView): RankedCandidate[] {
  const all = ranking?.candidates ?? [];
  return all.filter((candidate, index) => !all.slice(0, index).some(({ id }) => candidate.identicalTo.includes(id)));
}

export function standingOf({ status, calibrated, probability }: RankedCandidate): string {
  return status === 'ranked' ? `${calibrated ? '' : '~'}${Math.round(probability * 100)}%` : STATUS_WORDS[status];
}

function issueRow(issue: string): Row {
  const title = issue
    .trim()
    .split('\n', 1)[0]
    ?.replace(/^#+\s*/, '')
    .slice(0, 200);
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
  const facts = [
    isApplied && 'applied',
    status !== 'ranked' && standingOf(candidate),
    candidate.approach && `approach ${candidate.approach}`,
    files.length > 0 && sizeOf(files),
  ];
  const details = [
    ...(error === undefined ? [] : [new Row(error, icon('error', 'errorForeground'))]),
    ...candidate.reasons.map(reasonRow),
    ...notes.map((note) => new Row(note, icon('warning', 'list.warningForeground'))),
    ...(uncalibratedBecause ? [new Row(`Uncalibrated: ${uncalibratedBecause}`, icon('info'))] : []),
  ];
  const names = candidateIds.join(' = ');
  const canApply = view.canApply && (status === 'ranked' || status === 'breaks-syntax');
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
      contextValue: ['candidate', status !== 'unreadable' && 'readable', canApply && 'applicable']
        .filter(Boolean)
        .join(' '),
      children: [...details, ...files.map((file) => fileRow(file, id))],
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

function fileRow(file: ChangedFile, id: string): Row {
  const folder = posix.dirname(file.path);
  return new Row(posix.basename(file.path), ThemeIcon.File, {
    resourceUri: Uri.from({ scheme: 'patchjury', path: `/${file.path}` }),
    description: `${folder === '.' ? '' : folder} ${sizeOf([file])}`.trim(),
    tooltip: file.oldPath === undefined ? file.path : `${file.oldPath} → ${file.path}`,
    command: { command: 'patchjury.openDiff', title: 'Open Diff', arguments: [id, file.path] },
  });
}

function approachesRow(approaches: readonly Approach[]): Row {
  const children = approaches.map(
    ({ label, places, candidates }) =>
      new Row(`${label}: ${places.slice(0, 3).join(', ') || 'no code'}`, icon('symbol-method'), {
        description: countOf(candidates.length, 'candidate'),
        children: candidates.map(
          (id) =>
            new Row(id, icon('diff'), {
              command: { command: 'patchjury.openDiff', title: 'Open Diff', arguments: [id] },
            }),
        ),
      }),
  );
  return new Row('Approaches', icon('group-by-ref-type'), {
    children,
    collapsibleState: TreeItemCollapsibleState.Expanded,
  });
}
