import { InputError } from '../../core/support/errors';

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function centred(values: readonly number[]): number[] {
  const mean = sum(values) / values.length;
  return values.map((value) => value - mean);
}

// Squares of anything larger overflow.
const LARGEST = 1e100;

export function checkNumbers(name: string, values: readonly number[]): void {
  if (values.length === 0) throw new InputError(`"${name}" is empty`);
  const index = values.findIndex((value) => !(Math.abs(value) <= LARGEST));
  if (index !== -1) throw new InputError(`"${name}" holds ${values[index]} at index ${index}, which cannot be scored`);
}

/** Takes lists by their names. */
export function checkSameLength(lists: Record<string, readonly unknown[]>): void {
  const entries = Object.entries(lists);
  if (new Set(entries.map(([, list]) => list.length)).size <= 1) return;
  const lengths = entries.map(([name, list]) => `"${name}" has ${list.length}`);
  throw new InputError(`the lengths differ: ${lengths.join(' and ')}`);
}
