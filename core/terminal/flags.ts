import { CommandError, Refusal } from './problems';

export interface Flags {
  /** In order, each by its first name. */
  given: { name: string; value?: string }[];
  operands: string[];
  has: (...names: string[]) => boolean;
  all: (name: string) => string[];
  last: (name: string) => string | undefined;
}

export interface FlagRules {
  /** Separated by spaces. `n|lines=` has two names and takes a value, and `color?` may have one after `=`. */
  allowed: string;
  /** Why a flag is refused, and what to do instead, by its names. */
  refused?: Record<string, string>;
  /** What to say of any other flag, in place of the list of short ones. */
  hint?: string;
  /** The flag that `-20` stands for. */
  number?: string;
  /** The first operand ends the flags. */
  isPrefix?: boolean;
}

/** GNU's conventions. What is not on the list is refused. */
export function readFlags(command: string, args: readonly string[], rules: FlagRules): Flags {
  const given: Flags['given'] = [];
  const [operands, rest] = [new Array<string>(), args.toReversed()];
  /** Whether the flag used `attached` as its value. */
  const take = (written: string, attached: string | undefined): boolean => {
    const { name, takes } = ruleOf(command, written, rules);
    const value = takes === '=' ? (attached ?? rest.pop()) : undefined;
    if (takes === '=' && value === undefined) throw new CommandError(`${dashed(written)} needs a value`);
    given.push({ name, value });
    return takes === '=';
  };
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    const [, long, value] = /^--([^=]{2,})(?:=(.*))?$/s.exec(word) ?? [];
    if (word === '--') break;
    if (long !== undefined) take(long, value);
    else if (rules.number && /^-\d+$/.test(word)) given.push({ name: rules.number, value: word.slice(1) });
    else if (/^-./s.test(word)) {
      for (let at = 1; at < word.length && !take(word.charAt(at), word.slice(at + 1) || undefined);) at++;
    } else if (operands.push(word) && rules.isPrefix) break;
  }
  const all = (wanted: string): string[] => given.flatMap(({ name, value = '' }) => (name === wanted ? value : []));
  return {
    given,
    operands: operands.concat(rest.reverse()),
    has: (...names) => given.some(({ name }) => names.includes(name)),
    all,
    last: (name) => all(name).at(-1),
  };
}

function ruleOf(
  command: string,
  written: string,
  { allowed, refused = {}, hint }: FlagRules,
): Record<'name' | 'takes', string> {
  const rules = allowed
    .split(/\s+/)
    .map((rule) => ({ names: rule.replace(/[=?]$/, '').split('|'), takes: rule.slice(-1) }));
  const rule = rules.find(({ names }) => names.includes(written));
  if (rule) return { name: rule.names[0] ?? '', takes: rule.takes };
  const known = rules.flatMap(({ names: [name = ''] }) => (name.length === 1 ? dashed(name) : []));
  const others = hint ?? `There are ${known.join(' ')}.`;
  const why = Object.entries(refused).find(([names]) => names.split('|').includes(written))?.[1];
  throw new Refusal(`\`${command} ${dashed(written)}\` ${why ?? `is not available. ${others}`}`);
}

export function dashed(name: string): string {
  return `${name.length === 1 ? '-' : '--'}${name}`;
}

export function countOf(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new CommandError(`invalid number: ${text}`);
  return Number(text);
}
