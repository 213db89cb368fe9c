import { posix } from 'node:path';
import type { Callable } from './callables';
import type { Naming } from './naming';
import { samplesOf } from './samples';
import type { Specimen } from './specimen';
import type { Site } from './statements';
import { adding, removing, replacing, swapping, type Edit, type Offer, type Step } from './steps';
import {
  argumentListOf,
  argumentsOf,
  calledName,
  calleeOf,
  isLiteral,
  keyOf,
  lastNameOf,
  valueOf,
  type Term,
} from './terms';
import { shapesOf, type Slot } from './types';

const MOST_VALUES = 5;
const MOST_SIBLINGS = 8;

const isNamed = ({ type }: Term): boolean => type === 'keyword_argument';

/** Parameters and keys of options that the call leaves out. */
function options(specimen: Specimen, list: Site, callable: Callable, isTarget: boolean): Step[] {
  const { dialect } = specimen;
  const passed = list.term.parts;
  const positional = passed.filter((one) => !isNamed(one));
  const given = new Set(passed.filter(isNamed).map(keyOf));
  const steps = (slot: Slot, edit: (text: string) => Edit): Step[] =>
    samplesOf(slot, dialect)
      .slice(0, Math.max(MOST_VALUES, slot.choices.length))
      .map(({ text, needs, distance }) => ({
        family: 'option',
        edits: [edit(text)],
        needs,
        distance,
        aim: 0.6 * specimen.aimAt(slot.name) - (isTarget ? 0 : 0.3),
      }));
  return callable.parameters.flatMap((parameter, index) => {
    const { name, rest, namedOnly, keys = [] } = parameter;
    const isPassed = given.has(name) || (!rest && !namedOnly && index < positional.length);
    if (rest === 'positional') {
      const last = positional.length > index ? positional.at(-1) : undefined;
      const texts = last?.kind === 'number' ? ['0', '5', '-1', '2'] : last ? [last.text] : [];
      return texts.flatMap((text) =>
        [...new Set([index, positional.length])].map((position) => ({
          family: 'more',
          distance: 1,
          edits: [adding(list, text, position)],
        })),
      );
    }
    if (dialect.name === 'python') {
      const slots = rest ? keys.filter((key) => !given.has(key.name)) : isPassed ? [] : [parameter];
      return slots
        .filter((slot) => !slot.name.startsWith('_'))
        .flatMap((slot) => steps(slot, (text) => adding(list, `${slot.name}=${text}`)));
    }
    const object = passed[index];
    if (object?.kind === 'map')
      return keys
        .filter((key) => !object.parts.some((entry) => keyOf(entry) === key.name))
        .flatMap((key) => steps(key, (text) => adding({ at: list.at, term: object }, `${key.name}: ${text}`)));
    if (isPassed || dialect.isTyped) return [];
    const gap = 'undefined, '.repeat(index - positional.length);
    return keys.length > 0
      ? keys.flatMap((key) => steps(key, (text) => adding(list, `${gap}{ ${key.name}: ${text} }`)))
      : steps(parameter, (text) => adding(list, gap + text));
  });
}

/** Fewer arguments, the same in another order, and a named one under another name. */
function rearranged(specimen: Specimen, list: Site, callable: Callable | undefined): Step[] {
  const { at, term } = list;
  const step = (distance: number, edits: Edit[], aim = 0): Step => ({ family: 'arguments', distance, edits, aim });
  const given = term.parts.filter(isNamed).map(keyOf);
  return term.parts.flatMap((argument, index) => {
    const [next, slot] = [term.parts[index + 1], specimen.slotOf(valueOf(argument))];
    const isOptional =
      callable?.parameters.find((one) => one === slot)?.optional ??
      (isNamed(argument) || (index > 0 && !specimen.dialect.isTyped));
    const dropped =
      isOptional && (isNamed(argument) || !next)
        ? [step(slot || isNamed(argument) ? 1 : 1.6, [removing(list, index)])]
        : [];
    const [key] = argument.parts;
    if (isNamed(argument) && key) {
      const alike = (callable?.parameters ?? []).filter(
        ({ name, type, defaultValue, rest }, position) =>
          !rest &&
          position >= term.parts.length - given.length &&
          !given.includes(name) &&
          type === slot?.type &&
          defaultValue === slot.defaultValue,
      );
      return [
        ...dropped,
        ...alike.map(({ name }) =>
          step(slot?.type ? 1 : 1.8, [replacing({ at, term: key }, name)], 0.3 + specimen.aimAt(name) / 2),
        ),
      ];
    }
    if (!next || isNamed(next)) return dropped;
    const [first, second] = [specimen.resolved(argument), specimen.resolved(next)];
    const isSameType =
      slot?.type === specimen.slotOf(next)?.type &&
      first.kind === second.kind &&
      !slot?.choices.length &&
      !specimen.slotOf(next)?.choices.length;
    if (!isSameType) return dropped;
    const isSameShape = first.kind !== 'list' || first.parts[0]?.kind === second.parts[0]?.kind;
    const distance = isSameShape ? 1 : 2.5;
    return [
      ...dropped,
      step(distance, swapping(at, argument, next), 0.4),
      step(distance + 0.1, [replacing({ at, term: next }, argument.text)]),
      step(distance + 0.1, [replacing({ at, term: argument }, next.text)]),
    ];
  });
}

/** How far a call's arguments are from fitting another function, or undefined if they cannot. */
function misfitOf(specimen: Specimen, passed: readonly Term[], sibling: Callable): number | undefined {
  const kindOf = {
    string: /string|bytes|literal|key|iterable/,
    number: /integer|natural|fraction/,
    boolean: /boolean/,
    list: /list|iterable/,
    map: /map/,
  };
  let misfit = 0;
  for (const [index, argument] of passed.entries()) {
    const own = specimen.slotOf(argument);
    const other = sibling.parameters[index] ?? sibling.parameters.find(({ rest }) => rest === 'positional');
    const value = specimen.resolved(argument);
    const pattern = Object.entries(kindOf).find(([kind]) => kind === value.kind)?.[1];
    if (
      !other ||
      (own && own.name === other.name && own.type === other.type) ||
      (other.type && own?.type === other.type)
    )
      continue;
    const fits = shapesOf(other.type).some(({ is }) =>
      is === 'any' ? true : pattern ? pattern.test(is) : !specimen.dialect.isTyped,
    );
    if (!fits || (specimen.dialect.isTyped && !isLiteral(argument))) return undefined;
    misfit += other.type ? 0.1 : own?.name === other.name ? 0 : 0.4;
  }
  return misfit;
}

/** The other changed functions, and their public callers, with the same arguments. */
function siblings(specimen: Specimen, site: Site, list: Site, naming: Naming): Step[] {
  const callee = calleeOf(site.term);
  const [name, own] = [lastNameOf(callee), specimen.callableOf(site.term)];
  if (!callee || !name || !own) return [];
  const isMember = ({ form }: Callable): boolean => form === 'method' || form === 'static';
  const others = specimen.targets.filter(
    (one) =>
      one.isPublic &&
      one.name !== own.name &&
      !one.name.startsWith('__') &&
      (isMember(own) ? isMember(one) && one.owner === own.owner : one.form === own.form),
  );
  const passed = list.term.parts;
  const positional = passed.filter((one) => !isNamed(one));
  return others.slice(0, MOST_SIBLINGS).flatMap((sibling) => {
    const places = sibling.parameters.some(({ rest }) => rest === 'positional')
      ? Infinity
      : sibling.parameters.filter(({ rest, namedOnly }) => !rest && !namedOnly).length;
    const takes = (key: string): boolean => sibling.parameters.some((one) => one.name === key || one.rest === 'named');
    const kept =
      positional.length > places || !passed.filter(isNamed).map(keyOf).every(takes)
        ? positional.slice(0, places)
        : passed;
    const misfit = misfitOf(specimen, positional.slice(0, places), sibling);
    const isThroughModule =
      callee.kind === 'member' &&
      (specimen.dialect.name === 'python'
        ? naming.isOffered(sibling, callee.parts[0]?.text ?? '')
        : posix.dirname(own.path) === posix.dirname(sibling.path));
    const named =
      isThroughModule || isMember(own) ? { text: sibling.name, needs: [] } : naming.of(sibling, specimen.program);
    if (misfit === undefined || !named || (passed.length > 0 && kept.length === 0)) return [];
    const edits = [
      replacing({ at: site.at, term: isThroughModule || isMember(own) ? name : callee }, named.text),
      ...(kept.length < passed.length ? [removing(list, kept.length, passed.length)] : []),
    ];
    const lacking = sibling.parameters
      .slice(positional.length)
      .filter((one) => !one.optional && !kept.some((argument) => isNamed(argument) && keyOf(argument) === one.name));
    const samples = lacking.map((slot) => samplesOf(slot, specimen.dialect));
    if (samples.some(({ length }) => length === 0)) return [];
    const fillings: Offer[][] =
      lacking.length === 0 ? [[]] : [0, 1].map((turn) => samples.map((offers) => (offers[turn] ?? offers[0]) as Offer));
    return fillings.map((filling) => ({
      family: 'sibling',
      distance:
        (sibling.steps === 0 ? 0.6 : 1) + misfit + filling.reduce((sum, { distance }) => sum + distance - 0.9, 0),
      aim: 0.5 - 0.2 * sibling.steps - (specimen.isTarget(site.term) ? 0 : 0.5),
      edits: filling.length
        ? [...edits, adding(list, filling.map(({ text }) => text).join(', '), positional.length)]
        : edits,
      needs: [...named.needs, ...filling.flatMap(({ needs = [] }) => needs)],
    }));
  });
}

/** Named arguments that the diffs pass, and the flags that they ask about, for a function that takes any. */
function hintedOptions(specimen: Specimen, list: Site, call: Term, callable: Callable | undefined): Step[] {
  if (specimen.dialect.name !== 'python' || specimen.dialect.builtins.has(calledName(call))) return [];
  if (callable ? !callable.parameters.some(({ rest }) => rest === 'named') : !list.term.parts.some(isNamed)) return [];
  const makesName = list.term.parts[0]?.kind === 'string' && call.parent?.kind === 'binding';
  const flags = specimen.hinted('name').filter(({ value }) => makesName && /^is_[a-z]+$/.test(value));
  const hints = [
    ...flags.flatMap(({ value, aim }) =>
      specimen.dialect.booleans.map((flag, isSet) => ({
        value: `${value.slice(3)}=${flag}`,
        aim: aim - (isSet ? 0 : 0.3),
      })),
    ),
    ...(makesName ? [] : specimen.hinted('option')),
  ];
  const named = list.term.parts.filter(isNamed);
  return hints
    .filter(({ value }) => !named.some((one) => value.startsWith(`${keyOf(one)}=`)))
    .map(({ value, aim }) => ({
      family: 'flag',
      distance: makesName ? 1.1 : 1.5,
      aim: aim * 0.7,
      edits: [makesName && named[0] ? replacing({ at: list.at, term: named[0] }, value) : adding(list, value)],
    }));
}

export function callSteps(specimen: Specimen, naming: Naming): Step[] {
  return specimen.ofKind('call').flatMap((site) => {
    const term = argumentListOf(site.term);
    if (!term || argumentsOf(site.term).some(({ type }) => /splat|spread|variadic/.test(type))) return [];
    const [list, callable] = [{ at: site.at, term }, specimen.callableOf(site.term)];
    return [
      ...(callable ? options(specimen, list, callable, specimen.isTarget(site.term)) : []),
      ...rearranged(specimen, list, callable),
      ...siblings(specimen, site, list, naming),
      ...hintedOptions(specimen, list, site.term, callable),
    ];
  });
}
