import { runAttempt } from '../../core/authors/built-in/attempts';
import { Project } from '../../core/authors/built-in/project';
import { totalUsage, type Usage } from '../../core/llm/chat';
import type { Trace } from '../../core/llm/trace';
import { NO_FOCUS } from '../../core/locate/focus';
import type { Locator } from '../../core/locate/locator';
import { readPatch } from '../../core/patch/read';
import type { RankTools } from '../../core/evidence/kind';
import { experienceOf, testFailuresOf, type Experience } from '../../core/authors/skills/experience';
import { skillsFor } from '../../core/authors/skills/fit';
import { inParallel } from '../../core/support/parallel';
import { requireReply, type Proposer } from '../curriculum/model-source';
import type { SetTask, TaskSet } from '../curriculum/task-set';
import { chatMessageOf, chatToolOf, upToLastReply, type ChatMessage, type ChatTool } from '../episodes/chat-form';
import { unscored, type SolverOutcome } from '../rewards/solver';
import { rankedGroup } from '../rewards/verdicts';
import { TaskPlaces } from '../tasks/task';
import { TaskTests } from '../tasks/task-tests';

/** What the policy said in one episode, in the form that the trainer reads. */
export interface Said {
  messages: ChatMessage[];
  tools: ChatTool[];
}

export interface Attempts {
  task: SetTask;
  rollouts: (Said & Pick<SolverOutcome, 'parts' | 'resolved'> & { experience: Experience })[];
  usage: Usage;
}

export interface SolverKit {
  set: TaskSet;
  locator: Locator;
  tools: RankTools;
  attempts: number;
  jobs: number;
}

export function saidIn({ messages, tools }: Trace): Said {
  return { messages: upToLastReply(messages).map(chatMessageOf), tools: tools.map(chatToolOf) };
}

export function passRateOf({ rollouts }: Attempts): number {
  return rollouts.filter(({ resolved }) => resolved).length / rollouts.length;
}

/** The editor's own generator tries a task several times, seeing only the task's view, and the hidden tests score it. */
export async function attempt(
  given: SetTask,
  { set, locator, tools, attempts, jobs }: SolverKit,
  { model, mode, skills, seed = 0, keepTrace, ...options }: Omit<Proposer, 'results'>,
): Promise<Attempts> {
  const { task } = given;
  const { issue } = task;
  const control = { signal: options.signal };
  const place = await (await TaskPlaces.open({ repos: set.repos })).require(task);
  const localization = await locator.locate(place.repository.root, { issue, base: place.commit }, control);
  const project = new Project(place.repository, place.commit, tools.syntax);
  const assignment = { issue, project, localization, focus: NO_FOCUS, mode, wantsTest: false };
  const briefed = { ...assignment, skills: skillsFor(skills, issue, localization) };
  const traces = new Map<string, Trace>();
  const keeping = async (trace: Trace): Promise<void> => {
    traces.set(trace.id, trace);
    if (trace.ending !== 'cancelled') await keepTrace?.(trace);
  };
  // One prompt at temperature 1: the rollouts of a group must be draws from the same distribution.
  const played = await inParallel([...Array(attempts).keys()], model.concurrency ?? attempts, (index) =>
    runAttempt(
      model,
      briefed,
      { attempt: index + 1, round: 0, seed: seed + index },
      { ...options, temperature: 1, onProgress: undefined, keepTrace: keeping },
    ),
  );
  control.signal?.throwIfAborted();
  requireReply([...traces.values()]);

  const patches = played.map(({ fix }) => fix?.diff ?? null);
  const outcomes = await new TaskTests(set.commandsOf([given]), jobs).score(task, place, patches, control);
  const { entries } = await rankedGroup({ issue, patches, base: place.base }, tools, undefined, control);
  const faulty = new Set(readPatch(task.gold_patch).files.map(({ path }) => path));
  const rollouts = played.flatMap(({ facts, fix }, index) => {
    const [trace, { resolved, parts, summary } = unscored('')] = [traces.get(facts.traceId), outcomes[index]];
    if (!trace) return [];
    const plain = experienceOf(trace);
    const isAstray = fix && !resolved && !fix.files.some((path) => faulty.has(path));
    const failures = fix ? testFailuresOf({ stillFailing: parts[1] < 1, broken: parts[2] < 1 }) : [];
    const experience: Experience = {
      ...plain,
      issue,
      outcome: resolved ? 'passed' : 'failed',
      verdict: fix ? summary : plain.verdict,
      patch: fix?.diff,
      findings: entries[index]?.findings.filter(({ severity }) => severity !== 'info') ?? [],
      failures: [...plain.failures, ...failures, ...(isAstray ? ['wrong-file' as const] : [])],
    };
    return { ...saidIn(trace), parts, resolved, experience };
  });
  return { task: given, rollouts, usage: totalUsage(played.map(({ facts }) => facts.usage)) };
}
