/** Patch text, a line to an entry. Lines of the wrapping are blanked to undefined, so that line numbers still hold. */
export type PatchLines = (string | undefined)[];

// eslint-disable-next-line no-control-regex -- terminal colours begin with the escape character
const COLOUR = /\x1b\[[0-9;]*[mK]/g;
// eslint-disable-next-line no-control-regex -- as above
const COLOURED_HEADER = /^(?:\x1b\[[0-9;]*m)+(?:diff |--- |@@)/m;
const FIRST_HEADER = /^(?:diff |--- |@@|\*\*\* Begin Patch|<{5,9} SEARCH)[^\n]*/m;
export const MAIL_START = /^From [0-9a-f]{40,64} /;
export const SEARCH_MARKER = /^([ \t]*)(?:<{5,9}|-{5,9}) SEARCH\s*$/;
export const REPLACE_MARKER = /^(?:>{5,9}|\+{5,9}) REPLACE\s*$/;
const FENCE = /^([ \t]*)(`{3,99}|~{3,99})([^`]*)$/;

/** Undoes what terminals and Windows editors do to a whole patch. */
export function toLines(text: string): string[] {
  const plain = COLOURED_HEADER.test(text) ? text.replace(COLOUR, '') : text;
  // A carriage return in a hunk may be the file's own. In a header it can only come from how the patch was saved.
  const savedWithCrlf = FIRST_HEADER.exec(plain)?.[0].endsWith('\r') ?? plain.includes('\r\n');
  const lines = plain.split(!plain.includes('\n') ? '\r' : savedWithCrlf ? /\r?\n/ : '\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** Blanks the commit messages of `git format-patch` mail, which may quote diffs of their own. */
export function withoutMailMessages(lines: PatchLines): PatchLines {
  const result = [...lines];
  let messageStart: number | undefined;
  lines.forEach((line, index) => {
    if (line !== undefined && MAIL_START.test(line)) {
      result[index] = undefined;
      messageStart = index;
    } else if (line === '---' && messageStart !== undefined) {
      result.fill(undefined, messageStart, index + 1);
      messageStart = undefined;
    }
  });
  return result;
}

export function isFence(line: string): boolean {
  return FENCE.test(line);
}

/**
 * Blanks the Markdown fences of a chat reply and removes the indentation of their blocks.
 * A diff outside any fence is left alone, whatever fences it edits.
 */
export function withoutFences(lines: PatchLines): PatchLines {
  return readFences(lines).unwrapped;
}

/** The fence that is still open where the text ends. */
export function openFenceIn(lines: PatchLines): Fence | undefined {
  return readFences(lines).open;
}

interface Fence {
  index: number;
  indent: string;
  marker: string;
  info: string;
}

function readFences(lines: PatchLines): { unwrapped: PatchLines; open?: Fence } {
  let open: Fence | undefined;
  let inBareDiff = false;
  const unwrapped = lines.map((line, index) => {
    if (line === undefined) return line;
    const [, indent = '', marker, info = ''] = FENCE.exec(line) ?? [];
    if (!open) {
      inBareDiff ||= line.startsWith('@@') || line.startsWith('*** Begin Patch');
      if (!marker || (inBareDiff && indent !== '')) return line;
      open = { index, indent, marker, info: info.trim() };
      return undefined;
    }
    // A fence one column further in is a hunk's context line.
    if (marker?.startsWith(open.marker) && indent.length <= open.indent.length && info.trim() === '') {
      open = undefined;
      return undefined;
    }
    return line.startsWith(open.indent) ? line.slice(open.indent.length) : line;
  });
  return { unwrapped, open };
}
