import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AgentChoice, Engine, Locate } from '../../core/engine';
import type { ProbeOptions } from '../../core/evidence/probes/request';
import type { Localization, LocateRequest, LocatorRun } from '../../core/locate/localization';
import { InputError } from '../../core/support/errors';
import type { Control } from '../../core/support/progress';
import { readLocatedTasks } from '../data/located-tasks';
import { evaluateLocalizers, type Localizer, type LocateReport, type TaskToLocate } from './evaluate-locate';
import { selectTasks, type TaskSelection } from './locate-slices';

export interface LocateMeasurement extends Pick<LocateRequest, 'model' | 'encoder'> {
  data: string;
  repos: string;
  /** Holds `locator-fold-N`, which never saw fold N. */
  folds?: string;
  only: TaskSelection;
  agent?: AgentChoice;
  probe?: ProbeOptions;
}

export type AgentRuns = (LocatorRun & { id: string })[];

/** Measures the localizer beside BM25, or an agent or a run of the issue's example beside both. */
export async function measureLocating(
  engine: Engine,
  { data, repos, folds, only, agent, probe, model, encoder }: LocateMeasurement,
  control: Control,
): Promise<LocateReport & { agentRuns?: AgentRuns }> {
  const tasks = selectTasks(await readLocatedTasks(data), only);
  if (tasks.length === 0) throw new InputError(`${data} has no task that fits the options.`);
  const modelFor = (task: Pick<TaskToLocate, 'id' | 'fold'>): string | undefined => {
    if (folds !== undefined && task.fold === undefined) throw new InputError(`The task ${task.id} has no fold.`);
    const folder = folds === undefined ? model : resolve(folds, `locator-fold-${task.fold ?? ''}`);
    if (folder !== undefined && !existsSync(folder)) throw new InputError(`${folder} does not exist.`);
    return folder;
  };
  // A missing model would otherwise show only at the end, as so many misses.
  tasks.forEach(modelFor);

  const quietly = { signal: control.signal };
  const by =
    (locate: Locate): Localizer =>
    ({ folder, issue, base_commit: base, ...task }) =>
      locate(folder, { issue, base, encoder, model: modelFor(task) }, quietly);
  const learned = by(await engine.locating(undefined));
  const bm25: Localizer = ({ folder, issue, base_commit: base }) =>
    engine.locator.locate(folder, { issue, base, method: 'bm25' }, quietly);
  const agentRuns: AgentRuns | undefined = agent && [];
  // The last is the baseline. An agent, and running, have to beat the built-in ranking.
  const methods: Record<string, Localizer> = agentRuns
    ? { ...agentMethods(by(await engine.locating(agent, control, probe)), agentRuns), bm25, learned }
    : probe
      ? { probe: by(await engine.locating(undefined, control, probe)), bm25, learned }
      : { learned, bm25 };
  const evaluation = { methods, repositories: repos, slices: only.slices };
  return { ...(await evaluateLocalizers(tasks, evaluation, engine.syntax, control)), agentRuns };
}

/** The agent as `locate` gives it, and from the same run its model's choices alone, where a failure is a miss. */
function agentMethods(locate: Localizer, runs: AgentRuns): Record<string, Localizer> {
  let answer: Localization | undefined;
  return {
    async agent(task) {
      answer = undefined;
      answer = await locate(task);
      if (answer.agent) runs.push({ id: task.id, ...answer.agent });
      return answer;
    },
    'model alone'() {
      const confident = answer?.agent?.chosen ?? [];
      const ranked = confident.map((location) => ({ ...location, probability: 0, reasons: [], line: 0, end_line: 0 }));
      return Promise.resolve({ files: ranked, classes: [], locations: ranked, confident, notes: [] });
    },
  };
}
