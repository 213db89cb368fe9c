import { posix } from 'node:path';
import type { Command } from '../command';
import type { Entry } from '../files';
import { countOf, readFlags, type FlagRules } from '../flags';
import { fromPosix } from '../posix-pattern';
import { CommandError } from '../problems';
import { wildcard } from '../wildcards';
import { search } from './search';

const RULES: FlagRules = {
  allowed: `r|recursive|R|dereference-recursive E|extended-regexp G|basic-regexp F|fixed-strings P|perl-regexp e|regexp=
    i|ignore-case v|invert-match w|word-regexp x|line-regexp n|line-number c|count l|files-with-matches
    L|files-without-match o|only-matching q|quiet|silent s|no-messages H|with-filename h|no-filename Z|null m|max-count=
    A|after-context= B|before-context= C|context= include= exclude= exclude-dir= I a|text binary-files= color|colour?`,
  refused: { 'f|file|exclude-from': 'reads its patterns from a file. Give them with -e.' },
  number: 'C',
};

const IN_RIPGREP: Record<string, string[]> = {
  ...Object.fromEntries(Array.from('FPivwxnloqH', (letter) => [letter, [`-${letter}`]])),
  c: ['--count', '--include-zero'],
  L: ['--files-without-match'],
  h: ['--no-filename'],
  Z: ['--null'],
};

/** GNU grep's flags and patterns, searched by ripgrep. */
export const grep: Command = (args, context) => {
  const { given, operands, has, all } = readFlags('grep', args, RULES);
  const patterns = (has('e') ? all('e') : operands.splice(0, 1)).flatMap((pattern) => pattern.split('\n'));
  if (patterns.length === 0) throw new CommandError('give a pattern');
  const readsInput = operands.length === 0 && !has('r');
  if (readsInput && context.input === undefined) throw new CommandError('name a file, or add -r to search the folder');
  const onlyCounts = has('c', 'l', 'L');
  const flags = [
    // The second engine is for back-references.
    '--engine=auto',
    '--hidden',
    ...given.flatMap(({ name, value = '' }) => {
      if (/^[mABC]$/.test(name)) return `-${name}${countOf(value)}`;
      return name === 'o' && onlyCounts ? [] : (IN_RIPGREP[name] ?? []);
    }),
    ...all('include').map((glob) => `--glob=${glob}`),
    ...all('exclude').map((glob) => `--glob=!${glob}`),
    ...all('exclude-dir').map((glob) => `--glob=!${posix.basename(glob)}/`),
    ...patterns.map((pattern) => `--regexp=${has('F', 'P') ? pattern : fromPosix(pattern, has('E'))}`),
  ];
  const [included, excluded] = [all('include'), all('exclude')].map((globs) => globs.map((glob) => wildcard(glob)));
  const isWanted = ({ kind, path }: Entry, written: string): boolean => {
    if (kind === 'folder' && !has('r')) throw new CommandError(`${written}: Is a directory`);
    const fits = (matches: (name: string) => boolean): boolean => matches(posix.basename(path));
    return kind === 'folder' || (!excluded?.some(fits) && (!has('include') || !!included?.some(fits)));
  };
  const complain = has('s') ? (): void => undefined : context.complain;
  return search({ flags, paths: operands, readsInput, isWanted }, { ...context, complain });
};
