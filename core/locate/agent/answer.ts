import { posix } from 'node:path';
import { grammarOf } from '../../repo/grammars';
import type { SyntaxReader } from '../../repo/syntax';
import { excerpt } from '../../support/text';
import type { Location } from '../localization';
import { nameOf } from '../reasons';
import { symbolsOf, type CodeSymbol } from '../symbols';
import { ROOT, type Terminal } from '../../terminal/terminal';

export const MOST_LOCATIONS = 30;
const LONGEST_NAME = 1000;
const LONGEST_QUOTE = 120;

export type ChosenLocation = Location & Partial<CodeSymbol>;

export interface CheckedAnswer {
  /** Each exists, and stands once. A class or a function has its lines. */
  locations: ChosenLocation[];
  /** What was dropped or corrected. */
  notes: string[];
}

/** Holds a model's answer against the files that it was shown. */
export async function checkAnswer(
  submitted: readonly Location[],
  terminal: Terminal,
  syntax: SyntaxReader,
): Promise<CheckedAnswer> {
  const { paths } = terminal;
  const locations = new Map<string, ChosenLocation>();
  const notes = new Set<string>();
  const outlines = new Map<string, CodeSymbol[] | undefined>();
  if (submitted.length > MOST_LOCATIONS) {
    notes.add(`The model named ${submitted.length} locations. Only the first ${MOST_LOCATIONS} were kept.`);
  }
  for (const location of submitted.slice(0, MOST_LOCATIONS)) {
    const path = normalPath(location.file);
    const file = fileFor(path, paths);
    if (file !== path) {
      const outcome = file === undefined ? 'It was dropped.' : `It was taken for ${file}.`;
      notes.add(`The model named ${quoted(location.file)}, which is no file here. ${outcome}`);
    }
    if (file === undefined) continue;
    let chosen: ChosenLocation = { file };
    const names = namesOf(location);
    if (names.length > 0) {
      const text = (await terminal.read(file)) ?? '';
      if (!outlines.has(file)) outlines.set(file, grammarOf(file) && (await symbolsOf(syntax, file, text)));
      const symbols = outlines.get(file);
      chosen = { file, ...symbolFor(names, symbols ?? [], text) };
      if (nameOf(chosen) !== names.join('.')) {
        const problem = symbols ? `${file} does not define` : `cannot be checked, as ${file} cannot be parsed`;
        const outcome = nameOf(chosen) ? `It was taken for ${nameOf(chosen)}.` : 'The file was kept.';
        notes.add(`The model named ${quoted(names.join('.'))}, which ${problem}. ${outcome}`);
      }
    }
    locations.set(`${file}:${nameOf(chosen)}`, chosen);
  }
  return { locations: [...locations.values()], notes: [...notes] };
}

function quoted(text: string): string {
  return JSON.stringify(excerpt(text, LONGEST_QUOTE));
}

function normalPath(written: string): string {
  const path = written
    .slice(0, LONGEST_NAME)
    .trim()
    .replaceAll('\\', '/')
    .replace(/(:\d+)+(-\d+)?$/, '');
  return posix.normalize(path.startsWith(`${ROOT}/`) ? path.slice(ROOT.length + 1) : path).replace(/^\//, '');
}

/** Models add folders in front of a path, or leave them off. A guess stands only if there is just one. */
function fileFor(path: string, paths: readonly string[]): string | undefined {
  if (paths.includes(path)) return path;
  if (path.startsWith('../')) return undefined;
  const lower = `/${path.toLowerCase()}`;
  const longer = paths.filter((other) => `/${other.toLowerCase()}`.endsWith(lower));
  const shorter = paths.filter((other) => lower.endsWith(`/${other.toLowerCase()}`));
  return longer.length > 1 ? undefined : (longer[0] ?? shorter.sort((a, b) => b.length - a.length)[0]);
}

/** Outermost first, also where the model wrote `Cart.total()` in one field. */
function namesOf({ class_name, function_name }: Location): string[] {
  const names = [class_name, function_name].flatMap((name = '') =>
    name
      .slice(0, LONGEST_NAME)
      .replace(/(?<!operator)\(.*/s, '')
      .trim()
      .split(/\.|::/),
  );
  const isEmpty = (name: string): boolean => /^(|null|None|N\/A)$/.test(name);
  // A constructor has the name of its class, so only a third mention is one too many.
  return names.filter((name, at) => !isEmpty(name) && !(name === names[at + 1] && at + 2 < names.length));
}

function symbolFor(names: readonly string[], symbols: readonly CodeSymbol[], text: string): CodeSymbol | undefined {
  const named = (wanted: string | undefined): CodeSymbol | undefined =>
    symbols.find((symbol) => nameOf(symbol) === wanted);
  const [name = '', owner] = names.toReversed();
  const namesakes = symbols.filter(({ function_name }) => function_name === name);
  const isUnique = new Set(namesakes.map(nameOf)).size === 1;
  return (
    named(names.slice(-2).join('.')) ??
    named(name) ??
    (isUnique ? namesakes[0] : undefined) ??
    (namesakes.length === 0 ? outerFunctionOf(name, symbols, text) : undefined) ??
    named(owner)
  );
}

/** A nested function counts as its outer one. */
function outerFunctionOf(name: string, symbols: readonly CodeSymbol[], text: string): CodeSymbol | undefined {
  const defines = (line: string): boolean => /\b(?:def|function|func|fn) (\w+)/.exec(line)?.[1] === name;
  const at = text.split('\n').findIndex(defines) + 1;
  return symbols.find(({ function_name, line, end_line }) => function_name && line <= at && at <= end_line);
}
