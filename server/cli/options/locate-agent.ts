import { Option, type Command } from 'commander';
import { InputError, plural, totalUsage, type AgentChoice } from '../../../core';
import type { AgentRuns } from '../../../lab';
import { addModelOptions, limitsOf, modelsFor, specsFor, usageLine, type ModelFlags } from './model-options';
import type { Line } from '../terminal';

export interface AgentFlags extends ModelFlags {
  agent?: boolean;
  repos?: string;
}

export function addAgentOptions(command: Command): Command {
  const agent = new Option('--agent', 'also let a language model search the repository in a read-only terminal');
  return addModelOptions(command.addOption(agent), ['locator']);
}

/** Undefined unless the flags ask for the agent. */
export async function agentOf(flags: AgentFlags): Promise<AgentChoice | undefined> {
  if (!flags.agent && specsFor(flags, 'locator').length > 0) throw new InputError('A model is used only with --agent.');
  const [model] = flags.agent ? await modelsFor(flags, 'locator') : [];
  return model && { model, ...limitsOf(flags), isReadOnly: flags.repos !== undefined };
}

export function agentRunsText(runs: AgentRuns): Line[] {
  const unfinished = runs.filter(({ ending }) => ending !== 'finished');
  const problems = [...new Set(unfinished.map(({ problem }) => problem))].slice(0, 5).map((problem): Line => {
    const count = unfinished.filter((run) => run.problem === problem).length;
    return [['yellow', `  ${plural(count, 'task')}: ${problem ?? ''}`]];
  });
  return [
    '',
    `The agent finished ${runs.length - unfinished.length} of ${plural(runs.length, 'task')}. On the others, "agent" is the built-in ranking and "model alone" a miss.`,
    ...problems,
    usageLine(totalUsage(runs.map(({ usage }) => usage))),
  ];
}
