import * as z from 'zod/mini';
import type { GenerationMode } from '../../core/authors/author';
import { Draft } from '../../core/authors/built-in/draft';
import { oneShotEpisode } from '../../core/authors/built-in/episodes';
import { headingOf } from '../../core/authors/built-in/excerpt';
import { codeOf } from '../../core/authors/built-in/places';
import { Project } from '../../core/authors/built-in/project';
import { EDIT_FORM } from '../../core/authors/built-in/prompts';
import { toolsFor, type Submission } from '../../core/authors/built-in/tools';
import { runAgent, type AgentOptions } from '../../core/llm/agent';
import type { ChatModel, Message } from '../../core/llm/chat';
import { defineTool, type Episode } from '../../core/llm/episode';
import { asData, DATA_WARNING, roomFor, shortened } from '../../core/llm/template';
import type { Trace } from '../../core/llm/trace';
import { NO_FOCUS } from '../../core/locate/focus';
import { pairsOf, writePatch } from '../../core/patch/write';
import { isTurnedOff, namedBy, skillText, standsFor } from '../../core/authors/skills/fit';
import type { Skill } from '../../core/authors/skills/skill';
import { InputError } from '../../core/support/errors';
import { shuffled } from '../../core/support/shuffle';
import { Suites } from '../../core/evidence/tests/suites';
import { isCovered, type Target } from './mutation-source';
import type { Proposal } from './proposal';
import type { Workshop } from './source';

export interface Proposer extends AgentOptions {
  model: ChatModel;
  mode: GenerationMode;
  skills: readonly Skill[];
  /** How the solver did on its latest tasks, a line each. */
  results: readonly string[];
}

/** What one group of proposals starts from. */
export interface Theme {
  skill?: Skill;
  target?: Pick<Target, 'path' | 'line'>;
}

const MOST_TARGETS_TRIED = 8;
const TURNS = { tools: 12, 'one-shot': 3 };
const ROLE = `You write a practice task for a coding agent. The repository works: you put one realistic bug into its code, and report it as a user would.
The issue tells what goes wrong and what was expected. It must not quote the code that you changed, or say how to mend it.
The tests must fail with the bug and pass without it. If no test would notice, add one beside the project's own; the agent will not see it.
The best task is one that the agent solves about half of the time.`;
const ASK = {
  tools: 'Make the edits with edit, and then call propose.',
  'one-shot': `First write the issue. Then give each edit in this form:\n\n${EDIT_FORM}`,
};

/** A skill, and a function that the tests cover, in a folder that the skill names if it names any. */
export async function themeFor(
  workshop: Workshop,
  targets: readonly Target[],
  skills: readonly Skill[],
  draw: string,
): Promise<Theme> {
  const usable = skills.filter((skill) => !isTurnedOff(skill));
  const seed = `${workshop.seed} ${draw}`;
  const [skill] = shuffled(usable, ({ name }) => name, seed);
  const names = skill?.conditions.flatMap(namedBy) ?? [];
  const near = targets.filter(({ path }) => names.some((name) => standsFor(name, path)));
  const mixed = shuffled(near.length > 0 ? near : targets, ({ path, line }) => `${path} ${line}`, seed);
  for (const target of mixed.slice(0, MOST_TARGETS_TRIED)) {
    if (await isCovered(workshop, target)) return { skill, target: { path: target.path, line: target.line } };
  }
  return { skill };
}

/** One try of the task generator. If the model hands in nothing, the task has no bug and falls at the first gate. */
export async function propose(
  workshop: Workshop,
  proposer: Proposer,
  theme: Theme,
): Promise<{ proposal: Proposal; trace: Trace }> {
  const { checks, syntax, test, setup } = workshop;
  const draft = new Draft(new Project(checks.repository, checks.head, syntax), NO_FOCUS);
  const opening = await promptFor(draft, test, proposer, theme);
  const { model, mode, limits } = proposer;
  const episode: Episode<Submission & { check?: string }> =
    mode === 'tools'
      ? withTools(draft, opening, model.contextTokens)
      : { ...oneShotEpisode(draft, { issue: '', code: [] }), agent: 'proposer-one-shot', opening };
  const { result, trace } = await runAgent(model, episode, { ...proposer, limits: { turns: TURNS[mode], ...limits } });
  proposer.signal?.throwIfAborted();
  requireReply([trace]);
  const suites = new Suites(test);
  const patchOf = (isTest: boolean): Promise<string> =>
    writePatch(pairsOf(result ? draft.changes.filter(({ path }) => suites.isTestFile(path) === isTest) : []));
  const proposal = {
    id: `model-${trace.id.slice(-8)}`,
    source: theme.skill ? `model:${theme.skill.name}` : 'model',
    issue: result?.diagnosis.trim().toWellFormed() ?? '',
    base_commit: checks.head,
    bug_patch: await patchOf(false),
    test_patch: (await patchOf(true)) || undefined,
    test_command: result?.check?.trim() ? result.check : test,
    setup_command: setup,
  };
  return { proposal, trace };
}

/** An outage must not be taken for a model that can do nothing. */
export function requireReply(traces: readonly Trace[]): void {
  const isSilent = ({ ending, messages }: Trace): boolean =>
    ending === 'fault' && messages.every(({ role }) => role !== 'assistant');
  if (traces.every(isSilent)) throw new Error(`The model gave no reply. ${traces[0]?.problem ?? ''}`);
}

async function promptFor(draft: Draft, test: string, proposer: Proposer, { skill, target }: Theme): Promise<Message[]> {
  const room = (share: number): number => roomFor(share, proposer.model.contextTokens);
  const data = (label: string, text: string): string => asData(label, shortened(text, room(0.08)));
  const places = target ? [{ file: target.path, line: target.line }] : [];
  const code = await codeOf(draft, places, Math.min(room(0.35), 12_000));
  const parts = [
    skill &&
      `The task should call for this skill, which the agent has yet to master:\n${data('skill', skillText(skill))}`,
    proposer.results.length > 0 && `The agent's recent results:\n${data('results', proposer.results.join('\n'))}`,
    `The tests are run with:\n${asData('command', test)}`,
    target && `Start from the function at line ${target.line}.`,
    ...code.map((excerpt) => `${headingOf(excerpt)}:\n${asData('code', excerpt.text)}`),
    ASK[proposer.mode],
  ];
  return [
    { role: 'system', text: `${ROLE}\n${DATA_WARNING}` },
    { role: 'user', text: parts.filter(Boolean).join('\n\n') },
  ];
}

function withTools(draft: Draft, opening: Message[], contextTokens?: number): Episode<Submission & { check?: string }> {
  const handIn = defineTool(
    'propose',
    'Hand in your edits with their issue. Give test_command only to run other tests than the usual ones.',
    z.object({ issue: z.string(), test_command: z.nullish(z.string()) }),
    ({ issue, test_command: check }) => {
      if (!draft.isEdited) throw new InputError('there is no bug yet. Change the code with edit first.');
      return { result: { diagnosis: issue, check: check ?? undefined } };
    },
  );
  const reading = toolsFor(draft, contextTokens).filter(({ spec }) => spec.name !== 'submit');
  return {
    agent: 'proposer',
    opening,
    tools: [...reading, handIn],
    onText: () => Promise.resolve({ output: ASK.tools }),
    lastTurnReminder: 'This is your last turn. Make any edit that is still needed, and call propose.',
  };
}
