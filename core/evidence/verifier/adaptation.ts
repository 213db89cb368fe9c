import * as z from 'zod/mini';
import type { Collection, Store } from '../../store/store';
import { InputError } from '../../support/errors';
import { plural } from '../../support/text';

/** All that the layer sees of a usable candidate. */
export interface Traits {
  hash?: string;
  /** The verifier's own. */
  logOdds: number;
  quality?: number;
  /** Added and removed. */
  lines: number;
  maker?: string;
}

export interface AdaptedBy {
  /** When it was fitted, and to how many decisions. */
  time: string;
  decisions: number;
  /** The share of preferred candidates that stand above their rival. Higher is better. */
  order: HeldBack;
  /** The Brier score. Lower is better. */
  calibration: HeldBack;
}

/** How one part of the layer did on issues that it was not fitted to. */
export interface HeldBack {
  /** Those that had something to say on this part. */
  issues: number;
  /** Absent with too few issues to measure on. */
  shipped?: number;
  adapted?: number;
  on: boolean;
  /** It is off although it won, as nothing was ever found wrong. */
  oneSided?: boolean;
}

/** Numbers by the name of their feature. */
export type Terms = [name: string, value: number][];

const terms = z.array(z.tuple([z.string(), z.number()]));

const heldBack = z.object({
  issues: z.int(),
  shipped: z.optional(z.number()),
  adapted: z.optional(z.number()),
  on: z.boolean(),
  oneSided: z.optional(z.boolean()),
});

const adaptation = z.object({
  verifier: z.string(),
  time: z.string(),
  decisions: z.int(),
  order: heldBack,
  calibration: heldBack,
  /** A part that is off has no weights. */
  layer: z.object({
    order: z.optional(terms),
    calibration: z.optional(z.object({ shift: z.number(), slope: z.number(), spread: z.optional(z.number()) })),
  }),
});
export type Adaptation = z.infer<typeof adaptation>;
export type Layer = Adaptation['layer'];

/** One for each verifier, under its id. A change to `termsOf` needs a new format. */
export const ADAPTATIONS: Collection<Adaptation> = { name: 'adaptations', format: 1, schema: adaptation };

const BEST_QUALITY = 5;
const LEAST_PROBABILITY = 1e-5;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}

export function logOddsOf(probability: number): number {
  const bounded = Math.min(1 - LEAST_PROBABILITY, Math.max(LEAST_PROBABILITY, probability));
  return Math.log(bounded / (1 - bounded));
}

/** Each candidate's features for order. Identical candidates share their makers, so that they stay tied. */
export function termsOf(group: readonly Traits[]): Terms[] {
  const best = Math.max(...group.map(({ logOdds }) => logOdds));
  return group.map((own) => {
    const twins = group.filter((other) => other === own || (own.hash !== undefined && other.hash === own.hash));
    return [
      ['verifier', own.logOdds],
      ['first', Number(own.logOdds === best)],
      ['quality', own.quality ?? BEST_QUALITY],
      ['size', Math.log1p(own.lines)],
      ...twins.flatMap(({ maker }): Terms => (maker === undefined ? [] : [[`maker ${maker}`, 1 / twins.length]])),
    ];
  });
}

/** How far each candidate stands above the mean of its group, in log-odds. */
export function leadsOf(group: readonly Traits[], order?: Terms): number[] {
  const weights = new Map(order);
  const scores = order
    ? termsOf(group).map((own) => own.reduce((sum, [name, value]) => sum + value * (weights.get(name) ?? 0), 0))
    : group.map(({ logOdds }) => logOdds);
  const level = mean(scores);
  return scores.map((score) => score - level);
}

export function levelOf(group: readonly Traits[]): number {
  return mean(group.map(({ logOdds }) => logOdds));
}

/** Order moves candidates about their group's level. Calibration moves the level and scales the leads. */
export function adaptedLogOdds(group: readonly Traits[], layer: Layer, usual?: Layer['calibration']): number[] {
  const { order, calibration = usual } = layer;
  const { shift = 0, slope = 1, spread = usual?.spread ?? 1 } = calibration ?? {};
  const level = shift + slope * levelOf(group);
  return leadsOf(group, order).map((lead) => level + spread * lead);
}

/** Choices show what the user prefers. Only tests show how much likelier that is to be right. */
export function followsTaste({ order, calibration }: Layer): boolean {
  return order !== undefined && calibration?.spread === undefined;
}

export function isOn({ layer }: Adaptation): boolean {
  return layer.order !== undefined || layer.calibration !== undefined;
}

export function adaptedBy({ time, decisions, order, calibration }: Adaptation): AdaptedBy {
  return { time, decisions, order, calibration };
}

/** The layer to rank with, if one is on, and what a ranking should say of it. One that cannot be read stops nothing. */
export async function adaptationFor(
  store: Store | undefined,
  verifier: string,
): Promise<{ adaptation?: Adaptation; notes: string[] }> {
  if (!store) return { notes: [] };
  try {
    const own = await store.read(ADAPTATIONS, verifier);
    if (own) return isOn(own) ? { adaptation: own, notes: [noteOn(own)] } : { notes: [] };
    for (const id of await store.ids(ADAPTATIONS)) {
      const other = await store.read(ADAPTATIONS, id);
      if (other && isOn(other)) return { notes: ['Not adapted: your layer was fitted over another verifier.'] };
    }
    return { notes: [] };
  } catch (error) {
    if (error instanceof InputError) return { notes: [`Not adapted: ${error.message}`] };
    throw error;
  }
}

function noteOn({ layer: { order, calibration }, decisions }: Adaptation): string {
  const parts = order && calibration ? 'order and the probabilities are' : order ? 'order is' : 'probabilities are';
  return `The ${parts} adapted to ${plural(decisions, 'decision')} in this repository.`;
}

/** Back to the verifier alone. The decisions are kept. False if nothing had been fitted. */
export async function resetAdaptation(store: Store): Promise<boolean> {
  const ids = await store.ids(ADAPTATIONS);
  for (const id of ids) await store.remove(ADAPTATIONS, id);
  return ids.length > 0;
}
