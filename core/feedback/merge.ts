import { sourceOf } from '../evidence/probes/script';
import { LIMITS } from '../support/limits';
import { plural } from '../support/text';
import { goesAgainst, type AnsweredProbe } from './answered';
import { FITS_ANSWERS, PASSED_OVER } from './labels';
import type { DpoRow, GroupRow, KtoRow, Row } from './rows';

export interface Merged<T = Row> {
  rows: T[];
  notes: string[];
}

type Labelled = Pick<KtoRow, 'id' | 'source' | 'basis'>;

// Weakest first, as in the labels of one user.
const FOR_PREFERENCE = ['tests', 'answer', 'choice', 'survival'];
const FOR_CORRECTNESS = ['choice', 'tests', 'survival', 'answer'];

export function mergeDpo(rows: readonly DpoRow[]): Merged<DpoRow> {
  const strength = (row: DpoRow): number =>
    strengthOf(row, FOR_PREFERENCE) +
    strengthOf({ source: row.rejected_source, basis: row.rejected_basis }, FOR_PREFERENCE);
  return settle(rows, strength, ({ chosen }) => JSON.stringify(chosen));
}

export function mergeKto(rows: readonly KtoRow[]): Merged<KtoRow> {
  return settle(
    rows,
    (row) => strengthOf(row, FOR_PREFERENCE),
    ({ label }) => label,
  );
}

export function mergeGroups(rows: readonly GroupRow[]): Merged<GroupRow> {
  const merged: Merged<GroupRow> = { rows: [], notes: [] };
  for (const same of byId(rows)) {
    const labelled = same.flatMap((row) => row.candidates);
    const { rows: settled, notes } = settle(
      labelled,
      (candidate) => strengthOf(candidate, FOR_CORRECTNESS),
      ({ resolved }) => resolved,
    );
    const candidates = settled.slice(0, LIMITS.candidates);
    const unlabelled = byId([...same.flatMap((row) => row.unlabelled), ...labelled])
      .map(([{ id, patch, system }]) => ({ id, patch, system }))
      .filter(({ id }) => !candidates.some((candidate) => candidate.id === id));
    merged.notes.push(...notes.map((note) => `Group ${same[0].id}: ${note}`));
    const answers = agreed(same.flatMap((row) => row.answers ?? []));
    if (candidates.length > 0) merged.rows.push({ ...same[0], candidates, unlabelled, answers });
  }
  return merged;
}

/** Each input once, and none for which different outcomes are wanted. */
function agreed(answers: readonly AnsweredProbe[]): AnsweredProbe[] | undefined {
  const inputs = byId(answers.map((answer) => ({ id: `${answer.language}\n${sourceOf(answer)}`, answer })));
  const kept = inputs.flatMap((same) => {
    const all = same.map(({ answer }) => answer);
    const chosen = all.find(({ wanted }) => wanted !== undefined);
    if (!chosen) return { ...same[0].answer, unwanted: [...new Set(all.flatMap(({ unwanted = [] }) => unwanted))] };
    return all.some((other) => goesAgainst(other, chosen.wanted ?? '')) ? [] : chosen;
  });
  return kept.length > 0 ? kept : undefined;
}

/** One row for each id: that with the strongest evidence, or none where equal evidence disagrees. */
function settle<T extends Labelled>(
  rows: readonly T[],
  strength: (row: T) => number,
  verdict: (row: T) => unknown,
): Merged<T> {
  const groups = byId(rows);
  const kept = groups.flatMap((same) => {
    const best = same.reduce((a, b) => (strength(b) > strength(a) ? b : a));
    return same.some((row) => strength(row) === strength(best) && verdict(row) !== verdict(best)) ? [] : [best];
  });
  const disputed = groups.length - kept.length;
  return {
    rows: kept,
    notes: disputed ? [`Left out ${plural(disputed, 'label')} on which equal evidence disagrees.`] : [],
  };
}

function strengthOf({ source, basis }: Omit<Labelled, 'id'>, order: readonly string[]): number {
  return basis === PASSED_OVER.basis || basis === FITS_ANSWERS.basis ? -1 : order.indexOf(source);
}

function byId<T extends { id: string }>(rows: readonly T[]): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const row of rows) {
    const same = groups.get(row.id);
    if (same) same.push(row);
    else groups.set(row.id, [row]);
  }
  return [...groups.values()];
}
