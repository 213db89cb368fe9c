import type { Localization, Location } from './localization';

/** Keeping what is at least half as likely as the best comes close to the highest expected F1. */
const SHARE_OF_BEST = { files: 0.5, locations: 0.6 };
const MOST = { files: 6, locations: 5 };

export function confidentSet({ files, locations }: Pick<Localization, 'files' | 'locations'>): Location[] {
  const likely = <T extends { probability: number }>(ranked: readonly T[], level: keyof typeof MOST): T[] =>
    ranked
      .slice(0, MOST[level])
      .filter(({ probability }) => probability >= SHARE_OF_BEST[level] * (ranked[0]?.probability ?? 0));
  const paths = likely(files, 'files').map(({ file }) => file);
  const functions = likely(
    locations.filter(({ file }) => paths.includes(file)),
    'locations',
  );
  return paths.flatMap((file): Location[] => {
    const inside = functions.filter((location) => location.file === file);
    return inside.length === 0
      ? [{ file }]
      : inside.map(({ class_name, function_name }) => ({ file, class_name, function_name }));
  });
}
