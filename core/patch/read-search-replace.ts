import { diffLines } from './line-diff';
import { PatchError, type FilePatch, type Patch } from './model';
import { safePath } from './safe-path';
import { isFence } from './wrapping';

export const SEARCH_MARKER = /^([ \t]*)(?:<{5,9}|-{5,9}) SEARCH\s*$/;
const REPLACE_MARKER = /^(?:>{5,9}|\+{5,9}) REPLACE\s*$/;

/** Reads SEARCH/REPLACE blocks. Each is its own step, since a block may edit what the one before it wrote. */
export function readSearchReplace(lines: readonly string[]): Patch {
  const files: FilePatch[] = [];
  let path: string | undefined;
  let previousEnd = 0;

  for (let index = 0; index < lines.length; index++) {
    const indent = SEARCH_MARKER.exec(lines[index] ?? '')?.[1];
    if (indent === undefined) continue;
    const patchLine = index + 1;
    const named = fileNamedAbove(lines.slice(previousEnd, index));
    if (named !== undefined) path = safePath(named, patchLine);
    if (path === undefined) throw new PatchError('no file name stands above this SEARCH block', patchLine);

    const readUntil = (marker: RegExp, name: string): string[] => {
      const block: string[] = [];
      while (++index < lines.length) {
        const raw = lines[index] ?? '';
        const line = raw.startsWith(indent) ? raw.slice(indent.length) : raw;
        if (marker.test(line)) return block;
        if (SEARCH_MARKER.test(line)) break;
        block.push(line);
      }
      throw new PatchError(`this SEARCH block has no ${name} line`, patchLine);
    };
    // The divider is as wide as the marker, which tells it from a heading's underline in the searched text.
    const width = (lines[index] ?? '').trim().indexOf(' ');
    const search = readUntil(new RegExp(`^(={${width}}|={7})\\s*$`), '"======="');
    const replacement = readUntil(REPLACE_MARKER, '">>>>>>> REPLACE"');
    const hunk = { anchor: '', lines: diffLines(search, replacement), patchLine };
    files.push({ kind: 'modify', oldPath: path, path, hunks: [hunk], patchLine });
    previousEnd = index + 1;
  }
  return { files, recoveries: [] };
}

function fileNamedAbove(lines: readonly string[]): string | undefined {
  const last = lines.findLast((line) => line.trim() !== '' && !isFence(line))?.trim();
  if (last === undefined || last.length > 1000) return undefined;
  const quoted = /`([^`\s]*[./][^`\s]+)`[*:\s]*$/.exec(last)?.[1];
  const name = quoted ?? last.replace(/^(#+ |\/\/ )?\**(File(name)?:\**\s*)?`?/i, '').replace(/[`*:]+$/, '');
  const looksLikePath = /^\S+$/.test(name) ? !/[.,!?]$/.test(name) : /^\S+\/.*\.\w+$/.test(name);
  return looksLikePath && (/[./]/.test(name) || !last.endsWith(':')) ? name : undefined;
}
