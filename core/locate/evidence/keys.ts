import type { Key } from '../issue/keys';
import type { Addition } from '../reweigh';

/** A key that more of the likely places hold is part of the furniture. */
const MOST_HOLDERS = 4;
/** The weight is for the only holder of a key, and the share for all holders together. More made real issues worse. */
const HOLDING = { weight: 2, share: 0.15 };

/** For each text, what the rarest of the keys that it spells out says of it. */
export function heldKeys(keys: readonly Key[], texts: readonly Buffer[]): Addition[] {
  const decoded = keys.length > 0 ? texts.map((text) => text.toString('latin1')) : [];
  const rare = keys
    .map(({ written, spelling }) => ({
      written,
      holders: decoded.flatMap((text, at) => (spelling.test(text) ? at : [])),
    }))
    .filter(({ holders }) => holders.length <= MOST_HOLDERS)
    .sort((first, second) => first.holders.length - second.holders.length);
  const count = new Set(rare.flatMap(({ holders }) => holders)).size;
  return texts.map((_, at) => {
    const key = rare.find(({ holders }) => holders.includes(at));
    if (!key) return { weight: 0, share: 0, reasons: [] };
    const weight = HOLDING.weight / Math.sqrt(key.holders.length);
    return { weight, share: HOLDING.share / count, reasons: [`handles \`${key.written}\``] };
  });
}
