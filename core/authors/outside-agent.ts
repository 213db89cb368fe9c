import { appendFile, mkdir, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { CodingAgent } from '../agents/agent';
import { openAgent } from '../agents/open-agent';
import { isAgentSetting } from '../agents/presets';
import { runJob, type Outcome } from '../agents/run-job';
import { watchUsersTree } from '../agents/users-tree';
import type { Checkout } from '../checkout/checkout';
import { withCheckouts } from '../checkout/checkouts';
import type { AgentOptions } from '../llm/agent';
import { totalUsage } from '../llm/chat';
import { isAgent, parseModelName } from '../llm/model-spec';
import { shortened } from '../llm/template';
import { newTraceId, type Trace } from '../llm/trace';
import { applyPatch } from '../patch/apply';
import { readPatch } from '../patch/read';
import { sameState } from '../patch/tree';
import { diffWorktree, type Diff } from '../repo/diffs';
import { askGit, splitOnNul } from '../repo/git';
import { Repository } from '../repo/repository';
import { InputError, messageOf } from '../support/errors';
import { excerpt, readable } from '../support/text';
import type { Assignment, Attempt, AuthorKind, Fix, Turn } from './author';
import { Draft } from './built-in/draft';
import { textOf } from './built-in/file-text';
import { keyOf, placesFor } from './built-in/places';
import { outsideAgentPrompt } from './built-in/prompts';

export const OUTSIDE_AGENT = 'coding-agent';
const CACHES = ['__pycache__/', '.pytest_cache/', '.mypy_cache/', '.ruff_cache/'];
const STARTS = 4;
const LONGEST_DIAGNOSIS = 4000;

type Work = Outcome & { fix?: Fix; notes: string[] };

/** The user's own coding agent, in a throwaway checkout for each attempt. All that it changes there is the candidate. */
export const outsideAuthor: AuthorKind = (spec) => {
  if (!isAgent(parseModelName(spec.model).provider)) return Promise.resolve(undefined);
  const agent = openAgent(spec);
  return Promise.resolve({
    agent: agent.id,
    concurrency: agent.concurrency,
    write: (...given) => attempt(agent, ...given),
  });
};

async function attempt(
  agent: CodingAgent,
  assignment: Assignment,
  turn: Turn,
  options: AgentOptions,
): Promise<Attempt> {
  const { project, localization, focus, earlier } = assignment;
  const setting = earlier?.changes.find(({ path }) => isAgentSetting(path));
  if (setting) {
    const why = `it changes ${readable(setting.path)}, by which it could make an agent run its code`;
    throw new InputError(`A coding agent cannot refine this candidate: ${why}. Use a language model.`);
  }
  const places = [...(earlier?.places ?? []), ...placesFor(localization, focus, turn.round % STARTS)];
  const [pinned, excluded, guesses] = [focus.pinned, focus.excluded, places].map((some) => some.map(keyOf));
  const prompt = outsideAgentPrompt({ ...assignment, code: [], pinned, excluded, guesses });
  const [started, { root }] = [new Date(), project.repository];
  const changes = await watchUsersTree(root, agent.id);
  const work = await withCheckouts(
    { root, commit: project.commit },
    { sandbox: false },
    options.signal,
    async ({ open }) => workIn(await open({}), agent, assignment, prompt, options),
  ).catch((error: unknown): Work => {
    const ending = options.signal?.aborted ? 'cancelled' : 'fault';
    const problem = ending === 'fault' ? `Its checkout could not be used: ${messageOf(error)}` : 'It was cancelled.';
    return { says: '', steps: [], usage: totalUsage([]), notes: [], ending, problem };
  });
  const warning = await changes();
  if (warning) options.onProgress?.(warning, true);

  const { usage, ending, problem, fix } = work;
  const facts = { model: agent.id, usage, ending, problem, milliseconds: Date.now() - started.getTime() };
  const trace: Trace = {
    ...{ id: newTraceId(started), agent: OUTSIDE_AGENT, started: started.toISOString(), sampling: {}, tools: [] },
    ...facts,
    messages: [
      { role: 'user', text: prompt },
      { role: 'assistant', text: [...work.steps.map((step) => `- ${step}`), work.says].join('\n'), calls: [] },
    ],
    result: fix && { diagnosis: fix.diagnosis },
  };
  const notes = [...work.notes.map((note) => `Attempt ${turn.attempt}: ${note}`), ...(warning ? [warning] : [])];
  await options.keepTrace?.(trace).catch((error: unknown) => notes.push(`A trace was not stored: ${messageOf(error)}`));
  return { facts: { ...facts, attempt: turn.attempt, start: guesses?.[0], traceId: trace.id }, fix, notes };
}

async function workIn(
  checkout: Checkout,
  agent: CodingAgent,
  assignment: Assignment,
  prompt: string,
  options: AgentOptions,
): Promise<Work> {
  const { project, earlier } = assignment;
  const info = join(checkout.folder, '.git', 'info');
  await mkdir(info, { recursive: true });
  await appendFile(join(info, 'exclude'), [...CACHES, ...(agent.litter ?? []), ''].join('\n'));
  await checkout.write(new Map(earlier?.changes.map(({ path, after }) => [path, after])));
  const [before, startedAt] = [await changesIn(checkout, assignment), Date.now()];
  options.onProgress?.(`${agent.id} is at work`);
  const outcome = await runJob(agent, { prompt, access: 'edit', room: checkout }, options);
  // A limit ends an agent that may have been done. A fault or a cancel comes at any moment, so its edits may be half a fix.
  if (outcome.ending === 'fault' || outcome.ending === 'cancelled') return { ...outcome, notes: [] };

  const after = await changesIn(checkout, assignment);
  const notes = after.notes.filter((note) => !before.notes.includes(note));
  const refused = (problem: string): Work => ({ ...outcome, notes, problem });
  const submodule = await editedSubmodule(checkout.folder, project.repository.root, startedAt);
  if (submodule) return refused(`${agent.id} changed the submodule ${submodule}. Solve the issue from inside that.`);
  if (after.patch === '' || after.patch === before.patch) {
    const words = outcome.says && ` It said: ${excerpt(outcome.says.replace(/\s+/g, ' '), 300)}`;
    return refused(outcome.problem ?? `${agent.id} changed nothing.${words}`);
  }
  const patch = readPatch(after.patch);
  const trespass = await excludedEditIn(after.patch, assignment);
  if (trespass) return refused(`${agent.id} changed ${trespass}, which you excluded.`);
  const diagnosis = shortened(outcome.says.toWellFormed(), LONGEST_DIAGNOSIS);
  return { ...outcome, notes, fix: { diff: after.patch, diagnosis, files: patch.files.map(({ path }) => path) } };
}

/** Committed or not. The checkout counts as another clone, so none of the git settings that an agent wrote can run. */
async function changesIn({ folder }: Checkout, { project }: Assignment): Promise<Diff> {
  const repository = await Repository.find(folder);
  const head = repository?.root === folder ? await repository.commitOf('HEAD') : undefined;
  if (!repository || !head) throw new Error('the agent removed its git repository.');
  return diffWorktree(repository, { owner: project.repository, head, base: project.commit, leaveOut: new Set() });
}

/** A checkout has a plain copy of each submodule, whose edits git does not see. */
async function editedSubmodule(folder: string, root: string, since: number): Promise<string | undefined> {
  const rows = splitOnNul(await askGit(root, ['ls-files', '-z', '--stage']));
  for (const path of rows.flatMap((row) => /^160000 .*?\t(.*)/s.exec(row)?.[1] ?? [])) {
    const entries = await readdir(join(folder, path), { recursive: true, withFileTypes: true }).catch(() => []);
    for (const entry of entries.filter((one) => one.isFile()))
      if ((await stat(join(entry.parentPath, entry.name))).mtimeMs > since) return readable(path);
  }
  return undefined;
}

async function excludedEditIn(diff: string, { project, focus, earlier }: Assignment): Promise<string | undefined> {
  if (focus.excluded.length === 0) return undefined;
  const draft = new Draft(project, focus);
  for (const { path, before, after } of (await applyPatch(readPatch(diff), project.tree)).changes) {
    const inherited = earlier?.changes.find((one) => one.path === path);
    if (inherited && sameState(inherited.after, after)) continue;
    const start = inherited ? inherited.after : before;
    const place = await draft.exclusionHitBy(path, textOf(start?.content), textOf(after?.content));
    if (place) return place;
  }
  return undefined;
}
