import { Option, type Command } from 'commander';
import {
  InputError,
  plural,
  totalUsage,
  type Localization,
  type Localizer,
  type LocateRequest,
  type LocatorRun,
  type Patchjury,
  type Control,
} from '../../../core';
import { addModelOptions, limitsOf, modelsFor, specsFor, usageLine, type ModelFlags } from './model-options';
import type { Line } from '../terminal';

export interface AgentFlags extends ModelFlags {
  agent?: boolean;
  repos?: string;
}

export type Locate = (folder: string, request: LocateRequest, control: Control) => Promise<Localization>;
export type AgentRuns = (LocatorRun & { id: string })[];

export function addAgentOptions(command: Command): Command {
  const agent = new Option('--agent', 'also let a language model search the repository in a read-only terminal');
  return addModelOptions(command.addOption(agent), ['locator']);
}

/** With the agent if the flags ask for it. */
export async function locateFor(patchjury: Patchjury, flags: AgentFlags): Promise<Locate> {
  const [model] = flags.agent ? await modelsFor(patchjury, flags, 'locator') : [];
  if (model) {
    const options = { ...limitsOf(flags), isReadOnly: flags.repos !== undefined };
    return (folder, request, control) => patchjury.locateWithAgent(folder, request, model, { ...options, ...control });
  }
  if (specsFor(flags, 'locator').length > 0) throw new InputError('A model is used only with --agent.');
  return (folder, request, control) => patchjury.locator.locate(folder, request, control);
}

/** The agent as `locate` gives it, and from the same run its model's choices alone, where a failure is a miss. */
export function agentMethods(locate: Localizer, runs: AgentRuns): Record<string, Localizer> {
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

export function agentRunsText(runs: AgentRuns): Line[] {
  const unfinished = runs.filter(({ ending }) => ending !== 'finished');
  const problems = [...new Set(unfinished.map(({ problem }) => problem))].slice(0, 5).map((problem): Line => {
    const count = unfinished.filter((run) => run.problem === problem).length;
    return [['yellow', `  ${plural(count, 'task')}: ${problem ?? ''}`]];
  });
  return [
    '',
    `The agent finished ${runs.length - unfinished.length} of ${plural(runs.length, 'task')}. On the others, "agent" is the embedded ranking and "model alone" a miss.`,
    ...problems,
    usageLine(totalUsage(runs.map(({ usage }) => usage))),
  ];
}
