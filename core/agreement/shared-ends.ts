import type { Token } from './statements';

/** How many tokens are the same at each end, less what the difference needs in order to read as code. */
export function sharedEnds(before: readonly Token[], after: readonly Token[]): { head: number; tail: number } {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head]?.value === after[head]?.value) head++;
  while (head + tail < most && before.at(-1 - tail)?.value === after.at(-1 - tail)?.value) tail++;
  const middles = (): string[][] =>
    [before, after].map((all) => all.slice(head, all.length - tail).map(({ value }) => value));
  const depths = (values: string[]): number[] => {
    let depth = 0;
    return values.map((value) => (depth += Number(/^[([{]$/.test(value)) - Number(/^[)\]}]$/.test(value))));
  };
  const isReplacement = (): boolean => middles().every((values) => values.length > 0);
  // An operator or a number says little without its neighbours.
  if (middles().every((values) => !values.some((value) => /^[\p{L}_"]/u.test(value)))) {
    [head, tail] = [Math.max(0, head - 1), Math.max(0, tail - 1)];
  }
  const isOperand = (value = ''): boolean => /^[\p{L}\d_$"]/u.test(value) && !/^(and|or|if|else|in|is)$/.test(value);
  const startsBadly = (values: string[]): boolean =>
    depths(values).some((depth) => depth < 0) ||
    (isReplacement() &&
      (before[head - 1]?.value === '.' || (!isOperand(values[0]) && isOperandEnd(before[head - 1]?.value))));
  const isOperandEnd = (value = ''): boolean => (isOperand(value) && value !== 'return') || /^[)\]}]$/.test(value);
  const endsBadly = (values: string[]): boolean =>
    (depths(values).at(-1) ?? 0) > 0 ||
    values.at(-1) === '.' ||
    (isReplacement() && (!isOperandEnd(values.at(-1)) || /^["'([]/.test(after.at(-tail)?.written ?? '')));
  for (;;) {
    if (head > 0 && middles().some(startsBadly)) head--;
    else if (tail > 0 && middles().some(endsBadly)) tail--;
    else return { head, tail };
  }
}
