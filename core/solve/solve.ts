import { realpath } from 'node:fs/promises';
import type { Assignment, Author } from '../authors/author';
import { Draft } from '../authors/built-in/draft';
import { withMarks } from '../authors/built-in/places';
import { Project } from '../authors/built-in/project';
import { freezeWorkingTree } from '../authors/freeze';
import { generateCandidates, openAuthor, runsOf, type Generation, type GenerationOptions } from '../authors/generate';
import { makePatchFolder } from '../authors/patch-folder';
import { skillsFor } from '../authors/skills/fit';
import { problemNotes, SkillRegistry, skillsFolderOf } from '../authors/skills/registry';
import { sandboxFor } from '../checkout/sandbox/find-sandbox';
import { searchSeconds, splitProbe, type ProbeOptions } from '../evidence/probes/request';
import type { AgentChoice, Engine, JudgeChoice } from '../engine';
import { totalUsage, type ChatModel, type Usage } from '../llm/chat';
import type { ModelSpec } from '../llm/model-spec';
import { tracesIn } from '../llm/trace';
import { NO_FOCUS } from '../locate/focus';
import { NOWHERE, type LocateRequest } from '../locate/localization';
import type { Repository } from '../repo/repository';
import { Baseline } from '../sources/baseline';
import { InputError } from '../support/errors';
import { checkCandidateCount, checkIssueSize } from '../support/limits';
import type { Control } from '../support/progress';
import { plural } from '../support/text';
import type { Ranking } from '../verdict/ranking';
import type { Workspace } from '../workspace/workspace';
import { CaseDocket, type CaseListener } from './case-docket';
import { earlierAttempt, idOf, reviewedCandidate, type CandidateToRefine } from './refine';
import { wishesFor } from './wishes';

export interface SolveQuestion
  extends
    Omit<CandidateToRefine, 'candidate'>,
    Partial<Pick<Assignment, 'focus' | 'localization' | 'mode' | 'wantsTest'>>,
    Pick<LocateRequest, 'unsaved'> {
  /** The authors, who take turns. */
  models: readonly ModelSpec[];
  /** Where the candidates are ranked. `case` also takes the issue, base and focus from it. Without it they are not. */
  into?: 'last-ranking' | 'case';
  /** Each new candidate holds the edits of this one, improved, and starts from the same files as it did. */
  refine?: Pick<CandidateToRefine, 'candidate'> & { instruction?: string };
  agent?: AgentChoice;
  locator?: Pick<LocateRequest, 'model' | 'encoder'>;
  judge?: JudgeChoice;
  /** For locating, and for the last ranking. */
  probe?: ProbeOptions;
  /** Further marks as a user types them: a folder, a file, or `file:Class.method`. */
  pin?: readonly string[];
  exclude?: readonly string[];
  /** Whether the skills that fit the issue are given. They are by default. */
  useSkills?: boolean;
}

export type SolveOptions = GenerationOptions & CaseListener;

export interface Solution {
  generation: Generation;
  /** With the tests and the judge that were asked for. Absent if it did not come to that. */
  ranking?: Ranking;
  /** The ids of the candidates that joined the case. */
  added: string[];
  /** Of the locator, the authors and the judge. */
  usage: Usage;
}

/** Locates, generates and ranks. No file of the user's is changed. */
export async function solve(
  engine: Engine,
  workspace: Workspace,
  given: SolveQuestion,
  options: SolveOptions,
): Promise<Solution> {
  const repository = workspace.repositoryFor('generating');
  const control = { signal: options.signal, onProgress: options.onProgress };
  checkRequest(given, options);
  // All is opened first, so that a fault in the judge's settings or the sandbox costs no tokens.
  const authors: Author[] = [];
  for (const spec of given.models) authors.push(await openAuthor(spec, engine.models, control));
  const locate = await engine.locating(given.agent, control, given.probe);
  const judge = await engine.withModel(given.judge, control);
  if (given.trial) await sandboxFor(given.trial);
  const prober = given.probe && (await checkProbes(given.probe, engine, control));
  if (options.out !== undefined) await makePatchFolder(options.out);

  const refines = given.refine && idOf(given.refine.candidate);
  const docket = given.into === 'case' ? await CaseDocket.open(workspace, options, refines) : undefined;
  const request = { ...given, ...docket?.question };
  const { refine, issueFile, unsaved, trial, mode = 'tools', wantsTest = mode === 'tools' } = request;
  const reviewed = refine && (await reviewedCandidate(workspace, { ...request, ...refine }, control));
  const { issue = '', base } = reviewed ?? request;
  checkIssueSize(issue);
  const hasIssue = issue.trim() !== '';
  if (!hasIssue && !refine) throw new InputError('The issue is empty, so there is nothing to write a fix for.');
  const plan = planOf(authors, options.count, { prober, judge: judge?.model });
  if (plan !== '') options.onProgress?.(plan, true);
  const question = { issue, issueFile, base, unsaved, ...given.locator };
  const start = reviewed?.commit
    ? { commit: reviewed.commit, notes: [] }
    : await startOf(repository, question, control);
  const project = new Project(repository, start.commit, engine.syntax);
  const earlier = reviewed && { ...(await earlierAttempt(project, reviewed)), instruction: refine.instruction };

  const untouched = new Draft(project, NO_FOCUS, earlier?.changes);
  const pinned = await withMarks(untouched, request.focus ?? NO_FOCUS, 'pinned', given.pin ?? []);
  const focus = await withMarks(untouched, pinned, 'excluded', given.exclude ?? []);
  // A candidate can be refined from its findings alone, with no issue to locate.
  const localization = given.localization ?? (hasIssue ? await locate(workspace.folder, question, control) : NOWHERE);
  await docket?.located(localization);
  if (
    mode === 'one-shot' &&
    !earlier &&
    authors.some(({ agent }) => !agent) &&
    localization.files.length + focus.pinned.length === 0
  )
    throw new InputError('No code matches the issue, and the one-shot mode cannot search. Pin the place to change.');
  const listing =
    given.useSkills === false ? undefined : await new SkillRegistry(skillsFolderOf(workspace.folder)).list();
  const skills = skillsFor(listing?.skills ?? [], issue, localization);

  const wishes = workspace.store && (await wishesFor(workspace.store, issue, reviewed));
  const assignment = { issue, project, localization, focus, mode, wantsTest, earlier, skills, wishes };
  const keepTrace = repository.isBare ? undefined : tracesIn(workspace.store);
  const writing = generateCandidates(authors, assignment, { ...options, ...docket?.listeners, keepTrace });
  const generation = await writing.finally(() => docket?.settled());
  generation.notes.unshift(...(refine ? [] : start.notes), ...(listing ? problemNotes(listing) : []));

  const sources = generation.candidates.map(({ id, patch, traceId }) => ({ id, text: patch, traceId }));
  const isDue = given.into === 'last-ranking' && sources.length > 0 && !generation.isCancelled;
  const ranking = isDue
    ? await workspace.rank({ issue, issueFile, base, sources, trial, judge, probe: given.probe }, control)
    : await docket?.conclude(generation.notes, control, trial, judge);
  const usages = [generation, generation.locator, judge && ranking?.judge, ranking?.behaviour?.prober].flatMap(
    (part) => part?.usage ?? [],
  );
  return { generation, ranking, added: docket?.added ?? [], usage: totalUsage(usages) };
}

function checkRequest({ models, mode = 'tools' }: SolveQuestion, { count }: GenerationOptions): void {
  if (!['tools', 'one-shot'].includes(mode)) throw new InputError('The mode must be tools or one-shot.');
  if (models.length === 0) throw new InputError('Choose a language model to generate with.');
  if (!Number.isInteger(count) || count < 1) throw new InputError('The number of candidates must be 1 or more.');
  checkCandidateCount(count);
}

/** Resolves to the prober's model, if there is one. */
async function checkProbes(
  probe: ProbeOptions,
  { syntax, models }: Engine,
  control: Control,
): Promise<ChatModel | undefined> {
  searchSeconds(probe);
  for (const file of probe.files ?? []) await splitProbe(file, syntax);
  await sandboxFor(probe);
  return probe.prober && models.open(probe.prober.model, control);
}

/** What the user's agents will be asked to do, said before any of them starts. */
function planOf(authors: readonly Author[], count: number, later: Record<string, ChatModel | undefined>): string {
  const runs = [...runsOf(authors, count)].map(([agent, own]) => `${plural(own, 'run')} of ${agent}`);
  const others = Object.entries(later).flatMap(([role, model]) => (model?.isAgent ? `${model.id} is the ${role}` : []));
  return [
    ...(runs.length > 0 ? [`Writing candidates takes ${runs.join(' and ')}.`] : []),
    ...(others.length > 0 ? [`After that ${others.join(' and ')}, in a few more runs.`] : []),
  ].join(' ');
}

async function startOf(
  repository: Repository,
  { base, unsaved, issueFile }: LocateRequest,
  { signal }: { signal?: AbortSignal },
): Promise<{ commit: string; notes: string[] }> {
  if (base === undefined && !repository.isBare) {
    const leaveOut = issueFile === undefined ? [] : [await realpath(issueFile).catch(() => issueFile)];
    return freezeWorkingTree(repository, { unsaved, leaveOut, signal });
  }
  const commit = (await Baseline.resolve(repository, base)).git?.target;
  if (!commit) throw new InputError(`${repository.root} has no commit to start from.`);
  return { commit, notes: [] };
}
