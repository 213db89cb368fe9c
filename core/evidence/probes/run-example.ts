import { isFile } from '../../patch/tree';
import type { Execution } from '../../locate/execution';
import { Codebase } from '../../repo/codebase';
import { pathsOf } from '../../repo/listing';
import type { Control } from '../../support/progress';
import type { Base } from '../examine';
import type { RankTools } from '../kind';
import { javascript } from './javascript/language';
import type { Scene } from './language';
import { python } from './python/language';
import { languageOfFile, searchSeconds, type ProbeOptions } from './request';
import { PROBE_LIMITS, type Run } from './script';
import { withStage } from './stage';

/** Following calls slows code down. */
const STATEMENT_MS = 2 * PROBE_LIMITS.statementMs;

interface Question {
  issue: string;
  base: Base;
  /** The files that the issue's words point at, best first. */
  suspects: readonly string[];
}

/** Runs the issue's examples on the base, and tells which code they execute. Resolves to the reason if none does. */
export async function runExample(
  { syntax, sources }: Pick<RankTools, 'syntax' | 'sources'>,
  { issue, base: { origin, tree }, suspects }: Question,
  options: ProbeOptions,
  control: Control,
): Promise<Execution | string> {
  const ms = 1000 * searchSeconds(options);
  const language = suspects.map(languageOfFile).find((one) => one === python || one === javascript);
  if (!language) return 'only Python, JavaScript and TypeScript can be followed as they run';
  const own = suspects.filter((path) => languageOfFile(path) === language);
  const watched = new Map<string, number[]>();
  for (const [path, entry] of await tree.read(own))
    if (isFile(entry))
      watched.set(
        path,
        entry.content
          .toString()
          .split('\n')
          .map((_, at) => at + 1),
      );

  return withStage(origin, [], options, control, async ({ base }) => {
    if (base.problem !== undefined) return base.problem;
    const code = await sources.read(origin.root, origin.commit ?? 'HEAD').catch(() => undefined);
    const scene: Scene = {
      ...{ issue, syntax, tree, base, candidates: [], suspects: own, signal: control.signal },
      paths: await pathsOf(origin.root, origin.commit),
      codebase: typeof code === 'object' ? new Codebase(code, []) : undefined,
      deadline: Date.now() + ms,
      runOnBase: (scripts, limits) => base.run(language, scripts, limits),
    };
    // The issue's own examples come in the first batch.
    for await (const seeds of language.seeds?.(scene) ?? []) {
      const scripts = seeds.filter(({ source }) => source === 'issue').map(({ script }) => script);
      if (scripts.length === 0) break;
      control.onProgress?.("Running the issue's example");
      const limits = { statementMs: STATEMENT_MS, deadline: scene.deadline };
      return executionOf(await base.witness(watched).run(language, scripts, limits));
    }
    return 'the issue has no example to run';
  });
}

function executionOf(runs: readonly Run[]): Execution | string {
  const ran = [...new Set(runs.flatMap(({ reached = [] }) => reached))];
  if (ran.length > 0) return { ran, failures: runs.flatMap(({ failedAt = [] }) => failedAt) };
  const [cause] = runs
    .flatMap(({ outcomes }) => outcomes)
    .flatMap(({ raises, notRun, ends }) => (raises ? `${raises.type}: ${raises.message}` : (notRun ?? ends ?? [])));
  return `the issue's example executed none of the project's code${cause === undefined ? '' : ` (${cause})`}`;
}
