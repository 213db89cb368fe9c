import { keyOf, type Level } from '../levels';
import type { Localization, Location, RankedFile, RankedLocation } from '../localization';
import type { ChosenLocation } from './answer';

/**
 * The model's choices lead each list, in its order, and the built-in ranking follows. A model gives no probability,
 * so the ranker's are dealt out again in the new order.
 */
export function withChoices(embedded: Localization, chosen: readonly ChosenLocation[], model: string): Localization {
  const lead = <T extends RankedFile>(ranked: readonly T[], picks: readonly T[], level: Level): T[] => {
    const rest = new Map(ranked.map((entry) => [keyOf(entry, level), entry]));
    const leading = new Map<string | undefined, T>();
    for (const pick of picks) {
      const key = keyOf(pick, level);
      const entry = rest.get(key) ?? pick;
      if (!leading.has(key)) leading.set(key, { ...entry, reasons: [`chosen by ${model}`, ...entry.reasons] });
      rest.delete(key);
    }
    const merged = [...leading.values(), ...rest.values()];
    const chances = merged.map(({ probability }) => probability).sort((first, second) => second - first);
    return merged.map((entry, at) => ({ ...entry, probability: chances[at] ?? 0 }));
  };
  const unranked = { probability: 0, reasons: ['not listed by the built-in ranking'] };
  const symbols = chosen.flatMap(({ line, end_line, ...location }): RankedLocation[] =>
    line === undefined || end_line === undefined ? [] : [{ ...location, line, end_line, ...unranked }],
  );
  const files = chosen.map(({ file }) => ({ file, ...unranked }));
  const classes = symbols
    .filter(({ class_name }) => class_name)
    .map((symbol) => ({ ...symbol, function_name: undefined }));
  const functions = symbols.filter(({ function_name }) => function_name);
  return {
    ...embedded,
    files: lead(embedded.files, files, 'file'),
    classes: lead(embedded.classes, classes, 'module'),
    locations: lead(embedded.locations, functions, 'function'),
    confident: chosen.map(withoutLines),
  };
}

export function withoutLines({ file, class_name, function_name }: Location): Location {
  return { file, class_name, function_name };
}
