import type { Whereabouts } from './scopes';
import type { EditRun, SourceEdit } from './source-edit';

/** A definition, or a whole file if `names` is empty. */
export interface Place {
  path: string;
  /** Outermost first. */
  names: readonly string[];
}

export function nameOfPlace({ path, names }: Place): string {
  return names.slice(-2).join('.') || path;
}

/** The places whose code an edit changes: definitions before their classes, and those before files. */
export function placesIn({ runs }: SourceEdit): Place[] {
  const places = new Map<string, Place>();
  for (const { path, whereabouts } of runs) {
    for (const { names: all } of whereabouts) {
      for (let depth = all.length; depth >= 0; depth--) {
        const names = all.slice(0, depth);
        places.set([path, ...names].join('\0'), { path, names });
      }
    }
  }
  return [...places.values()].sort((a, b) => b.names.length - a.names.length);
}

export function contains(outer: Place, inner: Place): boolean {
  return outer.path === inner.path && outer.names.every((name, depth) => inner.names[depth] === name);
}

/** Undefined where the patch shows too little of the file to tell. */
function isWithin(path: string, { names, isVague, isPartial }: Whereabouts, place: Place): boolean | undefined {
  const [name, owner] = [place.names.at(-1), place.names.at(-2)];
  if (name === undefined) return path === place.path;
  const at = names.lastIndexOf(name);
  if (at !== -1) {
    if (owner !== undefined && at > 0 && !names.includes(owner)) return false;
    // A namesake in another file or class would be taken for this one.
    return (path === place.path && (owner === undefined || at > 0)) || undefined;
  }
  const known = names.at(-1);
  const mayBeDeeper = known === undefined || place.names.includes(known) || owner === undefined;
  return (isVague && mayBeDeeper) || (isPartial && owner === undefined) ? undefined : false;
}

/** The runs of an edit that change code in a place. Undefined if none is known to, and one may. */
export function runsIn({ runs }: SourceEdit, place: Place): EditRun[] | undefined {
  const inside: EditRun[] = [];
  let isUnsure = false;
  for (const run of runs) {
    for (const where of run.whereabouts) {
      const answer = isWithin(run.path, where, place);
      isUnsure ||= answer === undefined;
      if (!answer) continue;
      inside.push(run);
      break;
    }
  }
  return inside.length === 0 && isUnsure ? undefined : inside;
}

/** Whether `runsIn` finds all that the edit does there, and not just some. */
export function isAllKnown({ runs }: SourceEdit, place: Place): boolean {
  return runs.every(({ path, whereabouts }) =>
    whereabouts.every((where) => isWithin(path, where, place) !== undefined),
  );
}

/** How many of the edits change code in a place. Undefined unless that is known of each. */
export function editorsOf(edits: readonly SourceEdit[], place: Place): number | undefined {
  const found = edits.map((edit) => runsIn(edit, place));
  return found.includes(undefined) ? undefined : found.filter((runs) => runs?.length).length;
}
