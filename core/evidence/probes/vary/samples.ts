import type { Dialect } from './dialects';
import type { Offer } from './steps';
import { likelyType, shapesOf, type Shape, type Slot } from './types';

/** Values of the standard library's types, after the package that they need. */
const GO_LIBRARY: Record<string, readonly [string, ...string[]]> = {
  '*big.Int': [
    'math/big',
    'big.NewInt(1234567)',
    'big.NewInt(-1234567)',
    'big.NewInt(0)',
    'new(big.Int).Lsh(big.NewInt(1), 70)',
  ],
  '*big.Float': ['math/big', 'big.NewFloat(1234.5)', 'big.NewFloat(-0.5)', 'big.NewFloat(0)'],
  '*big.Rat': ['math/big', 'big.NewRat(1, 3)', 'big.NewRat(-4, 2)'],
  'time.Duration': ['time', '90*time.Second', 'time.Duration(0)', '-time.Hour', '36*time.Hour'],
  'time.Time': [
    'time',
    'time.Date(2020, 1, 31, 12, 0, 0, 0, time.UTC)',
    'time.Date(2021, 3, 1, 0, 0, 0, 0, time.UTC)',
    'time.Time{}',
  ],
  'io.Reader': ['strings', 'strings.NewReader("a b\\nc")', 'strings.NewReader("")'],
  'io.Writer': ['bytes', 'new(bytes.Buffer)'],
  'context.Context': ['context', 'context.Background()'],
  error: ['errors', 'errors.New("failed")', 'nil'],
};
const GUESSES = ['3', '"abc"', '[1, 2, 3]'];
const DATES = ['new Date("2020-01-31T12:00:00Z")', 'new Date(0)', 'new Date(NaN)'];
const STRING_BY_NAME: readonly [RegExp, string][] = [
  [/ur[li]|href/i, 'https://example.com/a/b?c=1'],
  [/path|file|dir|base|^p$/i, '/a/b.txt'],
  [/version|^v\d?$/i, '1.2.3'],
  [/^(sep|delim)/i, ','],
];

function textsOf(shape: Shape, name: string, dialect: Dialect, hasKeys: boolean): string[] {
  const isPython = dialect.name === 'python';
  switch (shape.is) {
    case 'string':
      return [`"${STRING_BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? 'abc'}"`, '""', '"a b"'];
    case 'bytes':
      return isPython
        ? shape.text === 'bytes'
          ? ['b"abc"', 'b""']
          : ['bytearray(b"abc")', 'bytearray()']
        : ['[]byte("abc")', 'nil'];
    case 'integer':
      return ['2', '0', '1', '-1', '10'];
    case 'natural':
      return ['2', '0', '1', '100'];
    case 'fraction':
      return shape.text === 'number' ? ['2', '0', '1', '-1', '1.5'] : ['12.5', '0.0', '1.203', '-2.5', '100.0', '0.05'];
    case 'boolean':
      return dialect.booleans.toReversed();
    case 'nothing':
    case 'literal':
      return [shape.text];
    case 'key':
      return ['"a"'];
    case 'function':
      return isPython ? ['lambda x: x', 'bool'] : dialect.isTyped ? [] : [hasKeys ? '(x) => x.a' : '(x) => x'];
    case 'map':
      return dialect.isTyped
        ? [`${shape.text}{}`]
        : [isPython ? '{"a": 1, "b": 2}' : /string>$/.test(shape.text) ? '{ a: "b" }' : '{ a: 1, b: 2 }', '{}'];
    case 'any':
      return hasKeys
        ? ['{ a: 3 }', '{ a: 1 }', '{ a: 2 }']
        : ['3', '1', '2', '"abc"', ...(dialect.isTyped ? [] : ['[1, 2, 3]'])];
    case 'list':
    case 'iterable': {
      const list = (items: readonly string[]): string =>
        dialect.isTyped ? `${shape.text}{${items.join(', ')}}` : `[${items.join(', ')}]`;
      const shapes = shapesOf(shape.item ?? '').sort(
        (a, b) => Number(a.is === 'function') - Number(b.is === 'function'),
      );
      const items = shapes.flatMap((one) => textsOf(one, name, dialect, hasKeys));
      const isChoice = shapes.some(({ is }) => is === 'literal' || is === 'key');
      const lists = isChoice ? items.map((item) => [item]) : [items.slice(0, 3), items.slice(0, 1)];
      return [...lists, []].map(list);
    }
    case 'other':
      return (
        GO_LIBRARY[shape.text]?.slice(1) ?? (shape.text === 'Date' ? DATES : shape.text === 'RegExp' ? ['/a/'] : [])
      );
  }
}

/** Values that fit a slot, a usual one first. With `hasKeys`, the function reads keys of its items, which are so objects. */
export function samplesOf(slot: Slot, dialect: Dialect, hasKeys = false): Offer[] {
  const isLast = ({ is }: Shape): number => Number(is === 'nothing' || is === 'function');
  const shapes = shapesOf(likelyType(slot)).sort((a, b) => isLast(a) - isLast(b));
  const words = slot.choices.filter((choice) => /^["']\w/.test(choice));
  const byShape = shapes.map((shape) => {
    const needs = dialect.isTyped && GO_LIBRARY[shape.text] ? [`import "${GO_LIBRARY[shape.text]?.[0] ?? ''}"`] : [];
    // A text that is compared with a few words is one of them.
    const isUnknown = shape.is === 'any' && !slot.type;
    const isGuess = isUnknown || (shape.is === 'string' && words.length > 1);
    return (isUnknown ? GUESSES : textsOf(shape, slot.name, dialect, hasKeys)).map((text, index) => ({
      text,
      needs,
      distance: (isGuess ? 2 : 1) + 0.05 * index,
    }));
  });
  const choices = slot.choices.map((text) => ({ text, distance: 1, aim: 0.2 }));
  const offers = words.length > 1 ? [...choices, ...byShape.flat()] : [...byShape.flat(), ...choices];
  return offers.filter(({ text }) => text.replaceAll("'", '"') !== slot.defaultValue);
}
