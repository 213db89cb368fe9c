import { isWholePayload } from './binary';
import { endsAt, refuseCutHunk } from './cut-off';
import {
  isNullDevice,
  readHeaderName,
  splitGitNames,
  stripPrefixes,
  unquote,
  withoutKnownPrefix,
  type HeaderName,
} from './header-paths';
import {
  CutOffError,
  PatchError,
  SUBMODULE,
  SYMLINK,
  type BinaryPayload,
  type FilePatch,
  type Patch,
  type Recovery,
} from './model';
import { readHunk, startsFile } from './read-hunk';
import { safePath } from './safe-path';
import type { PatchLines } from './wrapping';

/** What the headers of one file said, before its paths are worked out. */
interface Section extends Omit<FilePatch, 'path' | 'oldPath'> {
  gitNames?: [string, string];
  markedNames?: [HeaderName, HeaderName];
  movedFrom?: string;
  movedTo?: string;
}

const EMPTY_BLOB = /^(e69de29|473a0f4|0+$)/;
const HEADER_LINE = /^(diff |--- |\+\+\+ |(dis)?similarity |(old|new|deleted|rename|copy|index) )/;

const GIT_HEADER =
  /^(old mode|new mode|deleted file mode|new file mode|rename from|rename to|copy from|copy to|index) (.+)$/s;

/** Reads `git diff`, `diff -u` and everything that looks like them. Text between the diffs is passed over. */
export function readUnified(lines: PatchLines, endsMidLine: boolean): Patch {
  const sections: Section[] = [];
  const recoveries: Recovery[] = [];
  const open = (index: number): Section => {
    const section: Section = { kind: 'modify', hunks: [], patchLine: index + 1 };
    sections.push(section);
    return section;
  };

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const section = sections.at(-1);
    const inGitHeader = section?.gitNames && !section.markedNames && !section.hunks.length && !section.binary;
    if (line.startsWith('diff --git ')) {
      open(index).gitNames = splitGitNames(line.slice('diff --git '.length));
    } else if (startsFile(lines, index)) {
      const continuesHeader = inGitHeader && lines[index - 1] !== undefined && !isOtherFile(section, lines, index);
      const target = continuesHeader ? section : open(index);
      target.markedNames = [readHeaderName(line.slice(4)), readHeaderName(lines[++index]?.slice(4) ?? '')];
    } else if (line.startsWith('@@')) {
      if (!section) throw new PatchError('a hunk comes before any "---" and "+++" lines name its file', index + 1);
      const { hunk, end } = readHunk(lines, index, recoveries);
      if (endsMidLine && end === lines.length && !lines[end - 1]?.startsWith('\\')) hunk.endsMidLine = true;
      // The start of a "---" line reads as one removed line too many.
      if (
        hunk.endsMidLine &&
        hunk.shortfall?.old === -1 &&
        hunk.shortfall.new === 0 &&
        /^-{1,3} ?$/.test(lines[end - 1] ?? '')
      )
        throw new CutOffError('the text ends inside the header of a file', end);
      refuseCutHunk(hunk, section.oldBlob !== undefined);
      section.hunks.push(hunk);
      index = end - 1;
    } else if (inGitHeader && line === 'GIT binary patch') {
      index = readBinary(section, lines, index + 1);
    } else if (inGitHeader) {
      readGitHeader(section, line, index + 1);
    } else if (/^(Only in .+: |Binary files .+ differ$)/.test(line)) {
      recoveries.push({ message: `the diff mentions a file that it does not hold (${line})`, line: index + 1 });
    } else if (section?.markedNames && !section.hunks.length && /^[-+](?![-+] |$)/.test(line)) {
      throw new PatchError('edited lines come before any "@@" hunk header', index + 1);
    }
  }
  const files = sections.map(toFilePatch);
  refuseCutHeader(sections, lines, endsMidLine);
  return { files, recoveries };
}

/** The header alone would make an empty file, rename a file without its edits, or leave a file out in silence. */
function refuseCutHeader(sections: readonly Section[], lines: PatchLines, endsMidLine: boolean): void {
  const section = sections.at(-1);
  if (!section || section.hunks.length > 0 || section.binary) return;
  let end = section.patchLine;
  while (HEADER_LINE.test(lines[end] ?? '')) end++;
  if (!endsAt(lines, endsMidLine && end === lines.length - 1 ? lines.length : end)) return;
  const header = lines.slice(section.patchLine - 1);
  const hasStrayEnd =
    endsMidLine &&
    (end < lines.length ||
      !/^(index \w{7,}\.\.\w{7,}|.* mode \d{6}|(rename|copy) to .*|\+\+\+ .*)/.test(lines.at(-1) ?? ''));
  if (hasStrayEnd || !standsWithoutHunks(section, header, sections[0]?.oldBlob !== undefined))
    throw new CutOffError('the text ends before the changes of this file', section.patchLine);
}

function standsWithoutHunks(section: Section, header: PatchLines, hasIndexLines: boolean): boolean {
  const { kind, markedNames, gitNames, movedTo, oldMode, newMode, oldBlob, newBlob } = section;
  const has = (pattern: RegExp): boolean => header.some((line) => pattern.test(line ?? ''));
  if (kind === 'delete' || markedNames?.[1].absent)
    return oldBlob === undefined || !has(/^--- /) || EMPTY_BLOB.test(oldBlob);
  if (kind === 'add' && newBlob !== undefined) return EMPTY_BLOB.test(newBlob);
  if (has(/^similarity index 100%/) && movedTo !== undefined) return gitNames?.[1].endsWith(movedTo) ?? true;
  if (has(/^(--- |(dis)?similarity )/) || oldBlob !== newBlob) return false;
  if (kind === 'add') return !hasIndexLines;
  return movedTo === undefined ? !!oldMode && !!newMode : (gitNames?.[1].endsWith(movedTo) ?? true);
}

/** A git header without hunks, such as a mode change, may be followed by a plain diff of another file. */
function isOtherFile(section: Section, lines: PatchLines, index: number): boolean {
  const standsAlone = section.kind !== 'modify' || section.newMode !== section.oldMode;
  const names = [index, index + 1].map((at) => readHeaderName(lines[at]?.slice(4) ?? '').name);
  const known = [...(section.gitNames ?? []), section.movedFrom, section.movedTo];
  return standsAlone && !names.some((name) => known.includes(name) || known.includes(withoutKnownPrefix(name)));
}

function readGitHeader(section: Section, line: string, patchLine: number): void {
  if (/^Binary files .+ differ$/.test(line)) section.binary = { method: 'missing', encodedLines: [] };
  const [, key, value = ''] = GIT_HEADER.exec(line) ?? [];
  if (key === 'old mode' || key === 'deleted file mode') section.oldMode = readMode(value, patchLine);
  if (key === 'new mode' || key === 'new file mode') section.newMode = readMode(value, patchLine);
  if (key === 'new file mode') section.kind = 'add';
  if (key === 'deleted file mode') section.kind = 'delete';
  if (key === 'rename from' || key === 'copy from') section.movedFrom = unquote(value);
  if (key === 'rename to' || key === 'copy to') {
    section.kind = key === 'rename to' ? 'rename' : 'copy';
    section.movedTo = unquote(value);
  }
  if (key === 'index') {
    const [, oldBlob, newBlob, mode] = /^([0-9a-f]+)\.\.([0-9a-f]+)(?: (\d{6}))?/.exec(value) ?? [];
    Object.assign(section, { oldBlob, newBlob });
    if (mode === SUBMODULE) section.oldMode = section.newMode = SUBMODULE;
  }
}

function readMode(value: string, patchLine: number): FilePatch['newMode'] {
  const mode = value.trim();
  if (mode === SYMLINK || mode === SUBMODULE) return mode;
  if (!/^100[0-7]{3}$/.test(mode)) throw new PatchError(`"${mode}" is not a file mode`, patchLine);
  return parseInt(mode, 8) & 0o100 ? '100755' : '100644';
}

/** Reads the forward block of a binary patch and returns the index of its last line. */
function readBinary(section: Section, lines: PatchLines, start: number): number {
  const forward = readBinaryBlock(lines, start);
  if (!forward) throw new PatchError('a binary patch has no content; it may have been cut off', start);
  section.binary = forward;
  const end = start + 1 + forward.encodedLines.length;
  // The block that reverses it is not needed, but may show a cut.
  readBinaryBlock(lines, end + 1);
  return end - 1;
}

function readBinaryBlock(lines: PatchLines, start: number): BinaryPayload | undefined {
  const method = /^(literal|delta) \d+$/.exec(lines[start] ?? '')?.[1];
  if (method !== 'literal' && method !== 'delta') return undefined;
  let end = start + 1;
  while (/^[A-Za-z]\S*$/.test(lines[end] ?? '')) end++;
  const encodedLines = lines.slice(start + 1, end).map((line) => line ?? '');
  if (end === lines.length && !isWholePayload(encodedLines))
    throw new CutOffError('the content of this binary file is incomplete or damaged', start + 1);
  return { method, encodedLines };
}

function toFilePatch(section: Section): FilePatch {
  const { gitNames, markedNames, movedFrom, movedTo, ...file } = section;
  const [oldSide, newSide] = markedNames ?? [];
  if (oldSide?.absent) file.kind = 'add';
  else if (newSide?.absent) file.kind = 'delete';

  const [oldName, newName] = [oldSide?.name, newSide?.name].map((name, side) =>
    name === undefined || isNullDevice(name) ? gitNames?.[side] : name,
  );
  const [from, to] =
    oldName !== undefined && newName !== undefined && !isNullDevice(oldName) && !isNullDevice(newName)
      ? stripPrefixes(oldName, newName)
      : loneName([oldName, newName]);
  let oldPath = safePath(movedFrom ?? from, file.patchLine);
  let path = safePath(movedTo ?? to, file.patchLine);

  if (file.kind === 'modify' && oldPath !== path && gitNames) file.kind = 'rename';
  else if (file.kind !== 'rename' && file.kind !== 'copy') {
    // `diff -u x.orig x` and `diff -u x x.new` both mean x.
    if (file.kind === 'delete' || (file.kind === 'modify' && path.startsWith(oldPath))) path = oldPath;
    oldPath = path;
  }
  return { ...file, oldPath, path };
}

function loneName(names: (string | undefined)[]): [string, string] {
  const path = withoutKnownPrefix(names.find((name) => name !== undefined && !isNullDevice(name)) ?? '');
  return [path, path];
}
