import type { TrialBase } from '../../checkout/options';
import type { SyntaxReader } from '../../repo/syntax';
import type { Control } from '../../support/progress';
import type { Examined } from '../examine';
import { tellsTheTime } from './clock';
import { playersOf } from './players';
import { rowOf, type BehaviourRow } from './report';
import { splitProbe, type ProbeFile, type ProbeOptions } from './request';
import { PROBE_LIMITS, textOf, type Outcome } from './script';
import { onEach, withStage, type Actor } from './stage';

/** Runs one file on the base and on each candidate. A row is a statement that did something on one of them. */
export async function runProbeFile(
  file: ProbeFile,
  { base, candidates, syntax }: { base: TrialBase; candidates: readonly Examined[]; syntax: SyntaxReader },
  options: ProbeOptions,
  control: Control,
): Promise<BehaviourRow[]> {
  const { language, statements } = await splitProbe(file, syntax);
  const players = playersOf(candidates);
  const run = async (actor: Actor, own: string[]): Promise<Outcome[]> => {
    control.onProgress?.(`Running ${file.name}`);
    const scripts = [{ setup: [], statements: own }];
    return (await actor.run(language, scripts, { statementMs: PROBE_LIMITS.statementMs }))[0]?.outcomes ?? [];
  };
  const { runs, unstable } = await withStage(base, players, options, control, async (stage) => {
    const all = await onEach([stage.base, ...stage.candidates], (actor) => run(actor, statements));
    const textsAt = (index: number): string[] => all.map((own) => textOf(own[index] ?? {}));
    const differing = [...statements.keys()].filter((index) => new Set(textsAt(index)).size > 1);
    // The base runs again, so that a clock or an address does not pass for a difference. What hung need not hang twice.
    const again = [...statements.keys()].filter((index) => index <= (differing.at(-1) ?? -1) && !all[0]?.[index]?.ends);
    const second =
      again.length > 0
        ? await run(
            stage.base.understudy(),
            again.map((index) => statements[index] ?? ''),
          )
        : [];
    const wavers = (index: number): boolean =>
      textsAt(index).some((text) => tellsTheTime(text, file.text)) ||
      (again.includes(index) && textOf(second[again.indexOf(index)] ?? {}) !== textsAt(index)[0]);
    return { runs: all, unstable: differing.filter(wavers) };
  });
  const failures = new Set<string>();
  return statements.flatMap((code, index) => {
    const all = runs.map((own) => own[index] ?? {});
    if (all.every((one) => Object.keys(one).length === 0)) return [];
    // What fails everywhere is said once, by the statement that failed or else by the first that it stopped.
    if (all.every(({ notRun }) => [...failures].some((failure) => notRun?.includes(failure)))) return [];
    const causes = all.flatMap(({ raises, ends, notRun }) => raises?.type ?? ends ?? notRun ?? []);
    if (causes.length === all.length) for (const cause of causes) failures.add(cause);
    const outcomes = candidates.map((candidate): [string, Outcome] => {
      const own = all[players.findIndex(({ ids }) => ids.includes(candidate.id)) + 1 || -1];
      return [candidate.id, own ?? { notRun: candidate.problem?.message ?? 'it cannot be applied' }];
    });
    return { ...rowOf(code, all[0] ?? {}, outcomes), ...(unstable.includes(index) && { unstable: true }) };
  });
}
