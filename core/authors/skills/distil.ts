import * as z from 'zod/mini';
import { announceRuns, runAgent, type AgentOptions } from '../../llm/agent';
import { totalUsage, type ChatModel, type Ground, type Usage } from '../../llm/chat';
import { callTool, defineTool, type Episode } from '../../llm/episode';
import { readObject } from '../../llm/loose-json';
import { asData, DATA_WARNING, roomFor, shortened } from '../../llm/template';
import { withoutSecrets } from '../../evidence/review/rules/secret';
import { excerpt } from '../../support/text';
import type { Experience } from './experience';
import { DEFAULT_LEAST_SUPPORT, mergeSkills } from './merge';
import { recurringSkills } from './recurring';
import { oneLine, type Skill } from './skill';

export interface DistilOptions extends AgentOptions {
  /** Without one, only recurring findings and failures give skills. */
  model?: ChatModel;
  leastSupport?: number;
  ground?: Ground;
}

export interface Distillation {
  /** How many attempts were read. */
  attempts: number;
  skills: Skill[];
  /** The names of those with too little support. */
  dropped: string[];
  usage: Usage;
  notes: string[];
}

const ATTEMPTS_AT_A_TIME = 8;
const MOST_ATTEMPTS_FOR_A_MODEL = 96;
const MOST_ITEMS = 8;
const TURNS = 3;
/** A prompt may hold only the start of a long issue. */
const ISSUE_START = 500;
const RECORD = 'record_skills';
const ROLE = `You study a coding agent's attempts at issues in one repository, and write down skills for its next attempts.
From attempts that passed, draw the strategy. From those that failed, draw the mistake and its correction.
A skill must help with other issues: never write down the fix of one issue. Keep only what attempts at several issues show.`;
const ASK = `Call ${RECORD} once. Each skill has a short name, a description, conditions, operations in order, and as support the numbers of the attempts that show it. A condition is "Always", a few words that such an issue would hold, or a name or folder in backticks. An empty list is a good answer if there is nothing to learn.`;

const items = z.array(z.string()).check(z.minLength(1));
const recorded = z.object({
  skills: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      conditions: items,
      operations: items,
      support: z.array(z.coerce.number()),
    }),
  ),
});

/** Socratic-SWE (arXiv 2606.07412): traces become skills, which are then merged and filtered by support. */
export async function distilSkills(experiences: readonly Experience[], options: DistilOptions): Promise<Distillation> {
  const { model, leastSupport = DEFAULT_LEAST_SUPPORT, signal, onProgress } = options;
  const [found, spent, notes]: [Skill[], Usage[], string[]] = [recurringSkills(experiences), [], []];
  const judged = experiences.filter(({ outcome }) => outcome !== 'unknown').slice(-MOST_ATTEMPTS_FOR_A_MODEL);
  const batches = Math.ceil(judged.length / ATTEMPTS_AT_A_TIME);
  if (model && batches > 0) announceRuns(model, 'distiller', [batches, TURNS * batches], options);
  for (let start = 0; model && start < judged.length; start += ATTEMPTS_AT_A_TIME) {
    onProgress?.(`Learning skills: ${start} of ${judged.length} attempts read`);
    const episode = distilEpisode(judged.slice(start, start + ATTEMPTS_AT_A_TIME), model.contextTokens);
    const { result, trace } = await runAgent(
      model,
      { ...episode, ground: options.ground },
      {
        ...options,
        limits: { turns: TURNS, ...options.limits },
      },
    );
    signal?.throwIfAborted();
    found.push(...(result ?? []));
    spent.push(trace.usage);
    if (!result) notes.push(`${model.id} drew no skills from some attempts. ${trace.problem ?? ''}`);
    if (trace.ending === 'fault') break;
  }
  const issues = new Map(
    experiences.map(({ id, issue, rivalry = id }) => [id, oneLine(issue).slice(0, ISSUE_START) || rivalry]),
  );
  const { kept, dropped } = mergeSkills(found, leastSupport, (id) => issues.get(id) ?? id);
  return {
    attempts: experiences.length,
    skills: kept,
    dropped: dropped.map(({ name }) => name),
    usage: totalUsage(spent),
    notes: [...new Set(notes)],
  };
}

function distilEpisode(attempts: readonly Experience[], contextTokens: number | undefined): Episode<Skill[]> {
  const room = roomFor(0.6, contextTokens) / attempts.length;
  const shown = attempts.map((one, index) => `Attempt ${index + 1}:\n${asData('attempt', accountOf(one, room))}`);
  // The files are meant to be committed.
  const tidy = (text: string, most = 300): string => excerpt(oneLine(withoutSecrets(text.slice(0, 2000))), most);
  const tidyAll = (texts: string[]): string[] => texts.slice(0, MOST_ITEMS).flatMap((text) => tidy(text) || []);
  const record = defineTool(RECORD, 'Ends the work, with the skills that you found.', recorded, ({ skills }) => ({
    result: skills
      .slice(0, MOST_ITEMS)
      .map(({ name, description, conditions, operations, support }) => ({
        name: tidy(name, 80),
        description: tidy(description, 500),
        conditions: tidyAll(conditions),
        operations: tidyAll(operations),
        support: [...new Set(support)].flatMap((number) => attempts[number - 1]?.id ?? []),
      }))
      .filter(({ name, conditions, operations }) => name && conditions.length > 0 && operations.length > 0),
  }));
  const episode: Episode<Skill[]> = {
    agent: 'distiller',
    opening: [
      { role: 'system', text: `${ROLE}\n${DATA_WARNING}` },
      { role: 'user', text: [...shown, ASK].join('\n\n') },
    ],
    tools: [record],
    // A model without tools may still write the arguments.
    onText: (text, control) => {
      const input = text.includes('{') ? readObject(text, text.indexOf('{')).value : undefined;
      return input ? callTool(episode, { id: '', name: RECORD, input }, control) : Promise.resolve({ output: ASK });
    },
  };
  return episode;
}

function accountOf({ issue, outcome, verdict, steps, patch, findings, criticism }: Experience, room: number): string {
  const part = (title: string, text: string | undefined, share: number): string[] =>
    text ? [`${title}: ${shortened(text, Math.floor(room * share))}`] : [];
  return [
    ...part('Issue', issue, 0.25),
    ...part('Steps', steps.join('\n'), 0.1),
    ...part('Patch', patch, 0.3),
    ...part('Findings', findings.map(({ rule, message }) => `${rule} ${message ?? ''}`.trim()).join('\n'), 0.1),
    ...part('Criticism', criticism, 0.15),
    ...part(`It ${outcome}`, verdict ?? '.', 0.1),
  ].join('\n');
}
