import { InvalidArgumentError } from 'commander';

type NumberParser = (text: string) => number;

function between(least: number, most: number, form: RegExp, kind: string): NumberParser {
  return (text) => {
    if (form.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a ${kind} from ${least} to ${most}.`);
  };
}

export function wholeNumber(least: number, most = 1e9): NumberParser {
  return between(least, most, /^\d+$/, 'whole number');
}

export function decimal(least: number, most: number): NumberParser {
  return between(least, most, /^\d*\.?\d+$/, 'number');
}
