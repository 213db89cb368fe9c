import { decodeFile, withoutBom } from '../support/text';
import { refuseCutOpening, refuseCutWrapping } from './cut-off';
import { CutOffError, linesOf, PatchError, type FilePatch, type Hunk, type Patch } from './model';
import { readPredictions } from './predictions';
import { readEnvelope } from './read-envelope';
import { readSearchReplace } from './read-search-replace';
import { readUnified } from './read-unified';
import { findThinking, withoutThinking } from './thinking';
import { SEARCH_MARKER, toLines, withoutFences, withoutMailMessages } from './wrapping';

export function decodePatch(bytes: Buffer): string {
  return withoutBom(decodeFile(bytes).text);
}

/** Reads a patch in any supported form, told apart by content. Throws a `PatchError` that names the cause and line. */
export function readPatch(input: string): Patch {
  const text = unwrapPrediction(withoutBom(input));
  if (text.trim() === '') throw new PatchError('the patch is empty, so it changes nothing');

  const thinking = findThinking(text);
  const answer = withoutThinking(text, thinking);
  const lines = toLines(answer);
  const patch = readByForm(lines, !/[\r\n]$/.test(answer));

  const lastThought = thinking.at(-1);
  if (lastThought) {
    const line = text.slice(0, lastThought.start).split('\n').length;
    if (!lastThought.isClosed) throw new CutOffError("the reply ends inside the model's thinking", line);
    if (patch.files.length === 0)
      throw new PatchError("no diff was found outside the model's thinking, whose drafts are ignored", line);
  }
  if (patch.files.length === 0) throw whyNoDiff(lines);
  const files = patch.files.map((file) => ({ ...file, hunks: file.hunks.filter(changesLines) })).filter(changesFile);
  if (files.length === 0) throw new PatchError('the patch changes nothing', patch.files[0]?.patchLine);
  return { files, recoveries: patch.recoveries };
}

function readByForm(lines: string[], endsMidLine: boolean): Patch {
  const unwrapped = withoutFences(withoutMailMessages(lines));
  // The first marker decides, because any format can edit a file that quotes another.
  const marker = unwrapped.find(
    (line) => line && (/^(diff |@@|\*\*\* Begin Patch)/.test(line) || SEARCH_MARKER.test(line)),
  );
  if (marker && SEARCH_MARKER.test(marker)) return readSearchReplace(lines, endsMidLine);
  if (marker?.startsWith('***')) {
    refuseCutOpening(lines, endsMidLine);
    return readEnvelope(unwrapped);
  }
  if (marker) refuseCutWrapping(lines, endsMidLine);
  return readUnified(unwrapped, endsMidLine);
}

export function tryReadPatch(text: string): Patch | undefined {
  try {
    return readPatch(text);
  } catch (error) {
    if (error instanceof PatchError) return undefined;
    throw error;
  }
}

function unwrapPrediction(text: string): string {
  const predictions = readPredictions(text);
  if (!predictions) return text;
  if (predictions.length > 1) throw new PatchError(`this holds ${predictions.length} predictions, not one patch`);
  return predictions[0]?.patch ?? '';
}

function whyNoDiff(lines: string[]): PatchError {
  const contextDiff = lines.findIndex((line) => /^\*{15}|^\d+(,\d+)?[acd]\d+(,\d+)?$/.test(line));
  return contextDiff === -1
    ? new PatchError('no diff, "*** Begin Patch" envelope or SEARCH/REPLACE block was found', 1)
    : new PatchError('this diff is not in unified format; make it with "diff -u" or "git diff"', contextDiff + 1);
}

function changesLines(hunk: Hunk): boolean {
  const [before, after] = [linesOf(hunk, 'old'), linesOf(hunk, 'new')];
  return (
    before.length !== after.length ||
    before.some((line, index) => line.text !== after[index]?.text || line.noNewline !== after[index].noNewline)
  );
}

function changesFile(file: FilePatch): boolean {
  return file.kind !== 'modify' || file.hunks.length > 0 || !!file.binary || file.oldMode !== file.newMode;
}
