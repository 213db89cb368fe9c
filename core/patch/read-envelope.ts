import { PatchError, type FilePatch, type Hunk, type Patch } from './model';
import { toHunkLines } from './read-hunk';
import { safePath } from './safe-path';
import type { PatchLines } from './wrapping';

const DIRECTIVE = /^\*\*\* (Begin Patch|End Patch|End of File|Add File:|Delete File:|Update File:|Move to:)(.*)$/;
const FILE_KINDS: Record<string, FilePatch['kind']> = {
  'Add File:': 'add',
  'Delete File:': 'delete',
  'Update File:': 'modify',
};

/** Reads `*** Begin Patch` envelopes. */
export function readEnvelope(lines: PatchLines): Patch {
  const files: FilePatch[] = [];
  let openedAt: number | undefined;
  let file: FilePatch | undefined;
  let hunk: Hunk | undefined;

  for (const [index, line] of lines.entries()) {
    const patchLine = index + 1;
    const [, directive = '', argument = ''] = DIRECTIVE.exec(line ?? '') ?? [];
    const kind = FILE_KINDS[directive];
    if (directive === 'Begin Patch' || directive === 'End Patch') {
      if (directive === 'Begin Patch' && file) break;
      openedAt = directive === 'Begin Patch' ? patchLine : undefined;
      file = hunk = undefined;
    } else if (openedAt === undefined || line === undefined) {
      continue;
    } else if (kind) {
      const path = safePath(argument.trim(), patchLine);
      file = { kind, oldPath: path, path, hunks: [], patchLine };
      files.push(file);
      hunk = undefined;
    } else if (!file) {
      if (line.trim())
        throw new PatchError('expected "*** Add File:", "*** Update File:" or "*** Delete File:"', patchLine);
    } else if (directive === 'Move to:') {
      file.kind = 'rename';
      file.path = safePath(argument.trim(), patchLine);
    } else if (directive === 'End of File') {
      if (hunk) hunk.atEndOfFile = true;
    } else {
      const isHeader = line.startsWith('@@');
      if (!hunk || isHeader) file.hunks.push((hunk = { anchor: '', lines: [], patchLine }));
      if (isHeader) hunk.anchor = line.slice(line.lastIndexOf('@@') + 2).trim();
      else hunk.lines.push(...toHunkLines([line]));
    }
  }
  if (openedAt !== undefined) {
    throw new PatchError('"*** Begin Patch" has no "*** End Patch"; the patch may have been cut short', openedAt);
  }
  files.forEach(tidy);
  return { files, recoveries: [] };
}

/** Blank lines between sections are spacing, and stacked `@@` lines leave hunks with no lines. */
function tidy(file: FilePatch): void {
  for (const { lines } of file.hunks) {
    while (lines.at(-1)?.kind === ' ' && lines.at(-1)?.text === '') lines.pop();
    if (file.kind === 'add') for (const line of lines) line.kind = '+';
  }
  let outerAnchor: string | undefined;
  file.hunks = file.hunks.filter((hunk) => {
    if (hunk.lines.length) [hunk.outerAnchor, outerAnchor] = [outerAnchor, undefined];
    else outerAnchor = hunk.anchor;
    return hunk.lines.length > 0;
  });
}
