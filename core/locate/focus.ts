import type { Localization, Location, RankedFile } from './localization';

/** What the user has said of places: look here, and leave that alone. */
export interface Focus {
  pinned: Location[];
  excluded: Location[];
}

export interface FocusChange {
  location: Location;
  /** `none` takes back a pin or an exclusion. */
  mark: keyof Focus | 'none';
}

export const NO_FOCUS: Focus = { pinned: [], excluded: [] };

/** Whether `outer` is that place, or the file or class that holds it. */
export function covers(outer: Location, inner: Location): boolean {
  if (outer.file !== inner.file) return false;
  if (outer.function_name) return outer.function_name === inner.function_name && sameClass(outer, inner);
  return !outer.class_name || sameClass(outer, inner);
}

export function isSamePlace(first: Location, second: Location): boolean {
  return covers(first, second) && covers(second, first);
}

/** Excluding a file or a class excludes all that is in it. */
export function isExcluded({ excluded }: Focus, location: Location): boolean {
  return excluded.some((place) => covers(place, location));
}

/** The latest word holds: a pin lifts the exclusions around it, and an exclusion drops the marks inside it. */
export function changeFocus({ pinned, excluded }: Focus, { location, mark }: FocusChange): Focus {
  const place = placeOf(location);
  const isOther = (one: Location): boolean => !isSamePlace(one, place);
  const isOutside = (one: Location): boolean => !covers(place, one);
  if (mark === 'none') return { pinned: pinned.filter(isOther), excluded: excluded.filter(isOther) };
  if (mark === 'excluded')
    return { pinned: pinned.filter(isOutside), excluded: [...excluded.filter(isOutside), place] };
  return { pinned: [...pinned.filter(isOther), place], excluded: excluded.filter((one) => !covers(one, place)) };
}

/**
 * Puts what is pinned first in each list, with the files and classes that hold it, and leaves out what is excluded.
 * Every pin is in `confident` and its file in `files`. A symbol that was not ranked has no lines, so it is only there.
 */
export function applyFocus(localization: Localization, focus: Focus): Localization {
  const pins = focus.pinned.filter((pin) => !isExcluded(focus, pin));
  const holdsPin = (place: Location): boolean => pins.some((pin) => covers(place, pin));
  const focused = <T extends Location>(places: readonly T[]): T[] => {
    const kept = places.filter((place) => !isExcluded(focus, place));
    return [...kept.filter(holdsPin), ...kept.filter((place) => !holdsPin(place))];
  };
  const unranked = [...new Set(pins.map(({ file }) => file))]
    .filter((file) => !localization.files.some((ranked) => ranked.file === file))
    .map((file): RankedFile => ({ file, probability: 0, reasons: ['pinned by you'] }));
  return {
    ...localization,
    files: focused([...localization.files, ...unranked]),
    classes: focused(localization.classes),
    locations: focused(localization.locations),
    confident: [
      ...pins,
      ...focused(localization.confident).filter((one) => !pins.some((pin) => isSamePlace(pin, one))),
    ],
  };
}

/** Only the names, without lines or scores. */
export function placeOf({ file, class_name, function_name }: Location): Location {
  return { file, ...(class_name && { class_name }), ...(function_name && { function_name }) };
}

function sameClass(first: Location, second: Location): boolean {
  return (first.class_name ?? '') === (second.class_name ?? '');
}
