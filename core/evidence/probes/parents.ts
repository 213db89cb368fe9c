import { hasWord } from '../../repo/words';
import type { Compared } from './compare';
import { codeOf, differsFromBase, keyOf, splits, type Input } from './input';
import { isFailure, type Run } from './script';

export interface Parent {
  input: Input;
  promise: number;
  /** How often it has been varied. */
  round: number;
  /** It executes changed lines on the base. */
  reaches: boolean;
}

const FURTHEST = 3;
const UNKNOWN_NAME = /(?:has no attribute|unexpected keyword argument|^name) '(\w+)'/;

/** The inputs worth varying: those that reach changed lines, or on which a patch has an effect. */
export class Parents {
  private readonly known = new Map<string, Parent>();
  private readonly lines = new Set<string>();

  /** `names` are those of the changed definitions, and `added` is all the code that the candidates add. */
  constructor(
    private readonly names: readonly string[],
    private readonly added: string,
  ) {}

  /** Most of the time would go on variants that hang everywhere, miss the changed code, or make no sense. */
  isWorthRunning({ input, reaches }: Parent, { outcomes, reached }: Run): boolean {
    if (outcomes.some(({ ends, notRun }) => (ends ?? notRun) !== undefined)) return false;
    const { message = '' } = outcomes.at(-1)?.raises ?? {};
    const unknown = UNKNOWN_NAME.exec(message)?.[1];
    if (unknown !== undefined) return message === input.base.raises?.message || hasWord(this.added, unknown);
    return !reaches || reached?.length !== 0;
  }

  /** Returns whether it reached a line that nothing had. */
  add({ inputs, reached }: Compared): boolean {
    const isNew = reached.some((line) => !this.lines.has(line));
    for (const line of reached) this.lines.add(line);
    const reaches = reached.some((line) => line.startsWith('0 '));
    for (const input of inputs) {
      const hasEffect = differsFromBase(input);
      const isReal = input.distance === 0;
      if (input.distance >= FURTHEST || !(isReal || hasEffect || isNew)) continue;
      const signs: [boolean, number][] = [
        [hasEffect, 2],
        [splits(input), 0.5],
        [input.source === 'issue', 1.5],
        [input.source === 'candidate', 0.5],
        [reached.length > 0, 1.5],
        [isNew, 0.5],
        [this.names.some((name) => codeOf(input).includes(name)), 0.5],
        [input.outcomes.every(isFailure), -2],
        [input.outcomes.some(({ ends }) => ends !== undefined), -3],
      ];
      const promise = signs.reduce((sum, [holds, weight]) => sum + Number(holds) * weight, -1.2 * input.distance);
      // The same call in many tests is one parent.
      const key = input.script.setup.length + input.script.statements.length > 2 ? codeOf(input) : keyOf(input);
      if (promise > (this.known.get(key)?.promise ?? -Infinity))
        this.known.set(key, { input, promise, round: 0, reaches });
    }
    return isNew;
  }

  best(count: number): Parent[] {
    const worth = ({ promise, round }: Parent): number => promise - 0.8 * round;
    return [...this.known.values()].sort((a, b) => worth(b) - worth(a)).slice(0, count);
  }
}
