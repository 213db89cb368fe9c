import { forEachText, linesOf, textOf, withPatternLimit, type Command } from '../command';
import { readFlags } from '../flags';
import { PIPE_CHARACTERS } from '../pipe';
import { CommandError, Refusal } from '../problems';
import { SedScript, type Address, type Step } from './sed-script';

const LONGEST_SCRIPT = 1000;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t' };

export const sed: Command = async (args, context) => {
  const { operands, has, all } = readFlags('sed', args, {
    allowed: 'n|quiet|silent e|expression= E|r|regexp-extended',
    refused: {
      'i|in-place': 'writes, and the terminal is read-only. Print with `sed -n`.',
      'f|file': 'reads a script from a file. Write the script itself.',
    },
  });
  const script = has('e') ? all('e').join('\n') : operands.shift();
  if (script === undefined || script.length > LONGEST_SCRIPT)
    throw new CommandError("give a short script, as in '10,40p'");
  const { steps } = new SedScript(script, has('E'));
  let whole = '';
  const status = await forEachText(operands, context, (text) => {
    whole += textOf(linesOf(text));
    if (whole.length > PIPE_CHARACTERS) throw new Refusal('That is too much for `sed`. Name fewer files.');
  });
  withPatternLimit(() => new Run(linesOf(whole), context.write).all(steps, !has('n')));
  return status && 2;
};

class Run {
  private number = 0;
  private line = '';
  /** The line at which each open range began. */
  private readonly starts = new Map<Step, number>();

  constructor(
    private readonly lines: readonly string[],
    private readonly write: (text: string) => void,
  ) {}

  all(steps: readonly Step[], printsEach: boolean): void {
    for (const line of this.lines) {
      [this.line, this.number] = [line, this.number + 1];
      const ending = this.apply(steps);
      if (printsEach && ending !== 'd') this.write(`${this.line}\n`);
      if (ending === 'q') return;
    }
  }

  private apply(steps: readonly Step[]): 'd' | 'q' | undefined {
    for (const step of steps) {
      if (this.selects(step) === step.isNegated) continue;
      if (step.name === 'd' || step.name === 'q') return step.name;
      if (step.name === '{') {
        const ending = this.apply(step.steps);
        if (ending) return ending;
      } else if (step.name !== 's') this.write(`${step.name === '=' ? this.number : this.line}\n`);
      else if (this.substitute(step.pattern, step.replacement) && step.prints) this.write(`${this.line}\n`);
    }
    return undefined;
  }

  private selects(step: Step): boolean {
    const { from, to } = step;
    if (from === undefined || to === undefined) return from === undefined || this.isAt(from);
    const opened = this.starts.get(step) ?? (from === 0 && this.number === 1 ? 0 : undefined);
    if (opened === undefined && !this.isAt(from)) return false;
    const start = opened ?? this.number;
    const end = typeof to === 'object' && 'more' in to ? start + to.more : to;
    // A pattern ends a range no sooner than on its second line.
    const isOver = typeof end === 'number' ? this.number >= end : opened !== undefined && this.isAt(end);
    if (isOver) this.starts.delete(step);
    else this.starts.set(step, start);
    return true;
  }

  private isAt(address: Address): boolean {
    if (address instanceof RegExp) return address.test(this.line);
    return this.number === (address === '$' ? this.lines.length : address);
  }

  private substitute(pattern: RegExp, replacement: string): boolean {
    let [count, size] = [0, this.line.length];
    const grown = (text: string): string => {
      size += text.length;
      if (size > PIPE_CHARACTERS) throw new Refusal('The replacement makes a line too long.');
      return text;
    };
    this.line = this.line.replace(pattern, (...groups: unknown[]) => {
      count++;
      return grown(replacement).replace(/&|\\([^])/g, (_, escaped: string | undefined = '0') => {
        const group = /\d/.test(escaped) ? groups.slice(0, -2)[Number(escaped)] : (ESCAPES[escaped] ?? escaped);
        return grown(typeof group === 'string' ? group : '');
      });
    });
    return count > 0;
  }
}
