import { asData } from '../../llm/template';
import { redact } from '../../support/redact';
import { excerpt } from '../../support/text';
import type { Difference, Proposal } from '../distinction';
import { withoutBoxes } from './boxed';

/** An input by its number from 1, and an outcome by its letter. */
export interface Pick {
  input: number;
  outcome: string;
}

const LONGEST_CODE = 600;
const letterOf = (at: number): string => String.fromCharCode(65 + at);

/** What the patches did when they ran. `shown` has the ids behind each patch. Undefined if they did not differ. */
export function differencesText(
  differences: readonly Difference[],
  shown: readonly (readonly string[])[],
): string | undefined {
  const rows = differences.flatMap(({ code, given, base, options }, index) => {
    const sides = options.flatMap(({ shown: outcome, candidates }, at) => {
      const numbers = shown.flatMap((ids, place) => (ids.some((id) => candidates.includes(id)) ? place + 1 : []));
      return numbers.length > 0 ? `  ${letterOf(at)} (patch ${numbers.join(', ')}): ${outcome}` : [];
    });
    const script = excerpt(redact([...given.slice(-6), code].join('\n')), LONGEST_CODE);
    return sides.length > 1 ? [`Input ${index + 1}:`, script, `  before: ${base}`, ...sides].join('\n') : [];
  });
  if (rows.length === 0) return undefined;
  return `The patches were run, and differ on these inputs:\n${asData('differences', withoutBoxes(rows.join('\n\n')))}`;
}

export function picksIn(reasoning: string): Pick[] {
  const picks = [...reasoning.matchAll(/^[\s*#>-]*Wanted (?:for )?(?:input )?(\d+)\W{1,6}([A-Z])\b/gim)];
  return picks.map(([, input, outcome = '']) => ({ input: Number(input), outcome }));
}

/** For each input, the outcome that more than half of its picks name. */
export function proposalsOf(differences: readonly Difference[], picks: readonly Pick[], by: string): Proposal[] {
  return differences.flatMap(({ key, code, options }, index) => {
    const own = picks.filter(({ input }) => input === index + 1).map(({ outcome }) => outcome.trim().toUpperCase());
    const chosen = options.find((_, at) => 2 * own.filter((one) => one === letterOf(at)).length > own.length);
    return chosen ? { key, code, outcome: chosen.outcome, by } : [];
  });
}
