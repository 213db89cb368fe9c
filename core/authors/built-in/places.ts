import { applyFocus, changeFocus, covers, type Focus } from '../../locate/focus';
import type { Localization, Location } from '../../locate/localization';
import { safePath } from '../../patch/safe-path';
import { InputError } from '../../support/errors';
import { isForbidden } from './access';
import type { Draft } from './draft';
import { definitionOf, excerptOf, type Excerpt } from './excerpt';
import { nearest } from './near-misses';
import { nameOf } from './project';

/** A place, and the line of it that matters most. */
export type Place = Location & { line?: number };

const MOST_PLACES = 6;
const LINES_ABOVE = 15;
const LEAST_ROOM = 200;

/** `file`, or `file:Class.method` */
export function keyOf(place: Location): string {
  return [place.file, nameOf(place)].filter(Boolean).join(':');
}

/** Adds marks that the user typed as keys or folders. One that names nothing is an error, as it would be passed over unseen. */
export async function withMarks(
  draft: Draft,
  focus: Focus,
  mark: keyof Focus,
  keys: readonly string[],
): Promise<Focus> {
  let result = focus;
  for (const key of keys) {
    for (const location of await placesNamed(draft, key, mark)) result = changeFocus(result, { location, mark });
  }
  return result;
}

async function placesNamed(draft: Draft, key: string, mark: keyof Focus): Promise<Location[]> {
  const [, given = key, name] = /^(.+?\.\w+)::?([^/]+)$/.exec(key) ?? [];
  const path = safePath(given);
  const files = (await draft.paths()).filter((one) => one === path || one.startsWith(`${path}/`));
  if (files.length === 0) throw await draft.missing(path, ' Paths are from the top of the repository.');
  if (mark === 'excluded' && !files.includes(path)) return [{ file: `${path}/` }];
  if (name === undefined) return files.map((file) => ({ file }));
  const symbols = (await draft.project.symbols(path, (await draft.open(path)) ?? '')) ?? [];
  const found = symbols.filter((symbol) => nameOf(symbol) === name || symbol.function_name === name);
  if (found.length > 0) return found.map((symbol) => ({ ...symbol, file: path }));
  const alike = nearest(name, symbols.map(nameOf));
  throw new InputError(`${path} defines no ${name}.${alike.length ? ` Did you mean ${alike.join(', ')}?` : ''}`);
}

/** The places to show one attempt. Pins lead, and of the rest the one at `start` does, so that attempts differ. */
export function placesFor(localization: Localization, focus: Focus, start: number): Place[] {
  const { locations, files, confident } = applyFocus(localization, focus);
  const within = (place: Location): Location[] => {
    const inside = place.function_name ? [] : locations.filter((one) => covers(place, one)).slice(0, 2);
    return inside.length > 0 ? inside : [place];
  };
  const pins = focus.pinned.filter((pin) => !isForbidden(focus, pin)).flatMap(within);
  const ranked = [...confident.flatMap(within), ...locations.slice(0, 4), ...files.slice(0, 3).flatMap(within)];
  const others = distinct([...pins, ...ranked.filter((place) => !isForbidden(focus, place))]).slice(
    distinct(pins).length,
    MOST_PLACES,
  );
  const leading = (places: Location[]): Location[] => {
    const at = start % (places.length || 1);
    return [...places.slice(at, at + 1), ...places.filter((_, index) => index !== at)];
  };
  return [...leading(distinct(pins)), ...leading(others)];
}

function distinct(places: readonly Location[]): Location[] {
  return [...new Map(places.map((place) => [keyOf(place), place])).values()];
}

/** The code of places as the draft now has it, for as long as there is room. A short file is shown whole. */
export async function codeOf(draft: Draft, places: readonly Place[], room: number): Promise<Excerpt[]> {
  const texts = await draft.texts(places.map(({ file }) => file));
  const shown: Excerpt[] = [];
  let left = room;
  for (const place of places) {
    const { file } = place;
    const text = texts.get(file);
    if (text === undefined || left < LEAST_ROOM) continue;
    const named = ((await draft.project.symbols(file, text)) ?? []).filter((one) => nameOf(one) === nameOf(place));
    const symbol = named.find(({ line }) => line === place.line) ?? named[0];
    const line = symbol?.line ?? place.line ?? 1;
    if (shown.some(({ path, firstLine, lastLine }) => path === file && firstLine <= line && line <= lastLine)) continue;
    const share = Math.min(left, room / 2);
    const isWhole = text.length <= share / 3;
    const [first, last] = symbol ? [line, symbol.end_line] : [Math.max(1, line - LINES_ABOVE), Infinity];
    const excerpt = isWhole
      ? excerptOf(file, text, 1, Infinity, share)
      : (symbol ? definitionOf : excerptOf)(file, text, first, last, share);
    shown.push({ ...excerpt, name: symbol && (isWhole ? `with ${nameOf(symbol)}` : nameOf(symbol)) });
    left -= excerpt.text.length;
  }
  return shown;
}
