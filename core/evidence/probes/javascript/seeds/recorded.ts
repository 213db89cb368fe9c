import * as z from 'zod/mini';
import type { Script } from '../../script';
import { interleaved } from '../../seed-tools';
import { PROBE, type RecordedCall } from '../runner/protocol';
import { namesUsed, tryParse } from '../syntax';
import type { Example } from './examples';
import { importLine } from './exported';
import type { Project } from './project';

const RECORDING_MS = 6000;
const MOST_KEPT = 200;
const UNRELATED = 1000;

const recordedCall = z.object({
  code: z.string(),
  imports: z.array(z.object({ file: z.string(), imported: z.string(), local: z.string(), isCommonJs: z.boolean() })),
  reached: z.array(z.string()),
  result: z.string(),
  stated: z.optional(z.string()),
});

export interface TestRun {
  paths: string[];
  /** A candidate's own tests and fixtures. */
  overlay: Record<string, string>;
}

/** For each run of tests on the base, the calls that concern the changes. Later runs leave out those of the first. */
export async function recordedCalls(project: Project, runs: readonly TestRun[]): Promise<Example[][]> {
  const { runOnBase, deadline } = project.scene;
  const scripts = runs.map(({ paths, overlay }): Script => {
    const statement = `${PROBE}.recordTests(${JSON.stringify(paths)}, JSON.parse(${JSON.stringify(JSON.stringify(overlay))}))`;
    return { setup: [], statements: [statement] };
  });
  const seen = new Set<string>();
  return (await runOnBase(scripts, { statementMs: RECORDING_MS, deadline })).map(({ outcomes }, index) => {
    const calls = (outcomes[0]?.value ?? '')
      .split('\n')
      .flatMap(callIn)
      .filter(({ code }) => !seen.has(code));
    if (index === 0) for (const { code } of calls) seen.add(code);
    const ranks = new Map(calls.map((call) => [call, Math.min(project.rankOf(call.code), UNRELATED)]));
    const rankOf = (call: RecordedCall): number => ranks.get(call) ?? UNRELATED;
    const relevant = calls
      .filter((call) => call.reached.length > 0 || rankOf(call) < UNRELATED)
      .sort(
        (a, b) =>
          Math.sign(b.reached.length) - Math.sign(a.reached.length) ||
          rankOf(a) - rankOf(b) ||
          a.code.length - b.code.length,
      );
    const byResult = interleaved(relevant, ({ result }) => result);
    return interleaved(byResult, ({ code, reached }) => `${/^[\w$. ]*/.exec(code)?.[0] ?? ''} ${reached.join()}`)
      .slice(0, MOST_KEPT)
      .flatMap(exampleOf);
  });
}

function callIn(line: string): RecordedCall[] {
  try {
    return [recordedCall.parse(JSON.parse(line))];
  } catch {
    return []; // The tests can write anything here.
  }
}

function exampleOf({ code, imports, stated }: RecordedCall): Example[] {
  const [node] = /\[(function|promise|raises \w+|cycle \d+ up)\]/.test(code)
    ? []
    : (tryParse(code)?.program.body ?? []);
  const lines = new Map(imports.map((one) => [one.local, importLine(one)]));
  if (!node || namesUsed(node).some((name) => !lines.has(name) && !(name in globalThis))) return [];
  const script = { setup: [...lines.values()], statements: [`${code};`] };
  return [{ script, ...(stated !== undefined && { stated: [stated] }) }];
}
