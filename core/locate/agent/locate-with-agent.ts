import { announceRuns, MOST_AGENT_RUNS, runAgent, type AgentOptions } from '../../llm/agent';
import { totalUsage, type ChatModel, type Ground } from '../../llm/chat';
import { roomFor } from '../../llm/template';
import { tracesIn, type TraceSink } from '../../llm/trace';
import type { SyntaxReader } from '../../repo/syntax';
import { Store } from '../../store/store';
import { InputError } from '../../support/errors';
import { NO_MATCH, type Localization, type LocateRequest, type LocatorRun } from '../localization';
import type { Locator } from '../locator';
import { repositoryOf } from '../../terminal/sources';
import { Terminal } from '../../terminal/terminal';
import { locatorEpisode, type LocatorAnswer } from './episode';
import { withChoices, withoutLines } from './merge';

export const LOCATOR_LIMITS = { turns: 4, callsPerTurn: 5 };
const OUTPUT = { shareOfWindow: 0.08, mostCharacters: 16_000 };

export interface LocatorAgentOptions extends AgentOptions {
  /** Nothing is written to the repository. Otherwise its store takes the trace, unless `keepTrace` does. */
  isReadOnly?: boolean;
}

export interface LocatorTools {
  locator: Locator;
  syntax: SyntaxReader;
}

/** The built-in ranking, led by a model's choices. If the agent fails, the ranking stands and a note says why. */
export async function locateWithAgent(
  { locator, syntax }: LocatorTools,
  folder: string,
  request: LocateRequest,
  model: ChatModel,
  options: LocatorAgentOptions = {},
): Promise<Localization> {
  const embedded = await locator.locate(folder, request, options);
  const { run, answer } = await ask(syntax, folder, request, model, options).catch((error: unknown): Asked => {
    if (!(error instanceof InputError)) throw error;
    return { run: { ending: 'not-run', problem: error.message, usage: totalUsage([]) } };
  });
  options.signal?.throwIfAborted();
  const chosen = answer?.locations ?? [];
  const agent = { model: model.id, ...run, chosen: chosen.map(withoutLines) };
  if (!answer || chosen.length === 0) {
    const failure = answer ? 'named no location' : run.ending === 'not-run' ? 'did not run' : 'did not finish';
    const note = `The agent ${failure}, so this is the built-in ranking. ${run.problem ?? ''}`.trim();
    return { ...embedded, notes: [note, ...embedded.notes], agent };
  }
  const notes = [...answer.notes, ...embedded.notes.filter((note) => note !== NO_MATCH)];
  return { ...withChoices(embedded, chosen, model.id), notes, agent };
}

/** The most characters that one command may show. */
export function roomForOutput(contextTokens: number | undefined): number {
  return Math.min(roomFor(OUTPUT.shareOfWindow, contextTokens), OUTPUT.mostCharacters);
}

interface Asked {
  run: Omit<LocatorRun, 'model' | 'chosen'>;
  answer?: LocatorAnswer;
}

async function ask(
  syntax: SyntaxReader,
  folder: string,
  { issue, base, unsaved }: LocateRequest,
  model: ChatModel,
  options: LocatorAgentOptions,
): Promise<Asked> {
  const { contextTokens, isAgent } = model;
  const { turns = isAgent ? MOST_AGENT_RUNS : LOCATOR_LIMITS.turns, callsPerTurn = LOCATOR_LIMITS.callsPerTurn } =
    options.limits ?? {};
  const sink = options.keepTrace ?? (options.isReadOnly ? undefined : await sinkOf(folder));
  let stored: string | undefined;
  const keepTrace: TraceSink | undefined = sink && ((trace) => sink(trace).then(() => void (stored = trace.id)));
  const mostCharacters = roomForOutput(contextTokens);
  const terminal = await Terminal.open(folder, { base, unsaved, mostCharacters }, options);
  try {
    options.onProgress?.(`${model.id} is searching the repository`);
    announceRuns(model, 'locator', [1, turns], options);
    const ground = isAgent ? await groundOf(folder, base) : undefined;
    const episode = {
      ...locatorEpisode({ issue, turns, callsPerTurn, contextTokens, isAgent }, terminal, syntax),
      ground,
    };
    const limits = { ...options.limits, turns, callsPerTurn };
    const { result, trace } = await runAgent(model, episode, { ...options, limits, keepTrace });
    return { run: { ending: trace.ending, problem: trace.problem, usage: trace.usage, trace: stored }, answer: result };
  } finally {
    await terminal.close();
  }
}

async function groundOf(folder: string, base: string | undefined): Promise<Ground> {
  const repository = await repositoryOf(folder);
  if (!repository) throw new InputError('A coding agent works in a checkout, so it needs a git repository.');
  const revision = base ?? (repository.isBare ? 'HEAD' : undefined);
  return { root: repository.root, commit: revision && (await repository.commitOf(revision)) };
}

async function sinkOf(folder: string): Promise<TraceSink | undefined> {
  const repository = await repositoryOf(folder);
  return tracesIn(repository && new Store(repository.commonDirectory));
}
