import type { Hint } from './hints';
import { isWord, piecesOf } from './literals';
import type { Offer } from './steps';

const MOST_PIECES = 24;
/** What comes with a mark in the texts that people write. */
const PHRASES: Record<string, string> = {
  '?': '?a=1',
  '#': '#top',
  '&': '&b=2',
  '=': '=1',
  '%': '%20',
  ':': ':1',
  '(': '(1)',
  '[': '[0]',
  '{': '{a}',
  '<': '<a>',
};
const PATH_ENDINGS = ['/', '//', '/.', '/..', '/a', '.txt', '?a=1', '#top'];

const near = (distance: number, texts: readonly string[], aim?: number): Offer[] =>
  texts.map((text) => ({ text, distance, aim }));

/** The marks that divide a text, the commonest first. */
function marksOf(pieces: readonly string[]): string[] {
  const marks = pieces.filter((piece) => !isWord(piece));
  const count = (mark: string): number => marks.filter((other) => other === mark).length;
  return [...new Set(marks)].sort((a, b) => count(b) - count(a)).slice(0, 3);
}

function reshaped(value: string): Offer[] {
  const pieces = piecesOf(value);
  const marks = marksOf(pieces);
  const cuts = pieces.slice(0, MOST_PIECES).flatMap((piece, index) => (isWord(piece) ? [] : index));
  const [head, tail] = [
    (end: number) => pieces.slice(0, end).join(''),
    (start: number) => pieces.slice(start).join(''),
  ];
  const isPath = marks.includes('/');
  return [
    ...near(1, ['', ...cuts.map(head), ...marks.slice(0, 1).flatMap((mark) => [value + mark, mark])]),
    ...near(1.2, [...cuts.map((cut) => head(cut + 1)), ...cuts.map((cut) => tail(cut + 1))]),
    ...near(
      1.3,
      marks.flatMap((mark) => [`${value}${mark}a`, `${value}${mark}1`]),
    ),
    ...near(1.6, [...marks.map((mark) => mark + value), ...cuts.map((cut) => head(cut + 1) + tail(cut))]),
    ...near(1.5, isPath ? [value.replaceAll('/', '\\'), `.${value.startsWith('/') ? '' : '/'}${value}`] : []),
    ...near(1.4, [value.toUpperCase(), value.toLowerCase(), value.slice(0, 1), value.slice(0, -1), `${value}c`]),
    ...near(1.8, [` ${value}`, `${value} `, `${value}\n`, `${value}é`, value + value, ' ']),
  ];
}

/** Other words and numbers for one piece of a text. */
export function otherPieces(piece: string): Offer[] {
  if (/^\d{1,15}$/.test(piece))
    return [
      ...near(1, ['0', String(Number(piece) + 1)]),
      ...near(1.2, ['1', '10', String(Math.abs(Number(piece) - 1))]),
    ];
  return isWord(piece)
    ? [...near(1.2, [`${piece}2`, `${piece}-b`, '42']), ...near(1.5, ['a', piece.toUpperCase()])]
    : [];
}

function repieced(value: string): Offer[] {
  const pieces = piecesOf(value);
  return pieces
    .slice(0, MOST_PIECES)
    .flatMap((piece, index) =>
      otherPieces(piece).map((offer) => ({ ...offer, text: pieces.with(index, offer.text).join('') })),
    );
}

function endings(value: string): Offer[] {
  return near(1, value.includes('/') ? PATH_ENDINGS.map((ending) => value.replace(/\/$/, '') + ending) : []);
}

/** The text without its last part, and that with one number changed. */
function stemmed(value: string): Offer[] {
  const stem = value.replace(/\W\w+$/, '');
  return [...near(1, [stem]), ...(/\d/.test(stem) ? repieced(stem) : [])];
}

function spliced(value: string, { value: hint, aim }: Hint): Offer[] {
  if (hint === '') return near(1, [''], aim);
  const pieces = piecesOf(value);
  const [mark = ''] = marksOf(pieces);
  const bare = mark && value.endsWith(mark) ? value.slice(0, -1) : value;
  const words = pieces.flatMap((piece, index) => (isWord(piece) ? index : []));
  const instead = (index: number | undefined): string[] =>
    index === undefined ? [] : [pieces.with(index, hint).join('')];
  if (/^\p{L}/u.test(hint))
    return [
      ...near(mark ? 2.2 : 1.2, [hint], aim),
      ...near(2.2, [...instead(words[0]), ...instead(words.at(-1)), bare + mark + hint], aim),
    ];
  const phrase = PHRASES[hint] ?? (isWord(hint) ? hint : `${hint}a`);
  const middle = value.length >> 1;
  return [
    ...near(1.2, [value + hint, bare + phrase], aim),
    ...near(1.5, [hint + value, hint, bare + hint, bare + mark + hint, value + phrase], aim),
    ...near(
      1.8,
      [
        value + hint + hint,
        mark ? value.replace(mark, () => hint) : value.slice(0, middle) + hint + value.slice(middle),
        ...instead(words.at(-1)),
      ],
      aim,
    ),
  ];
}

function openBrackets(text: string): number {
  return text.replace(/[^([{]/g, '').length - text.replace(/[^)\]}]/g, '').length;
}

/** A text with brackets is in some notation, which a cut through them or a mark at its end mostly breaks. */
export function breakage(value: string, other: string): number {
  if (!/[([{]/.test(value) || other === '') return 0;
  return openBrackets(other) === openBrackets(value)
    ? Number(other.startsWith(value) || other.endsWith(value)) / 2
    : 1.5;
}

/** Texts near `value`. `neighbours` are the others in its script. */
export function otherTexts(
  value: string,
  hints: readonly Hint[],
  neighbours: readonly string[],
): Record<string, Offer[]> {
  const strings = hints.filter(({ kind }) => kind === 'string');
  const related = neighbours
    .filter(
      (other) =>
        other !== value &&
        other.length > 1 &&
        (other[0] === value[0] || marksOf(piecesOf(other))[0] === (marksOf(piecesOf(value))[0] ?? '')),
    )
    .slice(0, 2);
  return {
    shape: reshaped(value),
    path: endings(value),
    piece: repieced(value),
    hint: strings.flatMap((hint) => spliced(value, hint)),
    // Code that compares two texts has its edges where one is the other, or nearly.
    neighbour: related.flatMap((other) => [
      ...near(1, [other, other.replace(/\W$/, '')], 0.2),
      ...[
        ...endings(other),
        ...stemmed(other),
        ...strings.flatMap((hint) => spliced(other, hint).filter(({ text }) => text.startsWith(other.slice(0, -1)))),
      ]
        .filter(({ text }) => text.length >= other.length / 2)
        .map((offer) => ({ ...offer, distance: offer.distance + 0.1 })),
    ]),
  };
}
