import { applyFocus, covers, isSamePlace, placeOf, type Focus } from './focus';
import { NOWHERE, type Localization, type Location } from './localization';

/** A file, a class or a function, with what is known of it. */
export interface Place extends Location {
  uri: string;
  /** Where it was when it was ranked. */
  line?: number;
  /** Absent for a place that the ranking lacks. */
  probability?: number;
  reasons: string[];
  isConfident: boolean;
  mark: 'pinned' | 'excluded' | 'none';
  children: Place[];
}

const SHOWN = { files: 10, classes: 3, functions: 15 };

/** The best of a localization as a tree of files, classes and functions. Pinned and confident places are always in it. */
export function placeTree(
  focus: Focus,
  uriOf: (file: string) => string,
  found: Localization = NOWHERE,
): { places: Place[]; excluded: Place[] } {
  const { files, classes, locations, confident } = applyFocus(found, focus);
  const ranked = [...found.files, ...found.classes, ...found.locations];
  const roots: Place[] = [];

  const among = (siblings: Place[], location: Location): Place => {
    const isHere = (other: Location): boolean => isSamePlace(other, location);
    const existing = siblings.find(isHere);
    if (existing) return existing;
    const place: Place = {
      reasons: [],
      ...ranked.find(isHere),
      ...location,
      uri: uriOf(location.file),
      isConfident: found.confident.some(isHere),
      mark: focus.pinned.some(isHere) ? 'pinned' : 'none',
      children: [],
    };
    siblings.push(place);
    return place;
  };
  const add = (location: Location): void => {
    const { file, class_name, function_name } = location;
    let place = among(roots, { file });
    if (class_name) place = among(place.children, { file, class_name });
    if (function_name) among(place.children, placeOf(location));
  };

  files.filter((file, index) => index < SHOWN.files || confident.some((one) => covers(file, one))).forEach(add);
  const symbols = [...locations.slice(0, SHOWN.functions), ...classes.slice(0, SHOWN.classes)];
  const inShownFiles = symbols.filter((symbol) => roots.some((root) => covers(root, symbol)));
  const isPin = (place: Location): boolean => focus.pinned.includes(place);
  [...confident.filter(isPin), ...inShownFiles, ...confident].forEach(add);
  const excluded = focus.excluded.map((location): Place => ({
    ...location,
    uri: uriOf(location.file),
    reasons: [],
    isConfident: false,
    mark: 'excluded',
    children: [],
  }));
  return { places: roots, excluded };
}
