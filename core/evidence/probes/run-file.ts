import type { TrialBase } from '../../checkout/options';
import type { SyntaxReader } from '../../repo/syntax';
import type { Control } from '../../support/progress';
import type { Examined } from '../examine';
import { playersOf } from './players';
import { rowOf, type BehaviourRow } from './report';
import { splitProbe, type ProbeFile, type ProbeOptions } from './request';
import { PROBE_LIMITS, type Outcome } from './script';
import { onEach, withStage } from './stage';

/** Runs one file on the base and on each candidate. A row is a statement that did something on one of them. */
export async function runProbeFile(
  file: ProbeFile,
  { base, candidates, syntax }: { base: TrialBase; candidates: readonly Examined[]; syntax: SyntaxReader },
  options: ProbeOptions,
  control: Control,
): Promise<BehaviourRow[]> {
  const { language, statements } = await splitProbe(file, syntax);
  const players = playersOf(candidates);
  const runs = await withStage(base, players, options, control, (stage) =>
    onEach([stage.base, ...stage.candidates], async (actor) => {
      control.onProgress?.(`Running ${file.name}`);
      return (await actor.run(language, [{ setup: [], statements }], { statementMs: PROBE_LIMITS.statementMs }))[0];
    }),
  );
  const causes = new Set<string>();
  return statements.flatMap((code, index) => {
    const all = runs.map((run) => run?.outcomes[index] ?? {});
    const ran = all.filter(({ notRun }) => notRun === undefined);
    if (ran.length === all.length && ran.every((one) => Object.keys(one).length === 0)) return [];
    // What fails everywhere is said once, by the statement that failed or else by the first that it stopped.
    const isSaid = causes.size > 0;
    if (all.every(({ raises, ends, notRun }) => (raises ?? ends ?? notRun) !== undefined)) causes.add(code);
    if (ran.length === 0 && isSaid) return [];
    const outcomes = candidates.map((candidate): [string, Outcome] => {
      const own = all[players.findIndex(({ ids }) => ids.includes(candidate.id)) + 1 || -1];
      return [candidate.id, own ?? { notRun: candidate.problem?.message ?? 'it cannot be applied' }];
    });
    return rowOf(code, all[0] ?? {}, outcomes);
  });
}
