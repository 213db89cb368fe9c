/** Something that a user types or sets, and that code spells out where it declares or reads it. */
export interface Key {
  written: string;
  /** Matches it as code has it. */
  spelling: RegExp;
}

const MOST_KEYS = 12;
const FLAG = /(?<![\w-])--([a-z]\w*(?:-\w+)+|[a-z]{3,})\b/g;
const VARIABLE = /\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b/g;
const ROUTE = /\b(?:GET|POST|PUT|PATCH|DELETE) `?((?:\/[a-z][\w-]*)+)/g;
const DOTTED = /(?<=[`"'])[a-z][\w-]*(?:\.[a-z][\w-]*)+(?=[`"'])/g;

/** The flags, environment variables, routes, settings and message keys of an issue, in that order. */
export function keysIn(text: string): Key[] {
  const found = (pattern: RegExp, spell: (name: string) => string): [string, string][] =>
    [...text.matchAll(pattern)].map(([written, name = written]) => [written.replace(/^[A-Z]+ `?/, ''), spell(name)]);
  const keys = new Map([
    ...found(FLAG, flagSpelling),
    ...found(VARIABLE, (name) => `\\b${name}\\b`),
    ...found(ROUTE, (route) => `["'\`]\\^?/?${route.slice(1)}(?![\\w-])`),
    ...found(DOTTED, (key) => `["'\`]${key.replaceAll('.', '\\.')}["'\`]`),
  ]);
  return [...keys].slice(0, MOST_KEYS).map(([written, source]) => ({ written, spelling: new RegExp(source) }));
}

/** `--output-format` is also `output_format`, `outputFormat` and `OutputFormat`. One word alone is too common for that. */
function flagSpelling(name: string): string {
  const words = name.split('-').map((word) => `[${word.charAt(0)}${word.charAt(0).toUpperCase()}]${word.slice(1)}`);
  return words.length > 1 ? `(?<![A-Za-z\\d])${words.join('[-_]?')}(?![a-z\\d])` : `["'\`, ]--${name}["'\`= ]`;
}
