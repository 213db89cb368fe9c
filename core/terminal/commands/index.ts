import type { Command } from '../command';
import { Refusal } from '../problems';
import { cut, sort, uniq } from './filters';
import { find } from './find';
import { grep } from './grep';
import { ls } from './ls';
import { cat, head, nl, tail, wc } from './reading';
import { rg } from './rg';
import { sed } from './sed';
import { cd, echo, pwd, xargs } from './shell-commands';

const LISTED = { rg, grep, find, ls, cat, sed, head, tail, wc, sort, uniq, nl, cut, xargs, cd, pwd, echo };
export const COMMAND_NAMES = Object.keys(LISTED);

const COMMANDS = new Map<string, Command>([
  ...Object.entries(LISTED),
  ['egrep', (args, context) => grep(['-E', ...args], context)],
  ['fgrep', (args, context) => grep(['-F', ...args], context)],
  ['true', () => 0],
  ['false', () => 1],
]);

const INSTEAD = new Map([
  ['awk', "For lines, use `sed -n '10,40p' FILE`, and for columns `cut`."],
  ['git', 'There is no history here. Use `rg` and `rg --files`.'],
  ['tree', 'Use `find . -maxdepth 2`.'],
]);

export function commandNamed(name: string): Command {
  const command = COMMANDS.get(name);
  if (command) return command;
  const instead = INSTEAD.get(name) ?? `It has only ${COMMAND_NAMES.join(', ')}.`;
  throw new Refusal(`This read-only terminal has no \`${name.slice(0, 40)}\`. ${instead}`);
}
