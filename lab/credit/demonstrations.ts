import { readPredictions } from '../../core/patch/predictions';
import { isFence, toLines } from '../../core/patch/wrapping';
import { readCompletion } from './completion';

export interface Demonstration {
  completion: string;
  resolved: boolean;
}

// More than "Here is the patch" has. Letters are counted, as not every language puts spaces between words.
const FEWEST_LETTERS = 20;
const HEADER = /^\s*(diff |Index: |\*\*\* Begin Patch|<\/?\w+>\s*$|From [0-9a-f]{40}|(From|Date): )/;

/** The indexes of those that explain the fault, and then give a readable patch that passed the tests. */
export function selectDemonstrations(demonstrations: readonly Demonstration[]): number[] {
  return demonstrations.flatMap(({ completion, resolved }, index) =>
    resolved && isDiagnosed(completion) ? [index] : [],
  );
}

function isDiagnosed(completion: string): boolean {
  const first = readCompletion(completion).patch?.files[0];
  if (!first || readPredictions(completion)) return false;
  const prose = toLines(completion)
    .slice(0, first.patchLine - 1)
    .filter((line) => !isFence(line) && !HEADER.test(line))
    .join('\n')
    .replaceAll(first.oldPath, '');
  return (prose.match(/\p{L}/gu)?.length ?? 0) >= FEWEST_LETTERS;
}
