import { spawnSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import type { Language } from '../../core/evidence/probes/language';
import { textOf, type Run } from '../../core/evidence/probes/script';
import { Actor, withStage } from '../../core/evidence/probes/stage';
import { SyntaxReader } from '../../core/repo/syntax';
import { CONFINEMENT } from './confinement';
import type { Folder } from './folder';

export const HAS_GO = spawnSync('go', ['version']).status === 0;
export const HAS_PYTHON = process.platform !== 'win32' && spawnSync('python3', ['--version']).status === 0;

export function syntaxReader() {
  const syntax = new SyntaxReader();
  onTestFinished(() => syntax.close());
  return syntax;
}

export type Runner = (statements: string[], setup?: string[], statementMs?: number) => Promise<Run>;

/** Runs scripts on a repository's HEAD, all in one session. */
export function probing<T>(
  language: Language,
  repo: Folder,
  work: (run: Runner) => Promise<T>,
  watched: Record<string, number[]> = {},
) {
  const start = { root: repo.root, commit: repo.git('rev-parse', 'HEAD').trim() };
  return withStage(start, [], CONFINEMENT, {}, async ({ base }) => {
    const actor = new Actor(base.checkout, new Map(Object.entries(watched)));
    const run: Runner = async (statements, setup = [], statementMs = 30_000) =>
      (await actor.run(language, [{ setup, statements }], { statementMs }))[0] as Run;
    return work(run).finally(() => actor.close());
  });
}

/** Statements, each with the text of its outcome. */
export type Table = [code: string, text: string][];

export async function tableOf(run: Runner, table: Table, setup: string[] = [], statementMs?: number) {
  const statements = table.map(([code]) => code);
  const { outcomes } = await run(statements, setup, statementMs);
  return outcomes.map((outcome, index) => [statements[index], textOf(outcome)]);
}
