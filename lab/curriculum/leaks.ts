import { patchFromChanges } from '../../core/patch/from-changes';
import type { Patch } from '../../core/patch/model';
import type { FileChange } from '../../core/patch/tree';

// A shorter line, such as `return None`, stands in many an honest issue.
const LEAST_TOKENS = 4;

export function squeezed(text: string): string {
  return text.replace(/\s+/g, '');
}

export function changedLines(patch: Patch | readonly FileChange[], kind: '+' | '-'): string[] {
  const { files } = 'files' in patch ? patch : patchFromChanges(patch);
  return files.flatMap(({ hunks }) =>
    hunks.flatMap(({ lines }) => lines.flatMap((one) => (one.kind === kind ? one.text : []))),
  );
}

/** A line that only the repaired code has, if the issue quotes it: on a line of its own, in a diff or in backticks. */
export function leakedLine(issue: string, repaired: readonly string[], broken: readonly string[]): string | undefined {
  const quotes = issue.split('\n').flatMap((line) => [line, line.replace(/^\s*[-+>]+/, ''), ...line.split('`')]);
  const bare = (text: string): string => squeezed(text).replace(/[;:{]$/, '');
  const [quoted, known] = [new Set(quotes.map(bare)), new Set(broken.map(bare))];
  return repaired
    .find(
      (line) =>
        quoted.has(bare(line)) && !known.has(bare(line)) && (line.match(/\w+|\S/g) ?? []).length >= LEAST_TOKENS,
    )
    ?.trim();
}
