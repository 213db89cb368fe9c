import { distinctCandidates, type CaseView, type Ranking, type Standing } from '../../server/protocol';
import { probeRows } from '../probes/probe-rows';
import { activityRows, failureRows, judgeRows, solveRow, usageRows } from '../solve/model-rows';
import { countOf } from '../ui/plain-text';
import { icon, Row } from '../ui/row';
import { candidateRow } from './candidate-row';
import { issueTitleOf } from './case-words';

/** What the editor knows of a case besides the server's view of it. */
export interface Circumstances {
  activity?: string;
  isExample: boolean;
  isProbing: boolean;
  outcomes: Standing['outcomes'];
  /** The candidates whose worktrees have changed since the ranking. */
  outdated: readonly string[];
  /** How many worktrees with changes could be added to a case that has no candidates. */
  waiting: number;
}

export function rowsOf(view: CaseView, circumstances: Circumstances): Row[] {
  const { activity, isExample, isProbing, outcomes, outdated } = circumstances;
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
    const next =
      activity === undefined
        ? [...worktreeRows(circumstances.waiting), add, ...(view.canApply ? [solveRow()] : [])]
        : [];
    return [...head, ...(waiting.length ? waiting : next), ...failureRows(view), ...usageRows(view)];
  }
  return [
    ...head,
    ...probeRows(view, ranking, isProbing),
    ...distinctCandidates(view).map((candidate) => candidateRow(candidate, ranking, view, outcomes)),
    ...failureRows(view),
    ...(view.canApply ? runTestsRows(ranking) : []),
    new Row('Compare side by side', icon('table'), { command: { command: 'patchjury.compare', title: 'Compare' } }),
    ...judgeRows(ranking),
    ...usageRows(view),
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

function worktreeRows(count: number): Row[] {
  if (count === 0) return [];
  const title = `Compare ${countOf(count, 'worktree')}`;
  const command = { command: 'patchjury.addWorktrees', title, arguments: ['run'] };
  return [new Row(title, icon('play', 'textLink.foreground'), { command })];
}

function exampleRow(): Row {
  return new Row('This is an example', icon('lightbulb'), {
    description: 'close it',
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
