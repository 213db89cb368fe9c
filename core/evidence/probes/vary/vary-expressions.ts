import { shuffled } from '../../../support/shuffle';
import { giftsOf, isInScope, needsOf, originOf, placeOf, type Gift } from './donors';
import type { Naming } from './naming';
import type { Specimen } from './specimen';
import { expressionOf, type Program } from './statements';
import { adding, offered, replacing, swapping, type Offer, type Site, type Step } from './steps';
import {
  argumentListOf,
  argumentsOf,
  calledName,
  calleeOf,
  isLiteral,
  isVariable,
  keyOf,
  operandText,
  type Term,
} from './terms';
import { filled } from './literals';

const MOST_GIFTS = 10;
const FORMS = ['-$', '2*$', '$**2', '1/$', '$ + 1', '$/2', '$**-2'];

const isCompound = ({ kind }: Term): boolean => kind === 'operation' || kind === 'unary';

function distinct(gifts: readonly Gift[], seed: string): Gift[] {
  return shuffled([...new Map(gifts.map((gift) => [gift.term.text, gift])).values()], ({ term }) => term.text, seed);
}

/** What other scripts have in the same place, and what they pass by name to the same function. */
function borrowed(specimen: Specimen, byPlace: ReadonlyMap<string, Gift[]>, seed: string): Step[] {
  const { program, dialect } = specimen;
  const offers = (site: Site, place: string): Offer[] =>
    distinct(byPlace.get(place) ?? [], seed)
      .slice(0, MOST_GIFTS)
      .flatMap((gift) => {
        const needs = needsOf(gift, program, site.at, dialect);
        const text = site.term.parent?.kind === 'member' ? operandText(gift.term) : gift.term.text;
        // Other steps vary a literal as well, and know more about its type.
        const isPlain = isLiteral(gift.term) && isLiteral(site.term);
        const distance = 1 + 0.1 * (needs?.length ?? 0) + (isPlain && gift.term.kind !== site.term.kind ? 0.8 : 0);
        return needs
          ? {
              text,
              needs,
              distance,
              aim: isPlain ? (place.endsWith(' item') ? -0.8 : -0.2) : specimen.aimAt(gift.origin) / 2,
            }
          : [];
      });
  return specimen.sites.flatMap((site) => {
    const { term } = site;
    const place = placeOf(term);
    const isModule =
      term.parent?.kind === 'member' &&
      term.kind === 'name' &&
      specimen.program.all.some(({ isImport, binds }) => isImport && binds.has(term.text));
    const isOwnName =
      term.kind === 'string' &&
      term.parent?.parent?.parent?.kind === 'binding' &&
      specimen.binds(/\w+/.exec(term.text)?.[0] ?? '');
    const isBuiltin = dialect.builtins.has(place?.split(' ')[0] ?? '');
    const steps =
      place && place !== 'operand' && !isModule && !isOwnName && !isBuiltin
        ? offered('borrowed', site, offers(site, place))
        : [];
    const list = term.kind === 'call' ? argumentListOf(term) : undefined;
    if (!list) return steps;
    const given = argumentsOf(term).filter(({ kind }) => kind === 'entry');
    const added = offers(site, `${calledName(term)} option`).flatMap(({ text, ...rest }): Step[] => {
      if (given.some((one) => text.replace(/\s*=[^]*/, '') === keyOf(one))) return [];
      const instead = given.slice(0, 1).map((one) => replacing({ at: site.at, term: one }, text));
      return [adding({ at: site.at, term: list }, text), ...instead].map((edit) => ({
        family: 'borrowed option',
        edits: [edit],
        ...rest,
      }));
    });
    return [...steps, ...added];
  });
}

/** Another function of one value, which other scripts apply to the same kind of value. */
function otherFunctions(
  specimen: Specimen,
  gifts: readonly Gift[],
  isAlgebraic: (term: Term, program: Program) => boolean,
  seed: string,
): Step[] {
  const outers = gifts.flatMap((gift) => {
    const call = gift.term.parent?.parent;
    const callee = call?.kind === 'call' && argumentsOf(call).length === 1 ? calleeOf(call) : undefined;
    const isFunction =
      callee?.kind === 'name' && !specimen.dialect.builtins.has(callee.text) && isAlgebraic(gift.term, gift.program);
    return isFunction
      ? { ...gift, term: callee, place: call?.parent && call.parent.kind !== 'binding' ? 'inner' : 'outer' }
      : [];
  });
  return specimen.ofKind('call').flatMap(({ at, term }) => {
    const [callee, [only, ...more]] = [calleeOf(term), argumentsOf(term)];
    if (callee?.kind !== 'name' || !only || more.length > 0 || !isAlgebraic(only, specimen.program)) return [];
    const place = term.parent && term.parent.kind !== 'binding' ? 'inner' : 'outer';
    const offers = distinct(
      outers.filter((one) => one.place === place),
      seed,
    )
      .slice(0, MOST_GIFTS)
      .flatMap((gift) => {
        const needs = needsOf(gift, specimen.program, at, specimen.dialect);
        return needs ? { text: gift.term.text, needs, distance: 1.2, aim: specimen.aimAt(gift.term.text) / 2 } : [];
      });
    return offered('function', { at, term: callee }, offers);
  });
}

/** Where objects are combined with operators, as formulas are: other operands, other operators, and more or less around them. */
function algebra(specimen: Specimen, gifts: readonly Gift[], naming: Naming, seed: string): Step[] {
  const { program, dialect } = specimen;
  const isObject = (term: Term): boolean => /^(name|call|member|operation|unary|index)$/.test(term.kind);
  const isArithmetic = ({ parent }: Term): boolean =>
    parent?.type === 'binary_operator' || parent?.type === 'unary_operator';
  const operands = gifts.filter(
    ({ term, origin }) => isObject(term) && isArithmetic(term) && !/^(string|list|number)$/.test(origin),
  );
  const origins = new Set(operands.map(({ origin }) => origin.toLowerCase().replace(/s$/, '')));
  if (dialect.operators.length === 0 || origins.size === 0) return [];
  const isAlgebraic = (term: Term, owner: Program): boolean =>
    isObject(term) && (isCompound(term) || origins.has(originOf(term, owner).toLowerCase().replace(/s$/, '')));
  const formulas = gifts.filter(({ term, program: owner }) => isAlgebraic(term, owner));
  const places = new Set(formulas.map(({ place }) => place));
  const atoms = distinct(
    formulas.filter(({ term }) => term.kind === 'name'),
    seed,
  );

  const steps = specimen.sites.flatMap((site): Step[] => {
    const { at, term } = site;
    const place = placeOf(term);
    const isBound =
      term.parent?.kind === 'binding' && expressionOf(program.all[at] ?? program.all[0]!) === term && isCompound(term);
    const fits =
      term.kind === 'number'
        ? places.has(place ?? '')
        : isAlgebraic(term, program) && (term.kind !== 'name' || isVariable(term));
    if (!fits || isInScope(term) || !(place ?? (isBound || term === specimen.observed?.term))) return [];
    const lent = (from: readonly Gift[], distance: number): Offer[] =>
      from.flatMap((gift) => {
        const needs = needsOf(gift, program, at, dialect);
        return needs
          ? {
              text: gift.term.text,
              needs,
              distance: distance + 0.1 * needs.length,
              aim: specimen.aimAt(gift.origin) / 2,
            }
          : [];
      });
    const names = lent(atoms.filter((atom) => atom.term.text !== term.text).slice(0, 4), 1.1);
    const isWhole = term === specimen.observed?.term;
    const others = isWhole
      ? []
      : lent(
          shuffled(distinct(formulas, seed).slice(0, 40), (gift) => gift.term.text, `${term.start}`).slice(0, 4),
          1.3,
        );
    const types = specimen.hinted('type').flatMap(({ value, aim }) => {
      const named = naming.ofName(value, program);
      return named ? { ...named, aim: aim * 0.7, distance: 1.5 } : [];
    });
    const constants = specimen.hinted('member').flatMap(({ value, aim }) => {
      const [holder = '', member = ''] = value.split('.');
      const named = naming.ofName(holder, program);
      return named ? { text: `${named.text}.${member}`, needs: named.needs, aim: aim * 0.7, distance: 1.2 } : [];
    });
    const instead = isWhole ? [] : offered('operand', site, [...names, ...others, ...constants]);
    if (term.kind === 'number') return instead;
    const own = operandText(term);
    const wrapped = [
      ...FORMS.map((form): Offer => ({ text: filled(form, form === '$ + 1' ? term.text : own), distance: 1.1 })),
      ...names
        .slice(0, 2)
        .flatMap((name) =>
          [
            `${own}*${name.text}`,
            `${name.text}/${own}`,
            `${own} + ${name.text}`,
            `${own}**${name.text}`,
            `${name.text} - ${own}`,
          ].map((text) => ({ ...name, text, distance: name.distance + 0.1 })),
        ),
    ];
    const typed = types.flatMap((type) =>
      [term.text, `${term.text}, ${names[0]?.text ?? '2'}`].map((passed) => ({
        ...type,
        needs: [...type.needs, ...(names[0]?.needs ?? [])],
        text: `${type.text}(${passed})`,
      })),
    );
    const [left, right] = term.parts;
    const operators = left && right && term.type === 'binary_operator' ? dialect.operators : [];
    return [
      ...instead,
      ...offered('formula', site, wrapped),
      ...offered('hinted type', site, isWhole ? [] : typed),
      ...offered('operand', site, isWhole ? [] : ['0', '1', '-1', '2'].map((text) => ({ text, distance: 1.3 }))),
      ...offered(
        'part',
        site,
        (isCompound(term) ? term.parts : term.kind === 'call' && !isWhole ? argumentsOf(term).slice(0, 1) : [])
          .filter((part) => !isLiteral(part) && part.kind !== 'entry')
          .map(({ text }) => ({ text, distance: 1 })),
      ),
      ...offered(
        'operator',
        site,
        operators.map((sign) => ({
          text: `${left && operandText(left)} ${sign} ${right && operandText(right)}`,
          distance: 1.2,
        })),
      ),
      ...(left && right && term.kind === 'operation'
        ? [{ family: 'operator', distance: 1, edits: swapping(at, left, right) }]
        : []),
    ];
  });
  return [...steps, ...otherFunctions(specimen, gifts, isAlgebraic, seed)];
}

export function expressionSteps(specimen: Specimen, pool: readonly Program[], naming: Naming, seed: string): Step[] {
  const gifts = [...pool, specimen.program].flatMap(giftsOf);
  const byPlace = new Map<string, Gift[]>();
  for (const gift of gifts) byPlace.set(gift.place, [...(byPlace.get(gift.place) ?? []), gift]);
  return [...borrowed(specimen, byPlace, seed), ...algebra(specimen, gifts, naming, seed)];
}
