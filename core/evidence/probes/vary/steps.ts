import type { Script } from '../script';
import type { Program, Site } from './statements';
import type { Term } from './terms';

export interface Edit {
  at: number;
  start: number;
  end: number;
  text: string;
}

/** One natural change to a script. Steps that touch different places can be taken together. */
export interface Step {
  /** Steps of a family are alike, so that the families take turns. */
  family: string;
  edits: Edit[];
  distance: number;
  /** From 0 to 1: how much it aims at what the candidates do differently. */
  aim?: number;
  /** Imports and definitions that must come first. */
  needs?: readonly string[];
  /** Statements to observe after the last. */
  then?: readonly string[];
}

/** Text to put in a value's place. */
export type Offer = Pick<Step, 'distance' | 'aim' | 'needs'> & { text: string };

export function replacing({ at, term }: Site, text: string): Edit {
  const { parent, field } = term;
  const isOperand =
    /^(operation|unary)$/.test(parent?.kind ?? '') || (parent?.kind === 'member' && parent.start === term.start);
  const isLoose = /^-|^[\w.]+\s*[-+*/]/.test(text) || (/^\d/.test(text) && parent?.kind === 'member');
  const isExponent = field === 'right' && /^-[\d.]+$/.test(text) && parent?.text.includes('**');
  return { at, start: term.start, end: term.end, text: isOperand && isLoose && !isExponent ? `(${text})` : text };
}

export function inserting(at: number, offset: number, text: string): Edit {
  return { at, start: offset, end: offset, text };
}

/** Puts a form around a term, and leaves the term open to other steps. */
export function wrapping({ at, term }: Site, form: string): Edit[] {
  const [before = '', after = ''] = form.split('$');
  return [inserting(at, term.start, before), inserting(at, term.end, after)].filter(({ text }) => text !== '');
}

/** Adds an item to a list, a map or a call's arguments. */
export function adding({ at, term }: Site, text: string, position = term.parts.length): Edit {
  const [previous, next] = [term.parts[position - 1], term.parts[position]];
  if (previous) return inserting(at, previous.end, `, ${text}`);
  return next
    ? inserting(at, next.start, `${text}, `)
    : inserting(at, term.end - 1, term.type === 'tuple' ? `${text},` : text);
}

/** Removes the items `from` to `to`, which is not included, of a list, a map or a call's arguments. */
export function removing({ at, term }: Site, from: number, to = from + 1): Edit {
  const { parts, type } = term;
  const [previous, next] = [parts[from - 1], parts[to]];
  if (!previous && !next) return { at, start: term.start + 1, end: term.end - 1, text: '' };
  if (type === 'tuple' && parts.length - (to - from) === 1)
    return { at, start: term.start, end: term.end, text: `(${(previous ?? next)?.text ?? ''},)` };
  return next
    ? { at, start: parts[from]?.start ?? 0, end: next.start, text: '' }
    : { at, start: previous?.end ?? 0, end: parts[to - 1]?.end ?? 0, text: '' };
}

export function swapping(at: number, first: Term, second: Term): Edit[] {
  return [replacing({ at, term: first }, second.text), replacing({ at, term: second }, first.text)];
}

export function offered(family: string, site: Site, offers: readonly Offer[]): Step[] {
  return offers
    .filter(({ text }) => text !== site.term.text)
    .map(({ text, ...rest }) => ({ family, edits: [replacing(site, text)], ...rest }));
}

/** The families that choose what is observed. */
const LOOKS = new Set(['side', 'method', 'again', 'view']);

function collide(a: Edit, b: Edit): boolean {
  if (a.at !== b.at) return false;
  // Commas would be lost or doubled where one takes items away beside the other.
  const isTouchy = a.text === '' || b.text === '';
  return isTouchy
    ? a.start <= b.end && b.start <= a.end
    : (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);
}

/** Undefined if they touch the same place. */
export function together(first: Step, second: Step): Step | undefined {
  if (
    first.edits.some((a) => second.edits.some((b) => collide(a, b))) ||
    [first, second].every(({ family }) => LOOKS.has(family))
  )
    return undefined;
  return {
    family: [first.family, second.family].find((family) => LOOKS.has(family)) ?? 'several',
    edits: [...first.edits, ...second.edits],
    distance: first.distance + second.distance,
    aim: Math.max(first.aim ?? 0, second.aim ?? 0),
    needs: [...(first.needs ?? []), ...(second.needs ?? [])],
    then: first.then ?? second.then,
  };
}

/** The set-up stays shared as far as the step leaves it alone. */
export function taken(
  { all, setupLength }: Program,
  { edits, needs = [], then = [] }: Pick<Step, 'edits' | 'needs' | 'then'>,
): Script {
  const texts = all.map(({ text }) => text);
  for (const { at, start, end, text } of edits.toSorted((a, b) => b.start - a.start || b.end - a.end)) {
    const old = texts[at] ?? '';
    texts[at] = old.slice(0, start) + text + old.slice(end);
  }
  const firstEdited = Math.min(all.length - 1, ...edits.map(({ at }) => at));
  const added = [...new Set(needs)].filter((text) => !texts.slice(0, firstEdited).includes(text));
  const isImport = (text: string): boolean => /^(import|from) |\brequire\(/.test(text);
  const shared = Math.min(setupLength, firstEdited);
  texts.splice(firstEdited, 0, ...added.filter((text) => !isImport(text)));
  texts.splice(shared, 0, ...added.filter(isImport));
  return { setup: texts.slice(0, shared), statements: [...texts.slice(shared), ...then].filter((text) => text !== '') };
}
