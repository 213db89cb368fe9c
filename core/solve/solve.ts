import { realpath } from 'node:fs/promises';
import type { Assignment, GenerationMode } from '../authors/built-in/attempts';
import { Draft } from '../authors/built-in/draft';
import { freezeWorkingTree } from '../authors/built-in/freeze';
import { generateCandidates, type Generation, type GenerationOptions } from '../authors/built-in/generate';
import { withMarks } from '../authors/built-in/places';
import { Project } from '../authors/built-in/project';
import { tracesIn } from '../llm/trace';
import { NO_FOCUS, type Focus } from '../locate/focus';
import type { Localization, LocateRequest } from '../locate/localization';
import type { Locator } from '../locate/locator';
import type { Ranking } from '../verdict/ranking';
import type { Repository } from '../repo/repository';
import type { SyntaxReader } from '../repo/syntax';
import { skillsFor } from '../authors/skills/fit';
import { problemNotes, SkillRegistry, skillsFolderOf } from '../authors/skills/registry';
import { InputError } from '../support/errors';
import { checkCandidateCount, checkIssueSize } from '../support/limits';
import type { Control } from '../support/progress';
import { sandboxFor } from '../checkout/sandbox/find-sandbox';
import { Baseline } from '../sources/baseline';
import { earlierAttempt, reviewedCandidate, type CandidateToRefine } from './refine';
import type { RankRequest, Workspace } from '../workspace/workspace';

export interface GenerateRequest extends Pick<LocateRequest, 'issue' | 'issueFile' | 'base' | 'unsaved'> {
  /** Without it, the embedded localizer is asked. */
  localization?: Localization;
  /** In place of the embedded localizer, as the locator agent is. It is not asked if the request is refused. */
  locate?: (folder: string, request: LocateRequest, control: Control) => Promise<Localization>;
  locator?: Pick<LocateRequest, 'model' | 'encoder'>;
  focus?: Focus;
  /** Further marks as a user types them: a folder, a file, or `file:Class.method`. */
  pin?: readonly string[];
  exclude?: readonly string[];
  /** `tools` by default. */
  mode?: GenerationMode;
  /** Whether each attempt is asked for a test as well. With tools it is, by default. */
  wantsTest?: boolean;
  /** Whether the skills that fit the issue are given. They are by default. */
  useSkills?: boolean;
}

export interface RefineRequest extends Omit<GenerateRequest, 'issue'>, CandidateToRefine {
  /** What the user wants changed. */
  instruction?: string;
}

export interface Solution {
  generation: Generation;
  /** Absent if no candidate was finished, or the work was cancelled. */
  ranking?: Ranking;
}

/** A candidate can be refined from its findings alone, with no issue to locate. */
const NOWHERE: Localization = { files: [], classes: [], locations: [], confident: [], notes: [] };

/** Writes candidates for an issue in one workspace. No file of the user's is changed. */
export class Solver {
  private readonly repository: Repository;

  constructor(
    private readonly workspace: Workspace,
    private readonly locator: Locator,
    private readonly syntax: SyntaxReader,
  ) {
    this.repository = workspace.repositoryFor('generating');
  }

  async generate(request: GenerateRequest, options: GenerationOptions): Promise<Generation> {
    checkRequest(request.issue, options);
    if (request.issue.trim() === '')
      throw new InputError('The issue is empty, so there is nothing to write a fix for.');
    const { commit, notes } = await this.startingPoint(request, options.signal);
    const generation = await this.run(request, new Project(this.repository, commit, this.syntax), options);
    return { ...generation, notes: [...notes, ...generation.notes] };
  }

  /** Each new candidate holds the edits of the old one, improved, and starts from the same files as it did. */
  async refine(request: RefineRequest, options: GenerationOptions): Promise<Generation> {
    const reviewed = await reviewedCandidate(this.workspace, request, options);
    const { issue, base } = reviewed;
    checkRequest(issue, options);
    const commit = reviewed.commit ?? (await this.startingPoint({ ...request, base }, options.signal)).commit;
    const project = new Project(this.repository, commit, this.syntax);
    const earlier = { ...(await earlierAttempt(project, reviewed)), instruction: request.instruction };
    return this.run({ ...request, issue, base }, project, options, earlier);
  }

  /** Generates, then ranks and reviews. The ranking is kept as the last one. */
  async solve(
    request: GenerateRequest & Omit<RankRequest, 'issue' | 'sources' | 'amend'>,
    options: GenerationOptions,
  ): Promise<Solution> {
    // Before any tokens are spent.
    if (request.trial) await sandboxFor(request.trial);
    const generation = await this.generate(request, options);
    if (generation.candidates.length === 0 || generation.isCancelled) return { generation };
    const sources = generation.candidates.map(({ id, patch, traceId }) => ({ id, text: patch, traceId }));
    const { signal, onProgress } = options;
    return { generation, ranking: await this.workspace.rank({ ...request, sources }, { signal, onProgress }) };
  }

  private async startingPoint(
    { base, unsaved, issueFile }: Omit<GenerateRequest, 'issue'>,
    signal: AbortSignal | undefined,
  ): Promise<{ commit: string; notes: string[] }> {
    const { repository } = this;
    if (base === undefined && !repository.isBare) {
      const leaveOut = issueFile === undefined ? [] : [await realpath(issueFile).catch(() => issueFile)];
      return freezeWorkingTree(repository, { unsaved, leaveOut, signal });
    }
    const commit = (await Baseline.resolve(repository, base)).git?.target;
    if (!commit) throw new InputError(`${repository.root} has no commit to start from.`);
    return { commit, notes: [] };
  }

  private async run(
    request: GenerateRequest,
    project: Project,
    options: GenerationOptions,
    earlier?: Assignment['earlier'],
  ): Promise<Generation> {
    const { issue, issueFile, base, unsaved, mode = 'tools', wantsTest = mode === 'tools' } = request;
    const untouched = new Draft(project, NO_FOCUS, earlier?.changes);
    const pinned = await withMarks(untouched, request.focus ?? NO_FOCUS, 'pinned', request.pin ?? []);
    const focus = await withMarks(untouched, pinned, 'excluded', request.exclude ?? []);
    const locate = request.locate ?? this.locator.locate.bind(this.locator);
    const question = { issue, issueFile, base, unsaved, ...request.locator };
    const control = { signal: options.signal, onProgress: options.onProgress };
    const localization =
      request.localization ?? (issue.trim() === '' ? NOWHERE : await locate(this.workspace.folder, question, control));
    if (mode === 'one-shot' && !earlier && localization.files.length + focus.pinned.length === 0)
      throw new InputError('No code matches the issue, and the one-shot mode cannot search. Pin the place to change.');
    const listing =
      request.useSkills === false ? undefined : await new SkillRegistry(skillsFolderOf(this.workspace.folder)).list();
    const skills = skillsFor(listing?.skills ?? [], issue, localization);
    const assignment = { issue, project, localization, focus, mode, wantsTest, earlier, skills };
    const keepTrace = this.repository.isBare ? undefined : tracesIn(this.workspace.store);
    const generation = await generateCandidates(assignment, { ...options, keepTrace });
    return { ...generation, notes: [...(listing ? problemNotes(listing) : []), ...generation.notes] };
  }
}

function checkRequest(issue: string, { models, count }: GenerationOptions): void {
  checkIssueSize(issue);
  if (models.length === 0) throw new InputError('Choose a language model to generate with.');
  if (!Number.isInteger(count) || count < 1) throw new InputError('The number of candidates must be 1 or more.');
  checkCandidateCount(count);
}
