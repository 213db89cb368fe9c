import type { Command } from '../command';
import { readFlags, type FlagRules } from '../flags';
import { CommandError } from '../problems';
import { search } from './search';

/** Accepted, and not passed on. */
const NO_EFFECT = 'color= sort= no-ignore no-ignore-vcs no-config pretty|p follow|L threads|j= unrestricted|u';

const RULES: FlagRules = {
  allowed: `regexp|e= glob|g= iglob= type|t= type-not|T= after-context|A= before-context|B= context|C= max-count|m=
    max-depth|maxdepth|d= max-columns|M= max-filesize= ignore-case|i smart-case|S case-sensitive|s word-regexp|w
    line-regexp|x fixed-strings|F invert-match|v multiline|U multiline-dotall pcre2|P line-number|n no-line-number|N
    with-filename|H no-filename|I heading no-heading files files-with-matches|l files-without-match count|c
    count-matches only-matching|o quiet|q column vimgrep trim null|0 hidden|. text|a no-messages type-list
    max-columns-preview glob-case-insensitive ${NO_EFFECT}`,
  refused: {
    'pre|pre-glob|hostname-bin|z|search-zip': 'runs a program. Search the files as they are.',
    'f|file|ignore-file': 'reads its patterns from a file. Give them with -e or -g.',
    'r|R|replace|recursive': 'is not needed: rg searches folders by itself. Leave it out.',
    'include|exclude|exclude-dir': "is a flag of grep. Use -g '*.py' or -g '!tests'.",
    E: 'is not needed: patterns are always extended. Leave it out.',
  },
  hint: 'There are -i -w -F -v -n -l -c -o -U -P -e -g -t -m -A -B -C, --files and --hidden.',
};

export const rg: Command = (args, context) => {
  const { given, operands, has, all } = readFlags('rg', args, RULES);
  const dropped = NO_EFFECT.split(/[ |=]+/);
  const flags = given
    .filter(({ name }) => !dropped.includes(name))
    .map(({ name, value }) => (value === undefined ? `--${name}` : `--${name}=${value}`));
  const onlyLists = has('files', 'type-list');
  if (!onlyLists && !has('regexp')) {
    const pattern = operands.shift();
    if (pattern === undefined) throw new CommandError('give a pattern, or --files');
    flags.push(`--regexp=${pattern}`);
  }
  if (all('unrestricted').length > 1) flags.push('--hidden');
  const readsInput = !onlyLists && operands.length === 0 && context.input !== undefined;
  // As in a real terminal, which is where models have learnt it.
  if (context.isShown && !readsInput && !has('vimgrep')) flags.unshift('--heading', '--line-number');
  return search({ flags, paths: operands, readsInput }, context);
};
