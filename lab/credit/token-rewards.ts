import { InputError } from '../../core/support/errors';
import type { Range } from './ranges';

export const DEFAULT_TEMPERATURE = 0.5;

export interface Credit {
  /** R_seq's score of the whole patch. */
  total: number;
  penalty: number;
  /** A span without a score gets no share. */
  spans: readonly { ranges: readonly Range[]; score: number | undefined }[];
  temperature?: number;
}

/**
 * A reward for each token, which sum to `total + penalty`. The total is shared among spans by a softmax of their
 * scores, and evenly among the tokens that overlap a span. The last token gets the penalty, and what no span can take.
 */
export function tokenRewards(offsets: readonly Range[], credit: Credit): number[] {
  const { total, penalty, spans, temperature = DEFAULT_TEMPERATURE } = credit;
  if (offsets.length === 0) throw new InputError('"offsets" is empty, so no token can carry the reward');
  const members = tokensBySpan(offsets, spans);
  // Praise goes most to the best span, and blame to the worst.
  const takers = spans.flatMap(({ score }, index) => {
    const tokens = members[index] ?? [];
    return score === undefined || tokens.length === 0 ? [] : [{ tokens, merit: total < 0 ? -score : score }];
  });
  const most = takers.reduce((best, { merit }) => Math.max(best, merit), -Infinity);
  const weightOf = (merit: number): number => Math.exp((merit - most) / temperature);
  const weights = takers.reduce((sum, { merit }) => sum + weightOf(merit), 0);

  const rewards = offsets.map(() => 0);
  rewards[rewards.length - 1] = takers.length > 0 ? penalty : penalty + total;
  for (const { tokens, merit } of takers) {
    const each = (total * (weightOf(merit) / weights)) / tokens.length;
    for (const token of tokens) rewards[token] = (rewards[token] ?? 0) + each;
  }
  return rewards;
}

/** A token that straddles spans belongs to each. One of no width, as special tokens are, belongs to none. */
function tokensBySpan(offsets: readonly Range[], spans: Credit['spans']): number[][] {
  const members = spans.map((): number[] => []);
  const pieces = members
    .flatMap((tokens, index) => spans[index]?.ranges.map(([start, end]) => ({ start, end, tokens })) ?? [])
    .sort((a, b) => a.start - b.start);
  let [first, previous] = [0, 0];
  offsets.forEach(([start, end], token) => {
    if (start === end) return;
    if (start < previous) first = 0;
    previous = start;
    while ((pieces[first]?.end ?? Infinity) <= start) first++;
    for (let at = first; (pieces[at]?.start ?? Infinity) < end; at++) {
      const tokens = pieces[at]?.tokens;
      if (tokens?.at(-1) !== token) tokens?.push(token);
    }
  });
  return members;
}
