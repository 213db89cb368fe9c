import { runAgent, type AgentOptions, type AgentRun } from '../../llm/agent';
import type { ChatModel } from '../../llm/chat';
import type { Episode } from '../../llm/episode';
import { roomFor, shortened } from '../../llm/template';
import type { Trace } from '../../llm/trace';
import { pairsOf, writePatch } from '../../patch/write';
import { excerpt } from '../../support/text';
import type { Assignment, Author, AuthorKind, Fix, GenerationMode, Turn } from '../author';
import { Draft } from './draft';
import { agentEpisode, oneShotEpisode } from './episodes';
import { codeOf, keyOf, placesFor, type Place } from './places';
import type { Submission } from './tools';

const FIRST_TEMPERATURE = 0.2;
const TEMPERATURES = [0.6, 0.8, 1];
const STARTS = 4;
const ONE_SHOT_TURNS = 3;
const LONGEST_DIAGNOSIS = 4000;

/** Patchjury's own agent, on any language model. */
export const builtInAuthor: AuthorKind = async (spec, models, control) => {
  const model = await models.open(spec, control);
  return { concurrency: model.concurrency, write: (...given) => runAttempt(model, ...given) };
};

/** An attempt before its first turn. The editor and a trainer both start from this. */
export async function setUpAttempt(
  { issue, project, localization, focus, mode, wantsTest, earlier, skills, wishes }: Assignment,
  { start, contextTokens, turns }: { start: number; contextTokens?: number; turns?: number },
): Promise<{ draft: Draft; episode: Episode<Submission>; firstPlace?: Place; turns?: number }> {
  const draft = new Draft(project, focus, earlier?.changes);
  const places = [...(earlier?.places ?? []), ...placesFor(localization, focus, start)];
  // A model without tools will see no other code.
  const room = roomFor((mode === 'tools' ? 0.2 : 0.35) * (earlier ? 0.7 : 1), contextTokens);
  const code = await codeOf(draft, places, Math.min(room, mode === 'tools' ? 20_000 : 60_000));
  const [pinned, excluded] = [focus.pinned.map(keyOf), focus.excluded.map(keyOf)];
  const briefing = { issue, code, pinned, excluded, wantsTest, earlier, skills, wishes };
  const episode = (mode === 'tools' ? agentEpisode : oneShotEpisode)(draft, briefing, contextTokens);
  return { draft, episode, firstPlace: places[0], turns: turns ?? (mode === 'tools' ? undefined : ONE_SHOT_TURNS) };
}

/** A limit ends a model that may have been done. A fault or a cancel comes at any moment, so its edits may be half a fix. */
export async function fixOf({ result, trace }: AgentRun<Submission>, { changes }: Draft): Promise<Fix | undefined> {
  if (!result || result.noChangeNeeded || trace.ending === 'fault' || trace.ending === 'cancelled') return undefined;
  const diagnosis = shortened(result.diagnosis.trim().toWellFormed(), LONGEST_DIAGNOSIS);
  return { diff: await writePatch(pairsOf(changes)), diagnosis, files: changes.map(({ path }) => path) };
}

/** A model's first attempt is its likeliest, and later ones are warmer and start elsewhere. */
export async function runAttempt(
  model: ChatModel,
  assignment: Assignment,
  { attempt, round, seed }: Turn,
  options: AgentOptions,
): ReturnType<Author['write']> {
  const temperature = options.temperature ?? TEMPERATURES[(round - 1) % TEMPERATURES.length] ?? FIRST_TEMPERATURE;
  const setting = { start: round % STARTS, contextTokens: model.contextTokens, turns: options.limits?.turns };
  const { draft, episode, firstPlace, turns } = await setUpAttempt(assignment, setting);
  const run = await runAgent(model, episode, { ...options, limits: { ...options.limits, turns }, temperature, seed });
  const fix = await fixOf(run, draft);
  const { id: traceId, usage, milliseconds, ending } = run.trace;
  const { noChangeNeeded, diagnosis = '' } = run.result ?? {};
  const unneeded = noChangeNeeded && `It holds that no change is needed. ${excerpt(diagnosis, 600)}`.trim();
  const problem = fix ? run.trace.problem : (unneeded ?? withAdvice(run.trace, assignment.mode));
  const start = firstPlace && keyOf(firstPlace);
  const facts = { attempt, model: model.id, temperature, start, usage, milliseconds, traceId, ending };
  return { facts: { ...facts, problem, noChangeNeeded }, fix };
}

function withAdvice({ problem = '', ending, messages }: Trace, mode: GenerationMode): string {
  const isUnable = mode === 'tools' && ending !== 'cancelled' && messages.every(({ role }) => role !== 'tool');
  const hasReplied = messages.some(({ role }) => role === 'assistant');
  return isUnable && hasReplied ? `${problem} It called no tool, so the one-shot mode may suit it better.` : problem;
}
