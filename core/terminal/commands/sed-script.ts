import { fromPosix, regExpOf } from '../posix-pattern';
import { CommandError, Refusal } from '../problems';

/** A line's number, the last line, a pattern, or as the end of a range, so many lines after its start. */
export type Address = number | '$' | RegExp | { more: number };
export type Action =
  | { name: 'p' | 'd' | 'q' | '=' }
  | { name: '{'; steps: Step[] }
  | { name: 's'; pattern: RegExp; replacement: string; prints: boolean };
export type Step = Action & { from?: Address; to?: Address; isNegated: boolean };

/** Reads the part of sed's language that only prints. */
export class SedScript {
  readonly steps: Step[];

  constructor(
    private rest: string,
    private readonly isExtended: boolean,
  ) {
    this.steps = this.block();
    if (this.rest) throw new CommandError('there is a } too many');
  }

  private block(): Step[] {
    const steps: Step[] = [];
    for (this.take(/^[\s;]*/); this.rest && !this.rest.startsWith('}'); this.take(/^[\s;]*/)) {
      const from = this.address();
      const to = this.take(/^ *, */) ? this.address() : undefined;
      const isNegated = this.take(/^[ !]*/).includes('!');
      steps.push({ from, to, isNegated, ...this.action() });
    }
    return steps;
  }

  private address(): Address | undefined {
    const written = this.take(/^(\+?\d+|\$|\/)/);
    if (written === '/') return this.patternOf(this.upTo('/'), this.take(/^I/).toLowerCase());
    if (written.startsWith('+')) return { more: Number(written) };
    return written === '$' ? written : written ? Number(written) : undefined;
  }

  private action(): Action {
    const name = this.take(/^[^]/);
    if (name === 'p' || name === 'd' || name === 'q' || name === '=') return { name };
    if (name === '{') {
      const steps = this.block();
      if (!this.take(/^\}/)) throw new CommandError('a } is missing');
      return { name, steps };
    }
    if (name !== 's')
      throw new Refusal("`sed` can only print here, with p, d, q, = and s. Write `sed -n '10,40p' FILE`.");
    const delimiter = this.take(/^[^]/);
    const [source, replacement, flags] = [this.upTo(delimiter), this.upTo(delimiter), this.take(/^\w*/)];
    if (/[^gpiI]/.test(flags)) throw new Refusal('The `s` of `sed` has only the flags g, p and i here.');
    const pattern = this.patternOf(source, (flags.includes('g') ? 'g' : '') + (/i/i.test(flags) ? 'i' : ''));
    return { name, pattern, replacement, prints: flags.includes('p') };
  }

  private patternOf(source: string, flags: string): RegExp {
    return regExpOf(fromPosix(source, this.isExtended), flags);
  }

  private upTo(delimiter: string): string {
    let text = '';
    for (let token = this.take(/^\\?[^]/); token !== delimiter; token = this.take(/^\\?[^]/)) {
      if (!token) throw new CommandError(`a closing ${delimiter} is missing`);
      text += token;
    }
    return text;
  }

  private take(pattern: RegExp): string {
    const text = pattern.exec(this.rest)?.[0] ?? '';
    this.rest = this.rest.slice(text.length);
    return text;
  }
}
