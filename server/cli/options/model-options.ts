import { createInterface } from 'node:readline/promises';
import { Option, type Command } from 'commander';
import {
  InputError,
  isServed,
  parseModelName,
  usageWords,
  type AgentLimits,
  type ModelSpec,
  type Sampling,
  type Usage,
} from '../../../core';
import { collect, control, interruption, withJury } from '../shared';
import { warn } from '../terminal';
import { wholeNumber } from './numbers';

export type Role = 'locator' | 'generator' | 'judge' | 'prober';

export interface ModelFlags {
  model?: string[];
  locatorModel?: string[];
  generatorModel?: string[];
  judgeModel?: string[];
  proberModel?: string[];
  endpoint?: string;
  contextTokens?: number;
  concurrency?: number;
  download?: boolean;
  maxTurns?: number;
  maxTokens?: number;
  maxSeconds?: number;
  replyTokens?: number;
}

const GROUP = 'Language models:';
/** A timer cannot be set for much longer. */
const MOST_SECONDS = 1_000_000;

function count(flag: string, description: string, most?: number): Option {
  return new Option(`${flag} <n>`, description).argParser(wholeNumber(1, most));
}

function models(flag: string, description: string): Option {
  return new Option(`${flag} <provider:name>`, description).argParser(collect);
}

/** With no role, it adds only what is needed to reach a model. */
export function addModelOptions<C extends Command>(command: C, roles: readonly Role[]): C {
  const repeat = roles.includes('generator') ? '; repeat it to generate with several' : '';
  const added = [
    models(
      '--model',
      `your own agent (agent:claude, agent:codex…, acp:COMMAND, command:COMMAND), or openai:, ollama:, anthropic: or local: and a name, with @URL for an endpoint of its own${repeat}`,
    ),
    ...roles.map((role) =>
      models(`--${role}-model`, `the ${role}'s model (default: --model)`).hideHelp(roles.length < 2),
    ),
    new Option('--endpoint <url>', "the model's server; end it in #VARIABLE to name the variable that holds its key"),
    count('--context-tokens', "the size of the model's window (default: 32768)"),
    new Option('--download', 'download a local: model without asking'),
  ];
  const limits = [
    count('--max-turns', 'the most turns of one agent'),
    count('--max-tokens', 'the most tokens, sent and received, of one agent'),
    count('--max-seconds', 'the most time for one agent', MOST_SECONDS),
    count('--reply-tokens', 'the most tokens of one reply'),
    count('--concurrency', 'the most requests to one endpoint at a time (default: 4, and 1 for Ollama)', 256),
  ];
  for (const option of [...added, ...(roles.length > 0 ? limits : [])]) command.addOption(option.helpGroup(GROUP));
  return command;
}

/** Empty if none was chosen. Only the generator takes several; the other roles take the first of `--model`. */
export function specsFor(flags: ModelFlags, role: Role): ModelSpec[] {
  const { model = [], locatorModel = [], generatorModel = [], judgeModel = [], proberModel = [] } = flags;
  const sharing = [...model, ...locatorModel, ...generatorModel, ...judgeModel, ...proberModel]
    .map(parseModelName)
    .filter(({ provider, ownEndpoint }) => isServed(provider) && ownEndpoint === undefined);
  if (flags.endpoint !== undefined && new Set(sharing.map(({ provider }) => provider)).size > 1) {
    throw new InputError('One --endpoint cannot serve several providers. Give a model its own as PROVIDER:NAME@URL.');
  }
  if (flags.endpoint?.trim() === '') throw new InputError('--endpoint is empty');
  const own = flags[`${role}Model`];
  if (role !== 'generator' && own && own.length > 1) throw new InputError(`The ${role} takes one model.`);
  const { endpoint, contextTokens, concurrency, download } = flags;
  const names = own ?? (role === 'generator' ? model : model.slice(0, 1));
  return names.map((name) => ({ model: name, endpoint, contextTokens, concurrency, download }));
}

/** On a terminal, asks before a model is downloaded. Elsewhere only `--download` allows it. */
export async function withConsent(spec: ModelSpec): Promise<ModelSpec> {
  const { stdin: input, stderr: output } = process;
  if (spec.download || !input.isTTY || !output.isTTY || input.readableEnded) return spec;
  const status = await withJury({}, (jury) => jury.modelStatus(spec, control));
  if (!status || status.ready) return spec;
  warn(`${spec.model} is not on this machine. It would be kept in ${status.folder}.`);
  // The terminal edits the line itself, so Ctrl+C stays a signal.
  const lines = createInterface({ input, output, terminal: false });
  try {
    const question = `Download ${Math.ceil(status.bytesToDownload / 1e6)} MB? [y/N] `;
    const ended = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
    const answer = await Promise.race([lines.question(question, { signal: interruption.signal }), ended]);
    return { ...spec, download: /^y(es)?$/i.test(answer.trim()) };
  } finally {
    lines.close();
  }
}

export async function modelsFor(flags: ModelFlags, role: Role): Promise<[ModelSpec, ...ModelSpec[]]> {
  const [first, ...others] = specsFor(flags, role);
  if (!first) {
    throw new InputError(
      `The ${role} needs a language model. Choose one with --model PROVIDER:NAME, such as agent:claude, ollama:qwen3-coder, or openai:NAME with --endpoint URL.`,
    );
  }
  const agreed: [ModelSpec, ...ModelSpec[]] = [await withConsent(first)];
  for (const spec of others) agreed.push(await withConsent(spec));
  return agreed;
}

/** For a role that can do without a model. */
export async function optionalModel(flags: ModelFlags, role: Role): Promise<ModelSpec | undefined> {
  const [spec] = specsFor(flags, role);
  return spec && withConsent(spec);
}

/** To be spread into the options of `runAgent`. It holds only what the user set, so an agent's own defaults stand. */
export function limitsOf(flags: ModelFlags): { limits: Partial<AgentLimits> } & Sampling {
  const { maxTurns: turns, maxTokens: tokens, maxSeconds: seconds, replyTokens: maxTokens } = flags;
  return {
    limits: { ...(turns && { turns }), ...(tokens && { tokens }), ...(seconds && { seconds }) },
    ...(maxTokens && { maxTokens }),
  };
}

export function usageLine(usage: Usage): string {
  const [sent = '', received = ''] = [usage.inputTokens, usage.outputTokens].map((count) =>
    count.toLocaleString('en-US'),
  );
  const cost = usage.cost ? ` Cost: ${usageWords(usage).at(-1) ?? ''}.` : '';
  return (
    (usage.inputTokens > 0 ? `Tokens used: ${sent} sent, ${received} received.` : 'No tokens were reported.') + cost
  );
}
