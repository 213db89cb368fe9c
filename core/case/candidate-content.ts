import { isBinary } from '../patch/from-changes';
import type { Patch } from '../patch/model';
import { tryReadPatch } from '../patch/read';
import type { FileState } from '../patch/tree';
import { toLines } from '../patch/wrapping';
import type { FilePair } from '../patch/write';
import type { Finding } from '../evidence/review/finding';
import { decodeSource, readable, withoutEnding } from '../support/text';

export interface CandidateContent {
  patch: string;
  /** Absent where the patch could not be laid over files. A side is absent where the file does not exist. */
  files?: { path: string; oldPath: string; before?: string; after?: string }[];
}

export function displayedFiles(pairs: readonly FilePair[]): CandidateContent['files'] {
  return pairs.map(({ path, oldPath, before, after }) => ({
    path: readable(path),
    oldPath: readable(oldPath),
    before: before && displayed(before),
    after: after && displayed(after),
  }));
}

export function displayed({ content }: FileState): string {
  return isBinary(content) ? `Binary file, ${content.length} bytes\n` : decodeSource(content);
}

/** Moves findings from the lines of files to those of the patch, which is all there is to show if it does not apply. */
export function onPatchLines(text: string, findings: readonly Finding[]): Finding[] {
  const patch = tryReadPatch(text);
  const lines = toLines(text);
  return findings.map((finding) => {
    const line = (patch && patchLineOf(patch, lines, finding)) ?? 1;
    return { ...finding, line, endLine: line, fix: undefined };
  });
}

function patchLineOf(patch: Patch, lines: readonly string[], finding: Finding): number | undefined {
  const file = patch.files.find(({ path }) => readable(path) === finding.file);
  const otherSide = file?.kind === 'delete' ? '+' : '-';
  let growth = 0;
  for (const hunk of file?.hunks ?? []) {
    let line = Math.max(hunk.oldStart ?? 1, 1) + growth;
    for (const [offset, { kind, text }] of hunk.lines.entries()) {
      growth += Number(kind === '+') - Number(kind === '-');
      if (kind === otherSide || line++ !== finding.line) continue;
      // Markers and dividers may lie between the lines of a hunk, so it is found by its text.
      const from = hunk.patchLine + offset;
      const index = lines.findIndex((own, at) => at >= from && withoutEnding(own).endsWith(withoutEnding(text)));
      return index === -1 ? hunk.patchLine : index + 1;
    }
  }
  return file?.patchLine;
}
