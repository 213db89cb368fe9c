import { posix } from 'node:path';
import { forEachOperand, withPatternLimit, type Command } from '../command';
import { below, childrenOf, type Entry } from '../files';
import { countOf } from '../flags';
import { fromPosix, regExpOf } from '../posix-pattern';
import { CommandError, Refusal } from '../problems';
import { wildcard } from '../wildcards';

interface Visit {
  shown: string;
  entry: Entry;
  isPruned?: boolean;
}
type Test = (visit: Visit) => boolean;

const KINDS = { file: 'f', folder: 'd', link: 'l' };
const UNITS: Record<string, number> = { c: 1, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };
const MOST_WORDS = 300;

export const find: Command = (args, context) => {
  const { files, place, write, checkTime } = context;
  const found = args.findIndex((word) => /^(-|[(!]$)/.test(word));
  const paths = found === -1 ? args : args.slice(0, found);
  const expression = new Expression(args.slice(paths.length), write);
  const walk = (visit: Visit, depth: number): void => {
    checkTime();
    if (depth >= expression.minDepth && expression.test(visit) && !expression.prints) write(`${visit.shown}\n`);
    if (visit.isPruned || depth >= expression.maxDepth) return;
    for (const [name, entry] of childrenOf(visit.entry)) walk({ shown: below(visit.shown, name), entry }, depth + 1);
  };
  return forEachOperand(paths.length > 0 ? paths : ['.'], context, (shown) => {
    const start = (): void => walk({ shown, entry: files.resolve(place.folder, shown) }, 0);
    if (expression.hasRegExp) withPatternLimit(start);
    else start();
  });
};

class Expression {
  readonly test: Test;
  minDepth = 0;
  maxDepth = Infinity;
  prints = false;
  hasRegExp = false;
  private isExtended = false;

  constructor(
    private readonly words: string[],
    private readonly write: (text: string) => void,
  ) {
    if (words.length > MOST_WORDS) throw new Refusal('That is too much for `find`. Put its patterns in quotes.');
    this.test = this.alternatives();
    if (words.length > 0) throw new CommandError('there is a ) too many');
  }

  private alternatives(): Test {
    const tests = [this.conjunction()];
    while (this.skips('-o', '-or')) tests.push(this.conjunction());
    return (visit) => tests.some((test) => test(visit));
  }

  private conjunction(): Test {
    const tests: Test[] = [];
    while (!['-o', '-or', ')', undefined].includes(this.words[0]))
      if (!this.skips('-a', '-and')) tests.push(this.term());
    return (visit) => tests.every((test) => test(visit));
  }

  private term(): Test {
    if (this.skips('!', '-not')) {
      const test = this.term();
      return (visit) => !test(visit);
    }
    if (!this.skips('(')) return this.primary(this.next());
    const test = this.alternatives();
    if (!this.skips(')')) throw new CommandError('a ) is missing');
    return test;
  }

  private primary(word: string): Test {
    if (/^-i?(name|path|wholename)$/.test(word)) {
      const matches = wildcard(this.next(), word.startsWith('-i'));
      return ({ shown }) => matches(/^-i?name/.test(word) ? posix.basename(shown) : shown);
    }
    switch (word) {
      case '-type': {
        const kinds = this.next().split(',');
        return ({ entry }) => kinds.includes(KINDS[entry.kind]);
      }
      case '-regex':
      case '-iregex': {
        const written = this.next();
        // By default these are Emacs's patterns: basic ones, but for + and ?.
        const source = fromPosix(this.isExtended ? written : written.replace(/(?<!\\)[+?]/g, '\\$&'), this.isExtended);
        const pattern = regExpOf(`^(?:${source})$`, word === '-iregex' ? 'i' : '');
        this.hasRegExp = true;
        return ({ shown }) => pattern.test(shown);
      }
      case '-size': {
        const [, sign, count = '', unit = ''] = /^([+-]?)(.*?)([ckMG]?)$/s.exec(this.next()) ?? [];
        const [wanted, side] = [countOf(count), sign ? Number(`${sign}1`) : 0];
        return ({ entry }) =>
          entry.kind === 'file' && Math.sign(Math.ceil(entry.size / (UNITS[unit] ?? 512)) - wanted) === side;
      }
      case '-empty':
        return ({ entry }) =>
          (entry.kind === 'folder' ? entry.children.size : entry.kind === 'file' && entry.size) === 0;
      case '-prune':
        return (visit) => (visit.isPruned = true);
      case '-print':
      case '-print0':
        this.prints = true;
        return ({ shown }) => {
          this.write(shown + (word === '-print' ? '\n' : '\0'));
          return true;
        };
      default:
        this.set(word);
        return () => true;
    }
  }

  private set(option: string): void {
    if (option === '-maxdepth') this.maxDepth = countOf(this.next());
    else if (option === '-mindepth') this.minDepth = countOf(this.next());
    else if (option === '-regextype') this.isExtended = /extended|egrep|awk/.test(this.next());
    else if (/^-(exec|ok)/.test(option)) {
      throw new Refusal(`\`find ${option}\` runs a program. Use \`find … | xargs grep …\`, or \`rg -g GLOB PATTERN\`.`);
    } else if (!option.startsWith('-')) throw new CommandError(`${option} is out of place. Put patterns in quotes.`);
    else throw new Refusal(`\`find ${option}\` is not available. There are -name, -path, -regex, -type and -maxdepth.`);
  }

  private next(): string {
    const word = this.words.shift();
    if (word === undefined) throw new CommandError('an argument is missing at the end');
    return word;
  }

  private skips(...choices: string[]): boolean {
    return choices.includes(this.words[0] ?? '') && this.words.shift() !== undefined;
  }
}
