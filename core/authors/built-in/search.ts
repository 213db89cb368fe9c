import { runInNewContext } from 'node:vm';
import picomatch from 'picomatch';
import { pathFactsOf } from '../../locate/index/paths';
import type { CodeSymbol } from '../../locate/symbols';
import { roleOf } from '../../patch/file-roles';
import { grammarOf } from '../../repo/grammars';
import { InputError } from '../../support/errors';
import { excerpt, listOf } from '../../support/text';
import { grepFiles } from './access';
import type { Draft } from './draft';
import { definitionOf, excerptText } from './excerpt';
import { nearest } from './near-misses';
import { nameOf } from './project';

const MOST = { query: 500, filesRead: 200, filesParsed: 40, shownWhole: 3, listed: 20, hitsInFile: 4 };
const PATTERN_MS = 2000;
const ENTITY =
  /^(?:(?:async |def |class |function |func |fn )*)((?:[\p{L}_$][\p{L}\d_$]*(?:\.|::|#))*[\p{L}_$][\p{L}\d_$]*[?!]?)(?:\(\))?$/u;
const GO_RECEIVER = /^(?:func )?\((?:\w+ )?\*?(\w+)\)[. ]/;
const DEFINES = String.raw`(?:\b(?:def|class|function|func|fn|struct|interface|enum|trait|type|const)\b[^=\n]{0,60}\bNAME\b|\bNAME\s*\([^;\n]{0,300}\{$)`;
const ROLE_ORDER = ['source', 'test', 'config', 'docs', 'scratch', 'generated'];

export interface Scope {
  /** A folder, a file or a glob. Empty for all. */
  path: string;
  /** Of the matching lines, from 1. */
  page: number;
  signal?: AbortSignal;
}

/** Finds a function, class or method by name. Failing that it finds the text or a path, and then names that are alike. */
export async function search(draft: Draft, query: string, room: number, scope: Scope): Promise<string> {
  const wanted = query.trim().split('\n')[0]?.trim() ?? '';
  if (wanted === '' || wanted.length > MOST.query || wanted.includes('\0'))
    throw new InputError('Give a name such as total or Cart.total, or a short piece of text.');
  const [, file = '', entity = wanted] = /^(\S+\.\w+)::?([^:].*)$/.exec(wanted) ?? [];
  const [name, owner] =
    ENTITY.exec(entity.replace(GO_RECEIVER, '$1.'))?.[1]
      ?.split(/\.|::|#/)
      .reverse() ?? [];
  const find = (args: string[]): Promise<string[]> => filesWith(draft, args, scope);
  const linesWithText = async (): Promise<string[]> =>
    pageOf(await textHits(draft, await find(['-F', '-e', wanted]), (line) => line.includes(wanted)), scope.page);
  if (scope.page > 1) return (await linesWithText()).join('\n');

  const mentions = name === undefined ? [] : await find(['-w', '-F', '-e', name]);
  const likely = mentions.filter((path) => path.endsWith(file) && grammarOf(path));
  const found = name === undefined ? [] : await definitions(draft, likely, name, owner);
  const exact = found.filter(({ symbol, path }) => !owner || symbol.class_name === owner || path.includes(owner));
  if (exact.length > 0) return definitionsText(exact, room) + (await usesText(draft, mentions, name ?? ''));

  const hits = await linesWithText();
  const paths = (await draft.paths()).filter((path) => `/${path}`.endsWith(`/${wanted}`));
  const alike = hits.length + paths.length + found.length > 0 || !name ? [] : await namesLike(draft, name, find);
  const answers = [
    found.length > 0 &&
      `${owner ?? ''} has no ${name ?? ''} of its own. These have that name:\n${definitionsText(found, room)}`,
    hits.length > 0 && `No definition has that name. The text is in these lines:\n${hits.join('\n')}`,
    paths.length > 0 && `Files of that name, which view can show: ${listOf(paths, MOST.listed)}`,
    alike.length > 0 && `Nothing was found. Did you mean ${alike.join(', ')}?`,
  ].filter(Boolean);
  return answers.join('\n\n') || 'Nothing was found. Try a shorter name, or other words from the issue.';
}

/** The lines that match a regular expression. */
export async function searchPattern(draft: Draft, pattern: string, scope: Scope): Promise<string> {
  if (pattern.length > MOST.query) throw new InputError('The pattern is too long.');
  const paths = inOrder((await draft.paths()).filter(within(scope.path)));
  const files = [...(await draft.texts(paths.filter((path) => scope.path !== '' || isOwn(path))))];
  try {
    // A model's pattern can take for ever, and only a script can be stopped from outside.
    const code = `const shape = new RegExp(pattern); files.map(([, text]) => text.split('\\n').flatMap((line, at) => shape.test(line) ? [[at, line]] : []))`;
    const found = runInNewContext(code, { pattern, files }, { timeout: PATTERN_MS }) as [number, string][][];
    const hits = files.map(([path], at) => Array.from(found[at] ?? [], ([index, line]) => hitOf(path, index, line)));
    return pageOf(hits, scope.page).join('\n') || 'No line matches.';
  } catch (error) {
    const { message } = error as Error;
    throw new InputError(/timed out/.test(message) ? 'That takes too long. Simplify it, or give a path.' : message);
  }
}

function within(given: string): (path: string) => boolean {
  const glob = given.trim().replace(/^\.(\/|$)|\/$/g, '');
  if (glob === '') return () => true;
  const matches = picomatch(glob, { dot: true, basename: !glob.includes('/') });
  return (path) => path.startsWith(`${glob}/`) || matches(path);
}

interface Definition {
  path: string;
  text: string;
  symbol: CodeSymbol;
}

/** The edited files are always among them, as git has not seen their text. */
async function filesWith(draft: Draft, args: string[], { path, signal }: Scope): Promise<string[]> {
  const { repository, commit } = draft.project;
  const paths = [...draft.changes.map((one) => one.path), ...(await grepFiles(repository, commit, args, signal))];
  return inOrder([...new Set(paths)].filter(within(path)));
}

/** Source before tests, and vendored code last. */
function inOrder(paths: readonly string[]): string[] {
  const order = (path: string): number =>
    isOwn(path) ? ROLE_ORDER.indexOf(roleOf({ path, kind: 'modify' })) : ROLE_ORDER.length;
  return paths.toSorted((first, second) => order(first) - order(second));
}

function isOwn(path: string): boolean {
  return pathFactsOf(path).kind !== undefined;
}

function patternOf(name: string): string {
  return name.replace(/[$?]/g, '\\$&');
}

async function definitions(draft: Draft, paths: string[], name: string, owner?: string): Promise<Definition[]> {
  const defines = new RegExp(
    DEFINES.replaceAll('NAME', () => patternOf(name)),
    'm',
  );
  // A common name is in more files than can be parsed, so those that seem to define it go first.
  const promising = [...(await draft.texts(paths.slice(0, 10 * MOST.filesRead)))]
    .map(([path, text]) => ({
      path,
      text,
      promise: 2 * Number(defines.test(text)) + Number(text.includes(owner ?? '')) - 2 * Number(!isOwn(path)),
    }))
    .sort((first, second) => second.promise - first.promise);
  const found: Definition[] = [];
  for (const { path, text } of promising.slice(0, MOST.filesParsed)) {
    for (const symbol of (await draft.project.symbols(path, text)) ?? []) {
      if ((symbol.function_name ?? symbol.class_name) === name) found.push({ path, text, symbol });
    }
  }
  return found;
}

function definitionsText(found: readonly Definition[], room: number): string {
  const whole = found.slice(0, MOST.shownWhole);
  const shown = whole.map(({ path, text, symbol }) =>
    excerptText({
      ...definitionOf(path, text, symbol.line, symbol.end_line, room / whole.length),
      name: nameOf(symbol),
    }),
  );
  const others = found.slice(whole.length).map(({ path, symbol }) => `${nameOf(symbol)} (${path}:${symbol.line})`);
  return [...shown, ...(others.length ? [`Also defined as ${listOf(others, MOST.listed)}.`] : [])].join('\n\n');
}

async function usesText(draft: Draft, paths: string[], name: string): Promise<string> {
  const word = new RegExp(`(?<![\\w$])${patternOf(name)}(?![\\w$])`);
  const hits = spread(await textHits(draft, paths, (line) => word.test(line)));
  const more = hits.length > MOST.listed / 2 ? '\nThere are more. Search with regex to see them all.' : '';
  return hits.length > 1 ? `\n\nLines that name it:\n${hits.slice(0, MOST.listed / 2).join('\n')}${more}` : '';
}

function hitOf(path: string, index: number, line: string): string {
  return `${path}:${index + 1}: ${excerpt(line, 160)}`;
}

/** A list for each file. */
async function textHits(draft: Draft, paths: string[], matches: (line: string) => boolean): Promise<string[][]> {
  return [...(await draft.texts(paths.slice(0, 10 * MOST.filesRead)))].map(([path, text]) =>
    text.split('\n').flatMap((line, index) => (matches(line) ? hitOf(path, index, line) : [])),
  );
}

/** The first few of every file come before the rest, so that no one file fills a page. */
function spread(hits: readonly string[][]): string[] {
  return [
    ...hits.flatMap((own) => own.slice(0, MOST.hitsInFile)),
    ...hits.flatMap((own) => own.slice(MOST.hitsInFile)),
  ];
}

function pageOf(hits: readonly string[][], page: number): string[] {
  const all = spread(hits);
  const [shown, pages] = [all.slice((page - 1) * MOST.listed, page * MOST.listed), Math.ceil(all.length / MOST.listed)];
  if (page > Math.max(1, pages)) return [`There is no page ${page}. The last is ${Math.max(1, pages)}.`];
  return page < pages ? [...shown, `There are more: this is page ${page} of ${pages}. Give page, or a path.`] : shown;
}

/** A slip usually leaves one half of a name as it should be. */
async function namesLike(draft: Draft, name: string, find: (args: string[]) => Promise<string[]>): Promise<string[]> {
  const half = Math.max(2, Math.floor(name.length / 2));
  const paths = await find(['-i', '-F', '-e', name.slice(0, half), '-e', name.slice(-half)]);
  const words = new Set<string>();
  for (const text of (await draft.texts(paths.slice(0, MOST.filesRead))).values()) {
    for (const [word] of text.matchAll(/[\p{L}_$][\p{L}\d_$]{2,80}/gu)) words.add(word);
  }
  return nearest(name, words);
}
