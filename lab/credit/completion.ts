import { PatchError, type Patch } from '../../core/patch/model';
import { readPatch } from '../../core/patch/read';
import { LIMITS } from '../../core/support/limits';
import { spansOf, type Span } from './spans';
import { rangeFinder, type Range } from './ranges';

export const FORMAT_PENALTIES = { valid: 0, recoverable: -0.4, malformed: -1, 'not-a-diff': -1.5 } as const;
export type Format = keyof typeof FORMAT_PENALTIES;

export interface PlacedSpan extends Span {
  /** Its edited lines in the completion. A SEARCH/REPLACE block has the old and the new ones apart. */
  ranges: Range[];
}

export interface Completion {
  format: Format;
  penalty: number;
  /** What the patch reader worked around, or gave up on. */
  problems: string[];
  /** Absent where none can be read. */
  patch?: Patch;
  spans: PlacedSpan[];
}

const NO_PATCH = /^(no diff|the patch is empty)/;

/** Reads what a model wrote, in any form that the patch reader knows. No text makes it throw. */
export function readCompletion(text: string): Completion {
  const patch = patchIn(text);
  if (patch instanceof PatchError) {
    const format = NO_PATCH.test(patch.reason) ? 'not-a-diff' : 'malformed';
    return { format, penalty: FORMAT_PENALTIES[format], problems: [patch.message], spans: [] };
  }
  const format = patch.recoveries.length > 0 ? 'recoverable' : 'valid';
  const rangesOf = rangeFinder(text);
  return {
    format,
    penalty: FORMAT_PENALTIES[format],
    problems: patch.recoveries.map(({ line, message }) => `line ${line}: ${message}`),
    patch,
    spans: spansOf(patch).map((span) => Object.assign(span, { ranges: rangesOf(span) })),
  };
}

function patchIn(text: string): Patch | PatchError {
  if (Buffer.byteLength(text) > LIMITS.patchBytes) return new PatchError('this is larger than the limit for a patch');
  try {
    return readPatch(text);
  } catch (error) {
    if (error instanceof PatchError) return error;
    throw error;
  }
}
