import { shuffled } from '../../../support/shuffle';
import type { Dialect } from './dialects';
import { liveSites, neededBy } from './slice';
import type { Specimen } from './specimen';
import { boundValue, type Program, type Statement, type Site } from './statements';
import type { Offer } from './steps';
import { argumentsOf, calledName, isLiteral, isScope, isVariable, keyOf, passedTo, within, type Term } from './terms';

/** A term of another script. */
export interface Gift extends Site {
  program: Program;
  place: string;
  /** The functions that made it and its parts. */
  origin: string;
}

const LONGEST_GIFT = 100;
const MOST_NEEDS = 4;

/** Where a value stands, in words that are the same in every script: an argument of a function, or what a method is called on. */
export function placeOf(term: Term): string | undefined {
  const { parent, field } = term;
  const call = passedTo(term);
  if (term.kind === 'entry' || field === 'name') return undefined;
  if (call) return `${calledName(call)} ${parent?.kind === 'entry' ? keyOf(parent) : argumentsOf(call).indexOf(term)}`;
  if (parent?.kind === 'member' && parent.start === term.start) return `.${parent.parts.at(-1)?.text ?? ''}`;
  if (parent?.type === 'parenthesized_expression') return placeOf(parent) ?? 'operand';
  return parent?.kind === 'operation' || parent?.kind === 'unary'
    ? 'operand'
    : parent?.kind === 'list'
      ? `${placeOf(parent) ?? ''} item`
      : undefined;
}

/** The function that made a value, or else its own name. */
export function originOf(term: Term, program: Program): string {
  const binder = isVariable(term)
    ? program.all.findLast(({ binds, isImport }) => !isImport && binds.has(term.text))
    : undefined;
  const value = binder ? (boundValue(program, term.text) ?? binder.terms[0]?.parts.at(-1) ?? term) : term;
  return value.kind === 'call'
    ? calledName(value)
    : value.kind === 'operation' || value.kind === 'unary'
      ? 'operation'
      : value.kind === 'name' || value.kind === 'member'
        ? value.text
        : value.kind;
}

export function isInScope({ parent }: Term): boolean {
  return parent !== undefined && (isScope(parent) || isInScope(parent));
}

const known = new WeakMap<Statement, Gift[]>();

export function giftsOf(program: Program, dialect: Dialect): Gift[] {
  const last = program.all.at(-1) as Statement;
  const kept = known.get(last);
  if (kept?.[0]?.program.all.every((statement, at) => statement === program.all[at])) return kept;
  const gifts = liveSites(program, dialect).flatMap((site) => {
    const { term } = site;
    const place =
      term.type === 'keyword_argument' && term.parent?.parent
        ? `${calledName(term.parent.parent)} option`
        : placeOf(term);
    const isUsable =
      place && term.text.length <= LONGEST_GIFT && term.type !== 'parenthesized_expression' && !isInScope(term);
    return isUsable ? { ...site, program, place, origin: originOf(term, program) } : [];
  });
  known.set(last, gifts);
  return gifts;
}

/** The statements that a gift needs in another script, or undefined if it cannot live there. The host's own variables stand in for the donor's. */
function needsOf({ term, at, program }: Gift, host: Program, before: number, dialect: Dialect): string[] | undefined {
  if (isLiteral(term)) return [];
  const has = (name: string): boolean => host.all.slice(0, before).some(({ binds }) => binds.has(name));
  const used = within(term).filter(
    (one) => isVariable(one) && (!isInScope(one) || program.all[at]?.uses.has(one.text)),
  );
  const names = new Set(used.map(({ text }) => text).filter((name) => !has(name)));
  if (host.all.slice(before).some(({ binds }) => [...names].some((name) => binds.has(name)))) return undefined;
  const isInHost = ({ text }: Statement): boolean => host.all.slice(0, before).some((own) => own.text === text);
  const needed = neededBy({ all: program.all, setupLength: 0 }, names, at, dialect).map(
    (index) => program.all[index] as Statement,
  );
  const isUnbound = [...names].some((name) => !dialect.builtins.has(name) && !has(name));
  const open = isUnbound ? program.all.filter((one) => one.isOpen && !isInHost(one)) : [];
  // Another test's set-up cannot be added to this one's.
  if (open.some(({ terms }) => terms[0]?.kind !== 'import')) return undefined;
  const needs = [...open, ...needed].filter((one) => !isInHost(one));
  const clashes =
    dialect.name !== 'python' &&
    needs.some(({ binds }) => [...binds].some((name) => host.all.some((own) => own.binds.has(name))));
  return clashes || needs.filter(({ isImport }) => !isImport).length > MOST_NEEDS
    ? undefined
    : needs.map(({ text }) => text);
}

/** A gift for use in statement `at`. The more it brings along, the further it is. */
export function lent(gift: Gift, specimen: Specimen, at: number, distance: number): Offer | undefined {
  const needs = needsOf(gift, specimen.program, at, specimen.dialect);
  return (
    needs && {
      text: gift.term.text,
      needs,
      distance: distance + 0.1 * needs.length,
      aim: specimen.aimAt(gift.origin) / 2,
    }
  );
}

/** One for each text, in a seeded order. */
export function distinct(gifts: readonly Gift[], seed: string): Gift[] {
  return shuffled([...new Map(gifts.map((gift) => [gift.term.text, gift])).values()], ({ term }) => term.text, seed);
}
