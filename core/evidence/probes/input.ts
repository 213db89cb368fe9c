import { sha256 } from '../../support/hash';
import type { Probe } from '../distinction';
import type { Seed } from './language';
import { isFailure, sourceOf, textOf, type Outcome } from './script';

/** Where an input came from. */
export interface Origin extends Pick<Seed, 'source' | 'author'> {
  /** How far it was varied. */
  distance: number;
  /** The result that its source gives. */
  stated?: string;
}

/** A probe with what it did on the base and on each candidate. */
export interface Input extends Probe, Origin {
  base: Outcome;
  /** In the order of the candidates that can run. */
  outcomes: Outcome[];
  /** The changed lines that it executed in the first of them, as `path:line`. */
  reached?: string[];
}

const EASE_OF_SOURCE: Record<Seed['source'], number> = {
  issue: 1,
  file: 0.9,
  model: 0.85,
  test: 0.85,
  docs: 0.85,
  candidate: 0.8,
  call: 0.7,
  signature: 0.7,
};
const EASE_OF_A_STEP = 0.8;
/** Characters that are read at a glance, and those that then halve the ease. */
const READING = { free: 70, code: 300, outcome: 300 };

export function keyOf({ language, script }: Probe): string {
  return sha256(`${language}\n${sourceOf(script)}`).slice(0, 16);
}

export function codeOf({ script }: Probe): string {
  return script.statements.at(-1) ?? '';
}

/** For each candidate the number of its side, so that equal splits have equal text. */
export function splitOf(outcomes: readonly Outcome[]): string {
  const texts = outcomes.map(textOf);
  return texts.map((text) => texts.indexOf(text)).join();
}

/** A lone candidate, as in a review, has the base for its rival. */
export function splits({ base, outcomes }: Pick<Input, 'base' | 'outcomes'>): boolean {
  return new Set([...outcomes, ...(outcomes.length === 1 ? [base] : [])].map(textOf)).size > 1;
}

export function differsFromBase({ base, outcomes }: Input): boolean {
  return outcomes.some((outcome) => textOf(outcome) !== textOf(base));
}

export function isExample({ source, distance }: Origin): boolean {
  return source === 'issue' && distance === 0;
}

/** Nonsense splits candidates too. An input is easy if it is short, close to a real one, and one that the base accepts. */
export function easeOf(input: Input, isSliced = true): number {
  const { source, distance, script, base, outcomes } = input;
  const readable = (length: number, halving: number): number => 1 / (1 + Math.max(0, length - READING.free) / halving);
  const code = isSliced ? script.statements.join('\n') : codeOf(input);
  const factors = [
    EASE_OF_SOURCE[source] * EASE_OF_A_STEP ** distance,
    readable(code.length, READING.code),
    readable(Math.max(...outcomes.map((outcome) => textOf(outcome).length)), READING.outcome),
    isFailure(base) && distance > 0 ? 0.6 : 1,
    // Sizes and counts are seldom negative or infinite, and their authors have no wish for that case.
    distance > 0 && /[(,=]\s*(-\d|-?Infinity\b|NaN\b|float\(["'])/.test(codeOf(input)) ? 0.45 : 1,
    // Which of two errors is wanted is seldom known, and seldom matters.
    outcomes.every(isFailure) ? 0.25 : 1,
    outcomes.some(({ notRun }) => notRun !== undefined) ? 0.3 : 1,
    // What happens inside is not the user's to say.
    /\bstop_at\(/.test(code) || /\._[a-z]/.test(codeOf(input)) ? 0.6 : 1,
    source === 'call' && base.raises?.type === 'AttributeError' ? 0.5 : 1,
    // They differ only in how they write it.
    new Set(outcomes.map((outcome) => Array.from(textOf(outcome).replace(/\s/g, '')).sort().join(''))).size === 1
      ? 0.6
      : 1,
  ];
  return factors.reduce((product, factor) => product * factor);
}

/** Whether a result that somebody wrote down is this outcome. */
export function isStated(stated: string, { value, printed, raises }: Outcome): boolean {
  const plain = (text: string): string =>
    text
      .trim()
      .replace(/^(["'`])(.*)\1$/s, '$2')
      .replace(/["']/g, '"')
      .replace(/\s+/g, '');
  if (raises)
    return new RegExp(`(^|\\n|raises? |throws? )([\\w.]+\\.)?${raises.type.replace(/\W/g, '.')}\\b`).test(stated);
  // Python's values are followed by what their repr leaves out, as in `x + 1 <Add>`.
  return [value, value?.replace(/ <\w+(, [^<>]*)?>/g, ''), printed].some(
    (text) => text !== undefined && plain(text) === plain(stated),
  );
}
