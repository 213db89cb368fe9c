import { TreeItemCollapsibleState, type Command } from 'vscode';
import type { CaseView, LocationsView, ModelRun, Ranking } from '../../server/protocol';
import { inEditorWords, tokensInFull, tokensOf } from './model-words';
import { countOf } from '../ui/plain-text';
import { icon, Row } from '../ui/row';

const ROLE_ICONS = { locator: 'search', generator: 'sparkle', judge: 'law' };
const LINE_LENGTH = 60;
const MOST_LINES = 8;

function tracing(traces: readonly string[]): Command | undefined {
  return traces.length ? { command: 'patchjury.openTrace', title: 'Open Trace', arguments: [traces] } : undefined;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim().slice(0, 300);
}

/** A row holds one line, and a mend comes at the end of its message. */
function problemRow(title: string, problem: string, fields: Partial<Row>, command?: Command): Row {
  const tooltip = inEditorWords(problem);
  const lines = tooltip.match(new RegExp(`\\S.{0,${LINE_LENGTH}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return new Row(title, icon('warning', 'list.warningForeground'), {
    tooltip,
    children: lines.slice(0, MOST_LINES).map((line) => new Row(line, icon('blank'), { tooltip, command })),
    collapsibleState: TreeItemCollapsibleState.Expanded,
    ...fields,
  });
}

export function solveRow(): Row {
  return new Row('Have an agent write some…', icon('sparkle'), {
    command: { command: 'patchjury.solve', title: 'Solve' },
  });
}

export function activityRows(activity: string | undefined): Row[] {
  return activity === undefined ? [] : [new Row(`${activity}…`, icon('loading~spin'), { contextValue: 'activity' })];
}

export function authorOf({ runs }: CaseView, id: string): ModelRun | undefined {
  return runs.findLast(({ candidate }) => candidate === id);
}

export function authorRows(run: ModelRun | undefined, hasTwins: boolean): Row[] {
  if (!run) return [];
  const { candidate = '', diagnosis, model, usage, milliseconds, traces, refines, problem } = run;
  const time = milliseconds && `${Math.ceil(milliseconds / 1000)} s`;
  const command = tracing(traces);
  return [
    new Row(diagnosis ? oneLine(diagnosis) : 'The model gave no diagnosis', icon('comment'), {
      tooltip: diagnosis ? `The model's diagnosis: ${diagnosis}` : 'The model gave no diagnosis',
      command,
    }),
    new Row(`${hasTwins ? `${candidate} by` : 'By'} ${model}`, icon('sparkle'), {
      description: [tokensOf(usage), time, refines && `refines ${refines}`, 'open trace'].filter(Boolean).join(' · '),
      tooltip: `By ${model}. Tokens: ${tokensInFull(usage)}`,
      command,
    }),
    ...(problem ? [problemRow('It was stopped before it submitted', problem, {}, command)] : []),
  ];
}

/** The attempts of the last Solve or Refine that gave nothing, by cause. */
export function failureRows({ runs }: CaseView): Row[] {
  const latest = runs.findLast(({ batch }) => batch !== undefined)?.batch;
  const failed = runs.filter(
    ({ batch, candidate, isCancelled }) => batch && batch === latest && !candidate && !isCancelled,
  );
  return [...new Set(failed.map(({ problem }) => problem))].map((problem = '') => {
    const alike = failed.filter((run) => run.problem === problem);
    const description = [...new Set(alike.map(({ model }) => model))].join(', ');
    const command = tracing(alike.flatMap(({ traces }) => traces));
    return problemRow(`${countOf(alike.length, 'attempt')} failed`, problem, { description }, command);
  });
}

/** What the judge did, or why it did not run. */
export function judgeRows({ judge }: Ranking): Row[] {
  if (!judge) return [];
  const fields = { description: 'the ranking stands without it', contextValue: 'judges' };
  if (!judge.ran) return [problemRow('The judge did not run', judge.problem ?? '', fields, tracing(judge.traces))];
  const command = { command: 'patchjury.compare', title: 'Compare Candidates', arguments: ['judges'] };
  return [new Row("The judge's verdict", icon('law'), { contextValue: 'judges', command })];
}

export function usageRows({ runs }: CaseView): Row[] {
  if (runs.length === 0) return [];
  const sum = (side: keyof ModelRun['usage']): number =>
    runs.reduce((total, { usage }) => total + (usage[side] ?? 0), 0);
  const total = { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens'), cost: sum('cost') };
  const children = runs.map(({ role, candidate, model, usage, traces, problem, isCancelled }) => {
    const outcome = isCancelled ? 'stopped' : problem && 'did not finish';
    return new Row(candidate ?? role, icon(ROLE_ICONS[role]), {
      description: [outcome, model, tokensOf(usage)].filter(Boolean).join(' · '),
      tooltip: [`${model}: ${tokensInFull(usage)}`, problem && inEditorWords(problem)].filter(Boolean).join('\n'),
      command: tracing(traces),
    });
  });
  return [
    new Row(`${tokensOf(total)} used`, icon('pulse'), { id: 'usage', description: tokensInFull(total), children }),
  ];
}

export function agentRow({ model, usage, trace }: NonNullable<LocationsView['agent']>): Row {
  return new Row(`Agent: ${model}`, icon('sparkle'), {
    description: [tokensOf(usage), trace && 'open trace'].filter(Boolean).join(' · '),
    command: tracing(trace ? [trace] : []),
  });
}
