import { isExample, isStated, type Input } from './input';
import { isFailure, textOf, type Outcome } from './script';

/** What an input shows against a candidate without anybody being asked. */
export type Sign = 'misses-wanted' | 'leaves-example' | 'crashes';

/** In log-odds. Each counts once, however many inputs show it. They are choices. */
export const SIGN_WEIGHTS: Record<Sign, number> = { 'misses-wanted': -3, 'leaves-example': -1.5, crashes: -1 };

// Nobody raises these on purpose. A ValueError or a TypeError may be just what the issue asks for.
const ACCIDENT =
  /^(Attribute|Name|UnboundLocal|Index|Key|Recursion|Import|ModuleNotFound|ZeroDivision|Syntax|Reference)Error$|runtime\b/;
const ACCIDENTAL_MESSAGE =
  /NoneType|of (undefined|null)|is not (a function|iterable|callable)|argument|call stack|runtime error/;

/** The outcome that the issue asks for: it states one that the base does not give, and that a candidate does. */
export function wantedOf(input: Input): string | undefined {
  const { stated, base, outcomes } = input;
  if (!isExample(input) || stated === undefined || isStated(stated, base)) return undefined;
  const texts = new Set(outcomes.filter((outcome) => isStated(stated, outcome)).map(textOf));
  return texts.size === 1 ? [...texts][0] : undefined;
}

export function signOf(input: Input, own: Outcome): Sign | undefined {
  const { base, outcomes, stated, distance } = input;
  const wanted = wantedOf(input);
  if (wanted !== undefined) return textOf(own) === wanted ? undefined : 'misses-wanted';
  const most = (holds: (outcome: Outcome) => boolean): boolean => outcomes.filter(holds).length * 2 >= outcomes.length;
  const works = (outcome: Outcome): boolean => !isFailure(outcome) && outcome.notRun === undefined;
  // An issue also shows what works, so the base must fail on it, or give just what the issue complains of.
  const showsFault = isFailure(base) || (stated !== undefined && isStated(stated, base));
  if (
    isExample(input) &&
    showsFault &&
    textOf(own) === textOf(base) &&
    most((one) => works(one) && textOf(one) !== textOf(base))
  )
    return 'leaves-example';
  return distance <= 1 && isCrash(own) && works(base) && most(works) ? 'crashes' : undefined;
}

export function isCrash({ raises, ends, notRun }: Outcome): boolean {
  return (
    (ends ?? notRun) !== undefined ||
    (!!raises && (ACCIDENT.test(raises.type) || ACCIDENTAL_MESSAGE.test(raises.message)))
  );
}
