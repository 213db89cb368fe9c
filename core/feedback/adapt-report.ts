import { isOn, type Adaptation, type AdaptedBy, type HeldBack } from '../evidence/verifier/adaptation';
import { plural } from '../support/text';
import { FEWEST_ISSUES } from './adapt-gate';

// This type is the JSON that `patchjury adapt` prints. Add to it freely; never rename or remove a field.

export interface AdaptationReport {
  /** Whether rankings with this verifier use the layer. */
  on: boolean;
  verifier: string;
  /** Absent if nothing is fitted. */
  fitted?: AdaptedBy & Pick<Adaptation, 'layer'>;
  summary: string;
  /** A sentence on order and one on calibration, with the figures. */
  details: string[];
  notes: string[];
}

export function reportOn(verifier: string, adaptation: Adaptation | undefined, notes: string[] = []): AdaptationReport {
  if (!adaptation) {
    const summary = 'Adaptation is off: nothing is fitted, and the verifier ranks alone.';
    return { on: false, verifier, summary, details: [], notes };
  }
  const { time, decisions, order, calibration, layer } = adaptation;
  const on = isOn(adaptation);
  const share = (value: number): string => `${(100 * value).toFixed(1)}%`;
  return {
    on,
    verifier,
    fitted: { time, decisions, order, calibration, layer },
    summary: on
      ? `Adaptation is on, fitted to ${plural(decisions, 'decision')}.`
      : `Adaptation is off: ${plural(decisions, 'decision')} gave no clear gain over the verifier alone.`,
    details: [
      sentence('Order', order, 'agrees with you and your tests in', share, 1),
      sentence('Calibration', calibration, 'has an error (Brier score) of', (value) => value.toFixed(3), -1),
    ],
    notes,
  };
}

function sentence(
  part: string,
  result: HeldBack,
  verb: string,
  show: (value: number) => string,
  better: 1 | -1,
): string {
  const { issues, shipped, adapted, on, oneSided } = result;
  if (shipped === undefined || adapted === undefined)
    return `${part} is off: it needs evidence from ${FEWEST_ISSUES} issues, and has it from ${issues}.`;
  const figures = `On ${plural(issues, 'held-back issue')} it ${verb} ${show(adapted)}, against ${show(shipped)} for the verifier alone.`;
  const caveat = oneSided
    ? ' No group is on record as all wrong: reject all candidates when none is right.'
    : !on && better * (adapted - shipped) > 0
      ? ' A gain so small could be luck.'
      : '';
  return `${part} is ${on ? 'on' : 'off'}. ${figures}${caveat}`;
}
