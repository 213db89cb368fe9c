/** A parameter, or a key of an object of options. */
export interface Slot {
  name: string;
  /** As it is declared, with the file's aliases written out. Empty if it is not. */
  type: string;
  defaultValue?: string;
  /** The literals that the body compares it with. */
  choices: string[];
  /** For one with no declared type: that which the body's use of it suggests. */
  usedAs?: string;
  /** The options that it holds. */
  keys?: Slot[];
}

/** What a declared type asks for. `item` is the type of a list's items, and `literal` the one value of a literal type. */
export interface Shape {
  is:
    | 'string'
    | 'bytes'
    | 'integer'
    | 'natural'
    | 'fraction'
    | 'boolean'
    | 'nothing'
    | 'literal'
    | 'list'
    | 'iterable'
    | 'map'
    | 'key'
    | 'function'
    | 'any'
    | 'other';
  text: string;
  item?: string;
}

/** Cuts a text at each match of a sticky pattern that is outside brackets and quotes. */
export function cutOutside(text: string, separator: RegExp): string[] {
  const pieces: string[] = [];
  let [depth, from] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/"[^"\n]*"|'[^'\n]*'|=>|[^]/g)) {
    separator.lastIndex = index;
    if (depth === 0 && separator.test(text)) {
      pieces.push(text.slice(from, index));
      from = separator.lastIndex;
    } else if (/^[([{<]$/.test(token)) depth++;
    else if (/^[)\]}>]$/.test(token)) depth--;
  }
  return [...pieces, text.slice(from)];
}

const PLAIN: readonly [RegExp, Shape['is']][] = [
  [/^(str|string|AnyStr)$/, 'string'],
  [/^(bytes|bytearray|\[\]byte)$/, 'bytes'],
  [/^(int\d*|rune|SupportsIndex)$/, 'integer'],
  [/^(uint\d*|byte)$/, 'natural'],
  [/^(float\d*|number)$/, 'fraction'],
  [/^bool(ean)?$/, 'boolean'],
  [/^(None|null|undefined)$/, 'nothing'],
  [/^(b?["'].*|-?[\d.]+|[tT]rue|[fF]alse)$/, 'literal'],
  [/^(Record|Map|[dD]ict|\w*Mapping|map)\b|^\{/, 'map'],
  [/^keyof /, 'key'],
  [/^(func\(|Callable\b|Function$)/, 'function'],
  [/^(|_?[A-Z]\d?|[aA]ny|unknown|object|interface\{\})$/, 'any'],
];

/** One for each member of a union, in Python's, TypeScript's or Go's notation. */
export function shapesOf(type: string): Shape[] {
  const text = type
    .trim()
    .replace(/^(\||readonly\b|\.\.\.)\s*/, '')
    .replace(/^(typing|t|cabc|abc|collections\.abc)\./, '');
  if (
    /^\(/.test(text) &&
    cutOutside(text, /=>/y).length > 1 &&
    cutOutside(cutOutside(text, /=>/y)[0] ?? '', /\|/y).length === 1
  )
    return [{ is: 'function', text }];
  const members = cutOutside(text, /\|/y);
  if (members.length > 1) return members.flatMap(shapesOf);
  const [, wrapper, inner] = /^(?:(Optional|Union|Literal)\[|\()([^]*)[\])]$/.exec(text) ?? [];
  if (inner !== undefined && !text.endsWith('[]'))
    return [...cutOutside(inner, /,/y), ...(wrapper === 'Optional' ? ['None'] : [])]
      .filter((one) => one.trim())
      .flatMap(shapesOf);
  const plain = PLAIN.find(([pattern]) => pattern.test(text))?.[1];
  const [, before, after, holder, items] =
    /^(?:([^]*)\[\]|\[\]([^]*)|(\w*Array\w*|[lL]ist|\w*Sequence|Collection|Itera\w+)(?:[<[]([^]*)[>\]])?)$/.exec(
      text,
    ) ?? [];
  const item = before ?? after ?? items ?? (holder && '');
  if (item !== undefined && plain !== 'bytes' && plain !== 'function' && !text.startsWith('map['))
    return [{ is: holder?.startsWith('Itera') ? 'iterable' : 'list', text, item }];
  return [{ is: plain ?? 'other', text }];
}

const BY_NAME: readonly [RegExp, string][] = [
  [/^(fn|func|function|callback|cb|pred|predicate|key_?fn|mapper|iteratee)$/, 'Callable'],
  [/^(iterables?|it|iterator)$/, 'Iterable'],
  [/^(arr|array|items|seq|sequence|values|list|xs|collection|numbers|nums|indices)$/, 'list'],
  [/^(n|i|k|count|size|index|length|limit|width|start|stop|step|offset|depth|digits|num|number)$/, 'int'],
  [/^(is|has|allow|use)[_A-Z]|^(strict|reverse|loose|verbose)$/, 'bool'],
  [/^(s|p|str|string|text|msg|message|input|line|pattern|prefix|suffix|sep)$|(name|path|url|version)\d?$/i, 'str'],
];

/** Its declared type, or what its default, its choices or its name suggest. */
export function likelyType({ name, type, defaultValue, choices, usedAs }: Slot): string {
  if (type) return type;
  const sample = [defaultValue ?? '', ...choices].find((one) => /^(["'\d-]|[tT]rue|[fF]alse)/.test(one));
  if (sample)
    return /^["']/.test(sample) ? 'str' : /^[tf]/i.test(sample) ? 'bool' : sample.includes('.') ? 'float' : 'int';
  return usedAs ?? BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? '';
}
