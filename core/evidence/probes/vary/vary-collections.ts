import { filled, numberLiteral, numberValue, stringLiteral, stringValue } from './literals';
import type { Specimen } from './specimen';
import type { Site } from './statements';
import { adding, removing, replacing, swapping, wrapping, type Edit, type Step } from './steps';
import { argumentsOf, calledName, isLiteral, passedTo, valueOf, within, type Term } from './terms';
import { otherTexts } from './texts';
import { shapesOf } from './types';

const MOST_ITEMS = 8;
const MOST_KEYS = 30;

/** An item like this one, with other literals in it. */
function another(item: Term): string {
  const literals = within(item).filter((term) => isLiteral(term) && term.field !== 'key');
  return literals.reduceRight((text, { kind, text: old, start, end }) => {
    const value = kind === 'number' ? numberValue(old) : undefined;
    const next =
      value === undefined
        ? kind === 'string'
          ? stringLiteral(`${stringValue(old)}2`, old)
          : old
        : numberLiteral(value + 1);
    return text.slice(0, start - item.start) + next + text.slice(end - item.start);
  }, item.text);
}

function rearranged(site: Site): Step[] {
  const { at, term } = site;
  const { parts } = term;
  const [first, last] = [parts[0], parts.at(-1)];
  const step = (distance: number, ...edits: Edit[]): Step => ({ family: term.kind, distance, edits });
  if (!first || !last) return [];
  const grown = term.kind === 'list' ? [step(1, adding(site, first.text)), step(1.1, adding(site, another(last)))] : [];
  if (parts.length === 1) return [step(1, removing(site, 0)), ...grown];
  return [
    step(1, removing(site, 0, parts.length)),
    step(1, removing(site, 1, parts.length)),
    step(1, ...swapping(at, first, last)),
    ...parts.slice(0, MOST_ITEMS).map((_, index) => step(1.2, removing(site, index))),
    ...grown,
  ];
}

/** The same change to every item, which keeps a list of one kind. */
function throughout(specimen: Specimen, site: Site): Step[] {
  const { at, term } = site;
  const numbers = within(term).filter(({ kind, field }) => kind === 'number' && field !== 'key');
  const all = (distance: number, change: (value: number) => string, among = numbers): Step => ({
    family: 'every item',
    distance,
    aim: 0.1,
    edits: among.map((number) => replacing({ at, term: number }, change(numberValue(number.text) ?? 0))),
  });
  const lastItems = term.parts.flatMap(({ kind, parts }) => (kind === 'list' ? (parts.at(-1) ?? []) : []));
  const items = shapesOf(specimen.slotOf(term)?.type ?? 'unknown').flatMap(({ item }) =>
    item === undefined ? [] : shapesOf(item),
  );
  const letter = (value: number): string => `"${String.fromCharCode(97 + (Math.abs(Math.trunc(value) - 1) % 26))}"`;
  if (numbers.length < 2 || specimen.dialect.isTyped) return [];
  const rows = term.parts.length > 1 && lastItems.length === term.parts.length;
  const perRow = (edit: (row: Site, index: number) => Edit): Step => ({
    family: 'every item',
    distance: 1,
    edits: term.parts.map((row, index) => edit({ at, term: row }, index)),
  });
  return [
    all(items.some(({ is }) => is === 'any') ? 1 : 2, letter),
    all(1.3, (value) => numberLiteral(-value)),
    all(1.3, () => '0'),
    // Rows of a table grow and shrink together.
    ...(rows
      ? [
          perRow((row) => removing(row, row.term.parts.length - 1)),
          perRow((row, index) => adding(row, String(index + 1))),
        ]
      : []),
  ];
}

/** A table of texts gets a second key that is nearly the first, which is where a lookup has to choose. */
function nearKeys(specimen: Specimen, site: Site): Step[] {
  return site.term.parts.slice(0, 2).flatMap((entry) => {
    const [key] = entry.parts;
    if (key?.kind !== 'string' || /^\w+$/.test(stringValue(key.text))) return [];
    const value = another(valueOf(entry));
    const known = site.term.parts.map(({ parts }) => stringValue(parts[0]?.text ?? ''));
    const strings = specimen.ofKind('string').map(({ term }) => stringValue(term.text));
    const own = stringValue(key.text);
    return Object.values(otherTexts(own, [], strings))
      .flat()
      .filter(
        ({ text }) =>
          text !== '' &&
          !known.includes(text) &&
          strings.some((other) => other.startsWith(text) && !/^\w\w/.test(other.slice(text.length - 1))),
      )
      .slice(0, MOST_KEYS)
      .flatMap(({ text, distance }) =>
        [0, site.term.parts.length].map((position) => ({
          family: 'near key',
          distance,
          aim: 0.4,
          edits: [adding(site, `${stringLiteral(text, key.text)}: ${value}`, position)],
        })),
      );
  });
}

/** The same items in another kind of sequence, such as one that can be read only once. */
function resequenced(specimen: Specimen, site: Site): Step[] {
  const { term } = site;
  const slot = specimen.slotOf(term);
  const isIterable = /itera/i.test(`${slot?.name ?? ''} ${slot?.type ?? ''}`);
  const call = passedTo(term);
  if (!call || specimen.dialect.builtins.has(calledName(call))) return [];
  const { sequences } = specimen.dialect;
  const [inner] = term.kind === 'call' && sequences.includes(`${calledName(term)}($)`) ? argumentsOf(term) : [];
  if (inner)
    return ['$', ...sequences].map((form) => ({
      family: 'sequence',
      distance: 1,
      edits: [replacing(site, filled(form, inner.text))],
    }));
  if (specimen.resolved(term).kind !== 'list' && !isIterable) return [];
  return sequences.map((form) => ({
    family: 'sequence',
    distance: isIterable ? 1 : 1.6,
    aim: specimen.aimAt(form.replace('($)', '')) / 2,
    edits: wrapping(site, form),
  }));
}

export function collectionSteps(specimen: Specimen): Step[] {
  const { dialect } = specimen;
  const nothingAim = Math.max(
    0,
    ...specimen.hinted('constant').flatMap(({ value, aim }) => (dialect.nothings.includes(value) ? aim : [])),
  );
  const isFixed = ({ field, parent }: Term): boolean =>
    field === 'left' || (dialect.isTyped && !/^(\[\]|map\[)/.test(parent?.text ?? ''));
  const own = specimen.ofKind('list', 'map').filter(({ term }) => !isFixed(term) && /^[[({]/.test(term.text));
  return [
    ...own.flatMap((site) => {
      const { kind, parts, parent } = site.term;
      const isRow = kind === 'list' && parent?.kind === 'list';
      const extras =
        kind === 'list' && !dialect.isTyped
          ? parts.length === 0
            ? ['1']
            : nothingAim > 0.3 && parts.every(isLiteral)
              ? dialect.nothings
              : []
          : [];
      const added = extras.map((text): Step => ({
        family: 'list',
        distance: parts.length ? 1.9 : 1,
        aim: nothingAim / 2,
        edits: [adding(site, text)],
      }));
      return [
        ...[...rearranged(site), ...added].map((step) => (isRow ? { ...step, distance: step.distance + 0.8 } : step)),
        ...(kind === 'list' ? throughout(specimen, site) : nearKeys(specimen, site)),
      ];
    }),
    ...specimen.sites.flatMap((site) =>
      site.term.kind === 'entry' || site.term.field === 'name' ? [] : resequenced(specimen, site),
    ),
  ];
}
