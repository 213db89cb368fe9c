import { refuseCutWrapping } from './cut-off';
import { diffLines } from './line-diff';
import { PatchError, type FilePatch, type Hunk, type Patch } from './model';
import { safePath } from './safe-path';
import { isFence, REPLACE_MARKER, SEARCH_MARKER, type PatchLines } from './wrapping';

const LINE_HINT = /^\s*:(start|end)_line:\s*(\d*)\s*$/;
const RULE = /^\s*-{5,9}\s*$/;

/** Reads SEARCH/REPLACE blocks. Each is its own step, since a block may edit what the one before it wrote. */
export function readSearchReplace(lines: readonly string[], endsMidLine: boolean): Patch {
  const files: FilePatch[] = [];
  const outsideBlocks: PatchLines = [...lines];
  const hinted: { path: string; start: number; growth: number }[] = [];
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
      throw new PatchError(`this SEARCH block has no ${name} line; the patch may have been cut short`, patchLine);
    };
    // The divider is as wide as the marker, which tells it from a heading's underline in the searched text.
    const width = (lines[index] ?? '').trim().indexOf(' ');
    const { search, start, hintLines } = takeHints(readUntil(new RegExp(`^(={${width}}|={7})\\s*$`), '"======="'));
    const replacement = readUntil(REPLACE_MARKER, '">>>>>>> REPLACE"');
    const hunk: Hunk = { anchor: '', lines: diffLines(search, replacement), hintLines, patchLine };
    if (start !== undefined) {
      // Hints count the lines of the file as it was before the first block.
      const above = hinted.filter((block) => block.path === path && block.start < start);
      hunk.newStart = Math.max(
        1,
        above.reduce((line, { growth }) => line + growth, start),
      );
      hunk.oldStart = search.length > 0 ? hunk.newStart : hunk.newStart - 1;
      hinted.push({ path, start, growth: replacement.length - search.length });
    }
    outsideBlocks.fill(undefined, patchLine - 1, index + 1);
    files.push({ kind: 'modify', oldPath: path, path, hunks: [hunk], patchLine });
    previousEnd = index + 1;
  }
  refuseCutWrapping(outsideBlocks, endsMidLine);
  return { files, recoveries: [] };
}

/** The rule belongs to the hints. Without them it is text, such as a heading's underline. */
function takeHints(block: readonly string[]): { search: string[]; start?: number; hintLines: number } {
  const hints = new Map<string | undefined, number>();
  let hintLines = 0;
  for (let hint; (hint = LINE_HINT.exec(block[hintLines] ?? '')); hintLines++)
    if (hint[2]) hints.set(hint[1], Number(hint[2]));
  if (hintLines > 0 && RULE.test(block[hintLines] ?? '')) hintLines++;
  const search = block.slice(hintLines);
  const end = hints.get('end');
  return { search, start: hints.get('start') ?? (end === undefined ? undefined : end - search.length + 1), hintLines };
}

function fileNamedAbove(lines: readonly string[]): string | undefined {
  const last = lines.findLast((line) => !/^\s*(<\/?(diff|content)>)?$/.test(line.trimEnd()) && !isFence(line))?.trim();
  if (last === undefined || last.length > 1000) return undefined;
  const quoted = (/^<path>(.+)<\/path>$/.exec(last) ?? /`([^`\s]*[./][^`\s]+)`[*:\s]*$/.exec(last))?.[1];
  const name = quoted ?? last.replace(/^(#+ |\/\/ )?\**(File(name)?:\**\s*)?`?/i, '').replace(/[`*:]+$/, '');
  const looksLikePath = /^\S+$/.test(name) ? !/[.,!?]$/.test(name) : /^\S+\/.*\.\w+$/.test(name);
  return looksLikePath && (/[./]/.test(name) || !last.endsWith(':')) ? name : undefined;
}
