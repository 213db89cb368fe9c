import type { Word, WordPart } from 'unbash';
import { below, childrenOf, ROOT, type Entry, type Files, type Folder } from './files';
import { CommandError, Refusal } from './problems';
import { hasWildcard, unescaped, wildcard } from './wildcards';

const MOST_ALTERNATIVES = 256;
const MOST_WORDS = 20_000;
const MOST_VISITED = 100_000;
const TOO_MANY = 'The globs match too many files. Name a folder, or use `rg -g GLOB`.';

/** The arguments that a word stands for, after quotes, braces and globs. */
export function expand(words: readonly Word[], files: Files, folder: Folder, checkTime: () => void): string[] {
  const expanded: string[] = [];
  for (const pattern of words.flatMap((word) => withoutBraces(patternOf(word)))) {
    const matches = hasWildcard(pattern) ? glob(pattern, files, folder, checkTime) : [];
    if (expanded.length + matches.length > MOST_WORDS) throw new Refusal(TOO_MANY);
    expanded.push(...(matches.length > 0 ? matches : [unescaped(pattern)]));
  }
  return expanded;
}

/** What was quoted has a backslash before it here. */
function patternOf({ text, parts }: Word): string {
  return parts ? parts.map(patternOfPart).join('') : joined(text);
}

function patternOfPart(part: WordPart): string {
  const quoted = (text: string): string => text.replace(/[\\*?[\]{},]/g, '\\$&');
  switch (part.type) {
    case 'Literal':
      return joined(part.text);
    case 'Glob':
      return part.parts ? `[${part.parts.map(patternOfPart).join('')}]` : part.text;
    case 'BraceExpansion':
      return part.parts ? `{${part.parts.map(patternOfPart).join('')}}` : part.text;
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return quoted(part.value);
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts
        .map((inner) => (inner.type === 'Literal' ? quoted(inner.value) : patternOfPart(inner)))
        .join('');
    case 'SimpleExpansion':
    case 'ParameterExpansion':
      throw new Refusal(`There are no variables, such as ${part.text}. Write the value, or use single quotes.`);
    case 'ExtendedGlob':
      throw new Refusal(`${part.text} is not understood. Put a pattern in single quotes.`);
    default:
      throw new Refusal('Substitution is not allowed. Pipe into `xargs`, or put the text in single quotes.');
  }
}

function joined(text: string): string {
  return text.replace(/\\[^]/g, (escape) => (escape === '\\\n' ? '' : escape));
}

function withoutBraces(pattern: string): string[] {
  const [pending, done] = [[pattern], new Array<string>()];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const alternatives = alternativesOf(next);
    if (alternatives) pending.push(...alternatives.reverse());
    else done.push(next);
    if (pending.length + done.length > MOST_ALTERNATIVES) {
      throw new Refusal(`The braces make more than ${MOST_ALTERNATIVES} words. Use a glob.`);
    }
  }
  return done;
}

/** Opens the leftmost pair of braces that holds a comma. */
function alternativesOf(pattern: string): string[] | undefined {
  const open: number[][] = [];
  let marks: number[] | undefined;
  for (const { 0: token, index } of pattern.matchAll(/\\[^]|[{},]/g)) {
    if (token === '{') open.push([index]);
    else if (token === ',') open.at(-1)?.push(index);
    else if (token === '}') {
      const closed = [...(open.pop() ?? []), index];
      if (closed.length > 2 && (closed[0] ?? 0) < (marks?.[0] ?? Infinity)) marks = closed;
    }
  }
  if (!marks) return undefined;
  const [before, after] = [pattern.slice(0, marks[0]), pattern.slice((marks.at(-1) ?? 0) + 1)];
  return marks.slice(0, -1).map((mark, at) => before + pattern.slice(mark + 1, marks[at + 1]) + after);
}

function glob(pattern: string, files: Files, folder: Folder, checkTime: () => void): string[] {
  const segments = pattern.split('/');
  const fixed = segments.splice(0, segments.findIndex(hasWildcard));
  const start = unescaped(fixed.map((segment) => `${segment}/`).join(''));
  let found = new Map<string, Entry>();
  try {
    found.set(start, files.open(folder, start || `${ROOT}/${folder.path}`));
  } catch (error) {
    // It may be no path at all, but a regular expression. As a path, the command will refuse it.
    if (!(error instanceof Refusal || error instanceof CommandError)) throw error;
  }
  for (const [index, segment] of segments.entries()) {
    const [matches, next] = [wildcard(segment), new Map<string, Entry>()];
    const visit = (shown: string, entry: Entry): void => {
      checkTime();
      if (next.size > MOST_VISITED) throw new Refusal(TOO_MANY);
      if (entry.kind !== 'folder') return;
      if (segment === '') return void next.set(shown && below(shown, ''), entry);
      if (segment === '**' && index < segments.length - 1) next.set(shown, entry);
      for (const [name, child] of childrenOf(entry)) {
        if ((name.startsWith('.') && !segment.startsWith('.')) || !matches(name)) continue;
        const path = shown ? below(shown, name) : name;
        if (next.has(path)) continue;
        next.set(path, child);
        if (segment === '**') visit(path, child);
      }
    };
    for (const [shown, entry] of found) visit(shown, entry);
    found = next;
  }
  return [...found.keys()].filter(Boolean).sort();
}
