import { onTestFinished } from 'vitest';
import { Patchjury, type GenerateRequest, type GenerationOptions, type Localization } from '../../core';
import type { Folder } from './folder';
import { withScriptedServer, type Answer, type Script } from './scripted-server';

export type Call = [name: string, input: unknown];

export const NOWHERE: Localization = { files: [], classes: [], locations: [], confident: [], notes: [] };

export const edit = (path: string, old_str: string, new_str: string): Call => ['edit', { path, old_str, new_str }];
export const submit = (diagnosis = 'The total was not clamped.'): Call => ['submit', { diagnosis }];
export const fixWith = (...edits: Call[]): Answer => ({ calls: [...edits, submit()] });

export async function solverIn(repo: Folder, patchjury = new Patchjury({ device: 'cpu' })) {
  onTestFinished(() => patchjury.close());
  const workspace = await patchjury.openWorkspace(repo.root);
  return { patchjury, workspace, solver: patchjury.solver(workspace) };
}

/** Generates through the facade, over HTTP, with no localizer unless the request brings a result of it. */
export async function generateIn(
  repo: Folder,
  script: Script,
  request: Partial<GenerateRequest> = {},
  options: Partial<GenerationOptions> = {},
) {
  const { patchjury, workspace, solver } = await solverIn(repo);
  return withScriptedServer(script, async ({ spec, requests }) => {
    const models = [await patchjury.models.open(spec, {})];
    const full = { issue: 'The total is negative.', localization: NOWHERE, ...request };
    return { ...(await solver.generate(full, { models, count: 1, ...options })), requests, workspace };
  });
}

/** What the tools answer to these calls, made one after another in one attempt. */
export async function answersTo(repo: Folder, calls: Call[], request: Partial<GenerateRequest> = {}) {
  const limits = { turns: 2, callsPerTurn: calls.length };
  const result = await generateIn(repo, [{ calls }, { calls: [submit()] }], request, { limits });
  const answers = result.requests[1]!.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  return { ...result, answers };
}
