import { likeness, SAME_APPROACH } from '../../agreement/approaches';
import { fingerprintOf, type Fingerprint } from '../../agreement/fingerprint';
import { contains, editorsOf, isAllKnown, nameOfPlace, placesIn, runsIn, type Place } from '../../agreement/places';
import { sameEdit, similarity } from '../../agreement/similarity';
import { withRuns, type SourceEdit } from '../../agreement/source-edit';
import { listOf, plural } from '../../support/text';
import type { EditFacts } from './edit-facts';
import { FAMILIES, type Family } from './features';
import { namesCode, namesFile } from './issue-terms';
import type { Score } from './verifier';

export interface Reason {
  evidence: Family;
  /** What this evidence adds to the candidate's log-odds, against a group that is all alike in it. */
  effect: number;
  text: string;
}

/** One candidate's place in its group. */
export interface Standing {
  mine: EditFacts;
  rivals: readonly EditFacts[];
  /** The candidates of its approach, itself included. */
  allies: readonly EditFacts[];
}

// In log-odds. Less moves a probability by about one point, which is not worth a sentence.
const SMALLEST_EFFECT = 0.04;
const MOST_REASONS = 3;
// Bounds the time that a sweeping patch takes.
const MOST_PLACES = 40;

/**
 * The model decides which evidence is named and in which direction. The sentences only state that evidence.
 * Where the patches show too little to be sure of a sentence, or it would argue the other way, there is none.
 */
export function reasonsFor(score: Score, standing: Standing): Reason[] {
  if (standing.rivals.length === 0) return [];
  const strongestFirst = FAMILIES.toSorted((a, b) => Math.abs(score.effects[b]) - Math.abs(score.effects[a]));
  const reasons = strongestFirst
    .filter((family) => Math.abs(score.effects[family]) >= SMALLEST_EFFECT)
    .flatMap((evidence): Reason[] => {
      const effect = Math.round(score.effects[evidence] * 100) / 100;
      const text = SENTENCES[evidence](standing, effect > 0);
      return text === undefined ? [] : [{ evidence, effect, text }];
    });
  if (reasons.length > 0) return reasons.slice(0, MOST_REASONS);
  // Evidence that all candidates share sets their common level, and moves none of them against the others.
  const text = agreement(standing, true) ?? agreement(standing, false);
  return text === undefined ? [] : [{ evidence: 'agreement', effect: 0, text }];
}

export function quoted(names: readonly string[], most = 2): string {
  return listOf(
    names.map((name) => `\`${name}\``),
    most,
  );
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}

const knownPlaces = new WeakMap<SourceEdit, Place[]>();

/** An edit without source holds its tests and scripts instead, which a rival's edit would leave out. */
function placesOf({ edit }: EditFacts): Place[] {
  const places =
    knownPlaces.get(edit) ??
    (edit.touchesSource ? placesIn(edit) : [])
      .filter(({ names }, index) => index < MOST_PLACES || names.length === 0)
      .slice(0, 2 * MOST_PLACES);
  knownPlaces.set(edit, places);
  return places;
}

/** The most exact of them, each name once. */
function namesOf(places: readonly Place[]): string[] {
  const exact = places.filter(
    (outer) => !places.some((inner) => inner.names.length > outer.names.length && contains(outer, inner)),
  );
  return [...new Set(exact.map(nameOfPlace))];
}

// Each part is compared with that of every rival.
const knownParts = new WeakMap<SourceEdit, Map<string, Fingerprint>>();

function partIn({ edit, fingerprint }: EditFacts, place: Place): Fingerprint | undefined {
  const runs = runsIn(edit, place);
  if (!runs || runs.length === edit.runs.length) return runs && fingerprint;
  const parts = knownParts.get(edit) ?? new Map<string, Fingerprint>();
  const key = runs.map((run) => edit.runs.indexOf(run)).join();
  knownParts.set(edit, parts.set(key, parts.get(key) ?? fingerprintOf(withRuns(edit, runs))));
  return parts.get(key);
}

function agreement({ mine, rivals, allies }: Standing, helps: boolean): string | undefined {
  if (!mine.edit.touchesSource) return undefined;
  const total = rivals.length + 1;
  const shared = (allies.length > 1 ? placesOf(mine) : []).flatMap((place) => {
    const [own, theirs] = [partIn(mine, place), rivals.map((rival) => partIn(rival, place))];
    if (!own || theirs.includes(undefined)) return [];
    const alike = theirs.filter((part) => part && likeness(own, part) >= SAME_APPROACH);
    const isSame =
      alike.every((part) => part && sameEdit(own, part)) &&
      [mine, ...rivals].every(({ edit }) => isAllKnown(edit, place));
    const way = isSame ? 'the same way' : 'in similar ways';
    return alike.length > 0 ? { place, way, count: alike.length + 1 } : [];
  });
  const [widest] = shared.sort((a, b) => b.count - a.count);
  if (widest) {
    const text = `${widest.count} of ${total} change \`${nameOfPlace(widest.place)}\` ${widest.way}`;
    return helps ? text : widest.count * 2 <= total ? `only ${text}` : undefined;
  }
  const overlap = Math.round(100 * Math.max(...rivals.map((rival) => similarity(mine.fingerprint, rival.fingerprint))));
  if (helps) return overlap > 0 ? `its edit overlaps the nearest rival's by ${overlap}%` : undefined;
  if (overlap >= 100 * SAME_APPROACH || allies.length > 1) return undefined;
  return overlap > 0 ? `its edit overlaps the nearest rival's by only ${overlap}%` : "its edit is like no rival's";
}

function place({ mine, rivals }: Standing, helps: boolean): string | undefined {
  const total = rivals.length + 1;
  const theirs = rivals.map(({ edit }) => edit);
  const commonest = (places: Place[]): { name: string; count: number } | undefined =>
    places
      .map((place) => ({ place, name: nameOfPlace(place), count: editorsOf([mine.edit, ...theirs], place) ?? 0 }))
      .filter(({ count }) => count * 2 > total)
      .sort((a, b) => b.place.names.length - a.place.names.length || b.count - a.count)[0];
  if (helps) {
    const shared = commonest(placesOf(mine));
    return shared && `edits \`${shared.name}\`, as ${shared.count} of ${total} do`;
  }
  const alone = namesOf(placesOf(mine).filter((place) => editorsOf(theirs, place) === 0));
  const missed = commonest(rivals.flatMap(placesOf).filter((place) => editorsOf([mine.edit], place) === 0));
  const differences = [
    alone.length > 0 && `this one alone edits ${quoted(alone)}`,
    missed && `it leaves out \`${missed.name}\`, which ${missed.count} of ${total} change`,
  ];
  return differences.filter(Boolean).join('; ') || undefined;
}

function issue({ mine, rivals }: Standing, helps: boolean): string | undefined {
  const named = (facts: EditFacts): Place[] =>
    placesOf(facts).filter(({ path, names }) =>
      names.length ? namesCode(mine.issue, names) : namesFile(mine.issue, path),
    );
  const used = ({ mentions }: EditFacts): string[] => [
    ...mentions.addedNames.filter((name) => namesCode(mine.issue, [name])),
    ...mentions.strings,
  ];
  const setsApart = <T>(view: (facts: EditFacts) => T[], lacks: (facts: EditFacts, item: T) => boolean): T[] =>
    helps
      ? view(mine).filter((item) => rivals.some((rival) => lacks(rival, item)))
      : [...new Set(rivals.flatMap(view))].filter((item) => lacks(mine, item));
  const places = namesOf(setsApart(named, ({ edit }, place) => editorsOf([edit], place) === 0));
  if (places.length) return `${helps ? 'edits' : 'does not edit'} ${quoted(places)}, which the issue names`;
  const names = setsApart(used, (facts, name) => !writes(facts, name));
  if (names.length) return `${helps ? 'uses' : 'unlike a rival, does not use'} ${quoted(names)} from the issue`;
  const percent = ({ mentions }: EditFacts): number => 100 * mentions.addedWordShare;
  const [own, theirs] = [Math.round(percent(mine)), Math.round(mean(rivals.map(percent)))];
  // Otherwise this is not what moved it, and saying so would mislead.
  if (helps ? own <= theirs : own >= theirs) return undefined;
  return `${own}% of the words it adds are in the issue, against ${theirs}% for its rivals`;
}

/** Also inside a string or a longer name. */
function writes({ addedLines }: EditFacts, token: string): boolean {
  return addedLines.some(({ text }) => text.includes(token.replace(/^"|"$/g, '')));
}

function size({ mine, rivals }: Standing, helps: boolean): string | undefined {
  const lines = ({ edit, addedLines, removedLines }: EditFacts): number =>
    edit.touchesSource ? addedLines.length + removedLines.length : 0;
  const [own, typical] = [lines(mine), rivals.map(lines).sort((a, b) => a - b)[rivals.length >> 1] ?? 0];
  // Longer patches are right more often in the training data, but length is nothing to choose one for.
  if (own === 0 || (helps ? own >= typical : own <= typical)) return undefined;
  return `changes ${plural(own, 'line')} of code in ${plural(mine.edit.runs.length, 'place')}; a typical rival changes ${typical}`;
}

function flawsOf(facts: EditFacts): string[] {
  const { edit, flaws, isFitted } = facts;
  if (!edit.touchesSource) return ['changes no source code, only tests, docs, comments or scripts'];
  const timesWritten = (name: string): number => facts.addedLines.filter(({ text }) => text.includes(name)).length;
  const unused = flaws.unusedDefinitions.filter((name) => timesWritten(name) === 1);
  const lost = flaws.lostDefinitions.filter((name) => timesWritten(name) === 0);
  // The first three are guesses from a few lines. Review has the last word where it had the whole file.
  return [
    !isFitted && flaws.unbalancedBrackets && 'seems to leave brackets unbalanced',
    !isFitted && flaws.badIndentation && 'seems to be wrongly indented',
    !isFitted && flaws.unreachableLines && 'seems to leave a line unreachable',
    flaws.repeatedNeighbours && 'repeats the line next to it',
    unused.length && `defines ${quoted([...new Set(unused)])} without using it`,
    lost.length && `removes the definition of ${quoted([...new Set(lost)])}`,
  ].filter((flaw) => typeof flaw === 'string');
}

function flaws({ mine }: Standing, helps: boolean): string | undefined {
  const own = flawsOf(mine);
  return helps || own.length === 0 ? undefined : listOf(own);
}

function findings({ mine }: Standing, helps: boolean): string | undefined {
  const rules = [...new Set(mine.faults.findings.map(({ rule }) => rule))];
  return helps || rules.length === 0 ? undefined : `review finds ${quoted(rules, 3)}`;
}

const SENTENCES: Record<Family, (standing: Standing, helps: boolean) => string | undefined> = {
  agreement,
  place,
  issue,
  size,
  flaws,
  findings,
};
