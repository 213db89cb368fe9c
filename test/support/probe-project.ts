import type { Language, Scene, Seed } from '../../core/evidence/probes/language';
import { textOf, type Run, type Script } from '../../core/evidence/probes/script';
import { Actor, withStage } from '../../core/evidence/probes/stage';
import type { SymbolImpact } from '../../core/evidence/review/assessment';
import { Codebase } from '../../core/repo/codebase';
import { CommitTree } from '../../core/repo/commit-tree';
import { SourceCache } from '../../core/repo/source-files';
import { SyntaxReader } from '../../core/repo/syntax';
import { CONFINEMENT } from './confinement';
import type { Files, Folder } from './folder';
import { candidatesOf } from './trial-project';

export interface Probed {
  run: (scripts: readonly Script[], statementMs?: number) => Promise<Run[]>;
  /** The text of each statement's outcome, for a whole probe file. */
  file: (text: string, statementMs?: number) => Promise<string[]>;
  scene: (issue: string, changed: Pick<SymbolImpact, 'symbol' | 'file'>[], edits?: Files) => Promise<Scene>;
  base: Actor;
}

/** One language on the head of a repository. */
export async function probing(
  language: Language,
  repo: Folder,
  work: (probed: Probed) => Promise<void>,
  watched: Record<string, number[]> = {},
): Promise<void> {
  const commit = repo.git('rev-parse', 'HEAD').trim();
  const syntax = new SyntaxReader();
  await withStage({ root: repo.root, commit }, [], CONFINEMENT, {}, async (stage) => {
    const base = new Actor(stage.base.checkout, new Map(Object.entries(watched)));
    const run: Probed['run'] = (scripts, statementMs = 20_000) => base.run(language, scripts, { statementMs });
    const file: Probed['file'] = async (text, statementMs) => {
      const statements = await language.split(text, 'probe', syntax);
      return (await run([{ setup: [], statements }], statementMs)).flatMap(({ outcomes }) => outcomes.map(textOf));
    };
    const scene: Probed['scene'] = async (issue, changed, edits) => {
      const files = await new SourceCache().read(repo.root, commit);
      const [candidate] = edits ? await candidatesOf(repo, { a: edits }) : [];
      const impact = changed.map((one): SymbolImpact => ({ ...one, line: 1, change: 'modified' }));
      return {
        ...{ issue, syntax, base, deadline: Infinity },
        tree: new CommitTree(repo.root, commit),
        paths: repo.git('ls-files').trim().split('\n'),
        codebase: typeof files === 'string' ? undefined : new Codebase(files, []),
        candidates: [{ id: 'a', changes: candidate?.changes ?? [], files: [], impact }],
        runOnBase: (scripts, limits) => base.run(language, scripts, limits),
      };
    };
    await work({ run, file, scene, base }).finally(() => Promise.all([base.close(), syntax.close()]));
  });
}

export async function seedsOf(language: Language, scene: Scene): Promise<Seed[]> {
  const seeds: Seed[] = [];
  for await (const batch of language.seeds?.(scene) ?? []) seeds.push(...batch);
  return seeds;
}
