import type { Location } from './localization';

export const LEVELS = ['file', 'module', 'function'] as const;
export type Level = (typeof LEVELS)[number];

/**
 * CodeScout's key: `f` for a file; `f:Class` or `f:function` for a module; `f:Class.method` or `f:function`.
 * Undefined if the location is too coarse for the level.
 */
export function keyOf({ file, class_name, function_name }: Location, level: Level): string | undefined {
  if (level === 'file') return file;
  if (level === 'function' && !function_name) return undefined;
  const names = [class_name, function_name].filter(Boolean);
  return names.length === 0 ? undefined : `${file}:${names.slice(0, level === 'module' ? 1 : 2).join('.')}`;
}

/** Each key once, in the order of its first location. */
export function keysOf(locations: readonly Location[], level: Level): string[] {
  return [...new Set(locations.flatMap((location) => keyOf(location, level) ?? []))];
}

/** The inverse of a function's key. Of nested classes, the innermost is the owner. */
export function locationOfKey(key: string): Location {
  const colon = key.lastIndexOf(':');
  if (colon === -1) return { file: key };
  const [function_name, class_name] = key
    .slice(colon + 1)
    .split('.')
    .reverse();
  return { file: key.slice(0, colon), ...(class_name === undefined ? {} : { class_name }), function_name };
}

/** 0 where there is no gold. */
export function f1(predicted: readonly string[], gold: readonly string[]): number {
  const [guesses, wanted] = [new Set(predicted), new Set(gold)];
  const hits = [...guesses].filter((key) => wanted.has(key)).length;
  return hits === 0 ? 0 : (2 * hits) / (guesses.size + wanted.size);
}

/** Acc@k: whether the top k hold as many gold keys as they could. False where there is no gold. */
export function isAccurateAt(k: number, ranked: readonly string[], gold: readonly string[]): boolean {
  const wanted = new Set(gold);
  const hits = [...new Set(ranked)].slice(0, k).filter((key) => wanted.has(key)).length;
  return hits > 0 && hits === Math.min(k, wanted.size);
}
