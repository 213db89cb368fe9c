import type { Distinction } from '../../core/evidence/distinction';
import { textOf } from '../../core/evidence/probes/script';

/**
 * The share of the wrong candidates that some input tells from the right ones. An input on which right candidates
 * differ among themselves earns nothing, as no answer to it would leave them all standing.
 */
export function proberReward(distinctions: readonly Distinction[], labels: ReadonlyMap<string, boolean>): number {
  const idsOf = (isRight: boolean): string[] => [...labels].flatMap(([id, label]) => (label === isRight ? id : []));
  const exposes = ({ outcomes }: Distinction, wrong: string): boolean => {
    const right = new Set(idsOf(true).flatMap((id) => (outcomes.has(id) ? textOf(outcomes.get(id) ?? {}) : [])));
    const own = outcomes.get(wrong);
    return own !== undefined && right.size === 1 && !right.has(textOf(own));
  };
  const wrong = idsOf(false);
  return wrong.filter((id) => distinctions.some((one) => exposes(one, id))).length / wrong.length;
}
