import { filled, isFraction, numberLiteral, numberValue, piecesOf, stringLiteral, stringValue } from './literals';
import { samplesOf } from './samples';
import type { Specimen } from './specimen';
import type { Site } from './statements';
import { offered, replacing, type Offer, type Step } from './steps';
import { isLiteral, passedTo, type Term } from './terms';
import { breakage, otherPieces, otherTexts } from './texts';
import { shapesOf, type Shape } from './types';

const LONGEST_VARIED = 400;
const NUMERAL = /^-?\d+(\.\d+)?$/;
// Counts above this make loops that seem to hang.
const LARGEST_COUNT = 10_000;

export const further = <T extends { distance: number }>(by: number, items: readonly T[]): T[] =>
  items.map((item) => ({ ...item, distance: item.distance + by }));

function declaredShapes(specimen: Specimen, term: Term): Shape['is'][] {
  return shapesOf(specimen.slotOf(term)?.type ?? '').map(({ is }) => is);
}

/** How odd it is to change a text's spelling: a choice, a key or a variable's own name is no free text. */
function oddnessOf(specimen: Specimen, term: Term): number {
  const value = stringValue(term.text);
  const slot = specimen.slotOf(term);
  if (value.split(/[\s,]+/).every((word) => specimen.binds(word))) return 3;
  const shapes = declaredShapes(specimen, term);
  const isChoice = (slot?.choices.filter((choice) => /^["']\w/.test(choice)).length ?? 0) > 1;
  if (NUMERAL.test(value)) return 1.2;
  if (isChoice || (shapes.some((is) => is === 'literal' || is === 'key') && !shapes.includes('string'))) return 2;
  return term.field === 'key' && /^\w+$/.test(value) ? 1 : 0;
}

function texts(specimen: Specimen): Step[] {
  const sites = specimen
    .ofKind('string')
    .filter(({ term }) => term.text.length < LONGEST_VARIED && term.parent?.type !== 'concatenated_string');
  const free = sites.filter(({ term }) => oddnessOf(specimen, term) === 0);
  const values = free.map(({ term }) => stringValue(term.text));
  const neighbours = values.filter((_, index) => free[index]?.term.parent?.kind !== 'list');
  const alone = sites.flatMap((site) => {
    const { text, parent } = site.term;
    // A plain word, above all in a list, is mostly a stand-in whose spelling does not matter.
    const dullness = /^\w*$/.test(stringValue(text))
      ? parent?.kind === 'list'
        ? 0.9
        : 0.4
      : parent?.type === 'pair'
        ? 0.4
        : 0;
    const oddness = oddnessOf(specimen, site.term);
    if (oddness > 2) return [];
    return Object.entries(otherTexts(stringValue(text), specimen.hints, neighbours)).flatMap(([family, offers]) =>
      offered(
        family,
        site,
        further(oddness, offers).map((offer) => ({
          ...offer,
          distance: offer.distance + breakage(stringValue(text), offer.text),
          aim: (offer.aim ?? 0) - dullness,
          text: stringLiteral(offer.text, text),
        })),
      ),
    );
  });
  // Texts that share a word belong together, so it is changed in all of them.
  const shared = [...new Set(values.flatMap(piecesOf))].filter(
    (word) => /^\p{L}/u.test(word) && values.filter((value) => piecesOf(value).includes(word)).length > 1,
  );
  const marks = specimen.hinted('string').filter(({ value }) => /^[^\w\s/]$/.test(value));
  const jointly = shared.slice(0, 6).flatMap((word) =>
    [
      ...otherPieces(word),
      ...marks.flatMap(({ value, aim }) =>
        [word + value, `${word}${value}1`].map((text) => ({ text, distance: 1.5, aim })),
      ),
    ].map(({ text, distance, aim }) => ({
      family: 'shared word',
      distance,
      aim: (aim ?? 0.3) * 0.8,
      edits: free.flatMap((site, index) => {
        const pieces = piecesOf(values[index] ?? '');
        return pieces.includes(word)
          ? replacing(
              site,
              stringLiteral(pieces.map((piece) => (piece === word ? text : piece)).join(''), site.term.text),
            )
          : [];
      }),
    })),
  );
  return [...alone, ...jointly];
}

/** A text that is a number stays one. */
function numerals(specimen: Specimen, site: Site): Step[] {
  const { text } = site.term;
  const value = stringValue(text);
  if (!NUMERAL.test(value) || Math.abs(Number(value)) > 1e9) return [];
  const others = [0, 1, -Number(value), Number(value) + 1, Number(value) + 0.5, 0.1].map((one) => numberLiteral(one));
  return offered('number', site, [
    ...others.map((other) => ({ text: stringLiteral(other, text), distance: 1 })),
    ...['1e3', '1/3', `0${value}`].map((other) => ({ text: stringLiteral(other, text), distance: 1.4 })),
    ...(specimen.dialect.isTyped || specimen.slotOf(site.term)?.type
      ? []
      : [{ text: numberLiteral(Number(value)), distance: 1.1 }]),
  ]);
}

function numbers(specimen: Specimen, site: Site): Step[] {
  const { dialect } = specimen;
  const { text, parent } = site.term;
  const value = numberValue(text);
  if (value === undefined) return [];
  const shapes = declaredShapes(specimen, site.term);
  const takesFractions = isFraction(text) || specimen.slotOf(site.term)?.type.includes('float') === true;
  const at = (distance: number, values: readonly number[], aim = 0): { one: number; distance: number; aim: number }[] =>
    values.map((one) => ({ one, distance, aim }));
  // A number beside a list is often a place in it.
  const lengths =
    parent?.parent?.kind === 'list'
      ? []
      : specimen.ofKind('list').flatMap(({ term }) => (term === parent ? [] : term.parts.length));
  const offers = [
    ...at(1, [0, 1, -1, -value], 0.2),
    ...at(1, [value + 1, value - 1, 2]),
    ...at(1.2, [3, 10, value * 2, ...(Math.abs(value) > 9 ? [value * 10, value / 10, 20] : [])]),
    ...at(
      1,
      lengths.slice(0, 3).flatMap((length) => [length, length + 1, length - 1, -length, -length - 1, 1 - length]),
      0.1,
    ),
    ...specimen
      .hinted('number')
      .flatMap((hint) => [0, 1, -1].flatMap((by) => at(1.2, [Number(hint.value) + by], hint.aim * (by ? 0.2 : 0.5)))),
    ...at(takesFractions ? 1 : 1.9, [value + 0.5, value + 0.7, 0.5, 1.203, 0.999, -0.05]),
  ].filter(
    ({ one }) =>
      (one >= 0 || !shapes.includes('natural')) && (Number.isInteger(one) || takesFractions || !dialect.isTyped),
  );
  const isSize = (one: number): boolean => Math.abs(one) > Math.max(LARGEST_COUNT, 10 * Math.abs(value));
  const wide = takesFractions ? 1.5 : 2.2;
  return offered('number', site, [
    ...offers.map(({ one, distance, aim }) => ({
      text: numberLiteral(one, isFraction(text)),
      distance: distance + Number(isSize(one)) / 2,
      aim,
    })),
    ...dialect.extremes.map((extreme) => ({
      text: extreme,
      distance: wide,
      aim: specimen.aimAt(extreme.replace('-', '')) - 0.4,
    })),
    ...(dialect.name === 'python'
      ? [{ text: numberLiteral(isFraction(text) ? Math.trunc(value) : value, !isFraction(text)), distance: 1.5 }]
      : []),
  ]);
}

/** Values of another type. They are natural as far as the declared type or the diffs speak of them. */
function otherTypes(specimen: Specimen, site: Site): Offer[] {
  const { dialect } = specimen;
  const { kind, text, parent } = site.term;
  const slot = specimen.slotOf(site.term);
  const shapes = declaredShapes(specimen, site.term);
  const isOpen = shapes.includes('any');
  const constant = (value: string): number =>
    specimen.hinted('constant').find((hint) => hint.value === value)?.aim ?? 0;
  const offer = (value: string, aim: number, fits: boolean): Offer => ({
    text: value,
    aim: aim * 0.7,
    distance: fits ? (aim > 0.3 ? 1.1 : 1.9) : aim > 0.3 ? 2.2 : 3,
  });
  const isOptional = slot?.defaultValue !== undefined || shapes.includes('nothing');
  const nothingAim = Math.max(0, ...dialect.nothings.map(constant));
  const isFalsy = /^(0|[fF]alse|None|null|b?(""|''))$/.test(text);
  const isData = parent?.kind === 'list' || parent?.type === 'pair';
  const [no] = dialect.booleans;
  const retyped = [
    ...dialect.nothings.map((nothing) =>
      offer(
        nothing,
        isData || isOptional ? nothingAim : nothingAim / 2,
        isOptional || (isOpen && (isData || !!slot?.type)),
      ),
    ),
    // Code that is taught about one empty value has to place the others.
    ...(isFalsy && (isOptional || isOpen)
      ? ['0', no, '""'].map((empty) => ({ text: empty, distance: 1.4, aim: 0.3 }))
      : []),
    ...(kind === 'number'
      ? [
          offer(`"${text}"`, specimen.aimAt('str'), isOpen || shapes.includes('string')),
          offer(dialect.booleans[1], specimen.aimAt('bool'), isOpen),
        ]
      : []),
    ...(kind === 'nothing' && isOpen ? ['1', '"a"'].map((value) => offer(value, 0, true)) : []),
  ];
  if (kind !== 'string' || dialect.name !== 'python') return retyped;
  const isBytes = /^b/i.test(text);
  const recoded = stringLiteral(stringValue(text), isBytes ? '""' : 'b""');
  return [
    ...retyped,
    offer(recoded, specimen.aimAt(isBytes ? 'str' : 'bytes'), isOpen || shapes.includes(isBytes ? 'string' : 'bytes')),
    ...(isBytes
      ? ['bytearray', 'memoryview'].map((type) => offer(filled(`${type}($)`, text), specimen.aimAt(type), true))
      : []),
  ];
}

/** Other values in the place of each literal, and of each argument whose type is declared. */
export function valueSteps(specimen: Specimen): Step[] {
  const { dialect } = specimen;
  const hasKeys = specimen.targets.some(({ parameters }) => parameters.some(({ type }) => type.includes('keyof')));
  const each = specimen.sites.flatMap((site): Step[] => {
    const { term } = site;
    const isValue =
      term.field !== 'key' &&
      term.field !== 'name' &&
      term.kind !== 'entry' &&
      (isLiteral(term) || passedTo(term) !== undefined || term.parent?.kind === 'binding');
    if (!isValue || term.field === 'left' || (term.kind === 'string' && oddnessOf(specimen, term) > 2)) return [];
    const slot = specimen.slotOf(term);
    const isDeclared = slot && (slot.type !== '' || slot.choices.length > 0);
    const samples = isDeclared ? samplesOf(slot, dialect, hasKeys).filter(({ distance }) => distance < 2) : [];
    const isChoice = (offer: Offer): boolean =>
      offer.aim !== undefined || declaredShapes(specimen, term).includes('literal');
    const flipped = dialect.booleans.map((text) => ({ text, distance: 1, aim: 0.2 }));
    return [
      ...offered('choice', site, [...samples.filter(isChoice), ...(term.kind === 'boolean' ? flipped : [])]),
      ...offered(
        'sample',
        site,
        further(
          0.2,
          samples.filter((offer) => !isChoice(offer)),
        ),
      ),
      ...(term.kind === 'number' ? numbers(specimen, site) : term.kind === 'string' ? numerals(specimen, site) : []),
      ...(isLiteral(term) && !dialect.isTyped && term.parent?.kind !== 'operation'
        ? offered('type', site, otherTypes(specimen, site))
        : []),
    ];
  });
  return [...texts(specimen), ...each];
}
