import { onTestFinished } from 'vitest';
import { Jury, type Localization, type SolveOptions, type SolveQuestion } from '../../core';
import { Engine } from '../../core/engine';
import type { Folder } from './folder';
import { withScriptedServer, type Answer, type Script } from './scripted-server';

export type Call = [name: string, input: unknown];

export const NOWHERE: Localization = { files: [], classes: [], locations: [], confident: [], notes: [] };

export const edit = (path: string, old_str: string, new_str: string): Call => ['edit', { path, old_str, new_str }];
export const submit = (diagnosis = 'The total was not clamped.'): Call => ['submit', { diagnosis }];
export const fixWith = (...edits: Call[]): Answer => ({ calls: [...edits, submit()] });

export async function solverIn(repo: Folder) {
  const [jury, engine] = [Jury.open(repo.root, { device: 'cpu' }), new Engine({ device: 'cpu' })];
  onTestFinished(async () => void (await Promise.all([jury.close(), engine.close()])));
  return { jury, workspace: await engine.openWorkspace(repo.root) };
}

/** Generates through the facade, over HTTP, with no localizer unless the request brings a result of it. */
export async function generateIn(
  repo: Folder,
  script: Script,
  request: Partial<SolveQuestion> = {},
  options: Partial<SolveOptions> = {},
) {
  const { jury, workspace } = await solverIn(repo);
  return withScriptedServer(script, async ({ spec, requests }) => {
    const full = { issue: 'The total is negative.', localization: NOWHERE, models: [spec], ...request };
    return { ...(await jury.solve(full, { count: 1, ...options })).generation, requests, workspace };
  });
}

/** What the tools answer to these calls, made one after another in one attempt. */
export async function answersTo(repo: Folder, calls: Call[], request: Partial<SolveQuestion> = {}) {
  const limits = { turns: 2, callsPerTurn: calls.length };
  const result = await generateIn(repo, [{ calls }, { calls: [submit()] }], request, { limits });
  const answers = result.requests[1]!.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  return { ...result, answers };
}
