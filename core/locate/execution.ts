import type { Addition } from './reweigh';
import type { CodeSymbol } from './symbols';

/** What the example did when it was run. Each place is `path:line`. */
export interface Execution {
  /** At least one line of each function that ran. */
  ran: string[];
  /** For each error, the project's lines on its stack, the innermost first. */
  failures: string[][];
}

/** They are chosen, and `eval locate --probe` measures them. See `Addition` for weights and shares. */
const RUNNING = { weight: { file: 2, symbol: 2, failing: 1 }, share: { ran: 0.15, failing: 0.2 } };

type Span = Pick<CodeSymbol, 'line' | 'end_line'>;

/** A line that ran, and how far it is from where an error was raised if it is on that error's stack. */
interface Step {
  line: number;
  depth?: number;
}

const nearness = (steps: readonly Step[]): number =>
  steps.reduce((sum, { depth = Infinity }) => sum + 1 / (1 + depth) ** 2, 0);

/** What running says of each file and function. */
export class Traces {
  private readonly byPath = new Map<string, Step[]>();
  private readonly all: { count: number; nearness: number };

  constructor({ ran, failures }: Execution = { ran: [], failures: [] }) {
    const add = (place: string, depth?: number): void => {
      const [, path = '', line] = /^(.*):(\d+)$/s.exec(place) ?? [];
      const steps = this.byPath.get(path) ?? [];
      this.byPath.set(path, steps);
      steps.push({ line: Number(line), depth });
    };
    for (const place of ran) add(place);
    for (const stack of failures) stack.forEach(add);
    const steps = [...this.byPath.values()].flat();
    this.all = { count: steps.length, nearness: nearness(steps) };
  }

  /** A function is weighed against the rest of its file, and a file against all. */
  of(path: string, span?: Span): Addition {
    const inFile = this.byPath.get(path) ?? [];
    const own = span ? inFile.filter(({ line }) => span.line <= line && line <= span.end_line) : inFile;
    if (own.length === 0) return { weight: 0, share: 0, reasons: [] };
    const whole = span ? { count: inFile.length, nearness: nearness(inFile) } : this.all;
    const depth = Math.min(...own.map((step) => step.depth ?? Infinity));
    const { weight, share } = RUNNING;
    const fails = depth < Infinity;
    const reason = !fails ? 'runs in' : depth === 0 ? 'raises the error in' : 'is on the way to the error in';
    return {
      weight: (span ? weight.symbol : weight.file) + (fails ? weight.failing : 0),
      share: (share.ran * own.length) / whole.count + (fails ? (share.failing * nearness(own)) / whole.nearness : 0),
      reasons: [`${reason} the issue's example`],
    };
  }
}
