import { isFence, REPLACE_MARKER, SEARCH_MARKER } from './wrapping';

/** A stretch of a model's reply that is its thinking. `start` and `end` take in the tags. */
export interface Thinking {
  start: number;
  end: number;
  thought: string;
  isClosed: boolean;
}

const NAMES = String.raw`(?:\w{1,20}:)?think(?:ing)?|thoughts?|reasoning|scratchpad|inner_monologue`;
const TAG = new RegExp(
  String.raw`<\/?(?:${NAMES})>|\[\/?THINK\]|◁\/?think▷|<\|(?:begin|end)_of_thought\|>|<\|(?:START|END)_THINKING\|>|<\|channel\|>(?:analysis|final)<\|message\|>`,
  'gi',
);
const CLOSING = /\/|end_|final/i;
const HISTORY = /^(?:From|commit) [0-9a-f]{40,64}\b/;
const HUNK_START = /^([ \t]*)(?:@@|\*\*\* (?:Add|Update) File:)/;

const isQuote = (character = ''): boolean => /["'`\\]/.test(character);
const nameOf = (tag: string): string => tag.toLowerCase().replace(/\/|begin_|start_|end_|analysis|final/, '');

/** Tags that are quoted, mentioned, or in a patch's own lines are part of the answer: code that handles them holds them. */
export function findThinking(reply: string): Thinking[] {
  if (reply.search(TAG) === -1 || HISTORY.test(reply)) return [];
  const lines = reply.split('\n');
  const inPatch = patchLinesOf(lines);
  const nextFences = nextFencesOf(lines, inPatch);
  const found: Thinking[] = [];
  let open: { name: string; start: number; from: number } | undefined;
  let [offset, isFenced] = [0, false];

  for (const [number, line] of lines.entries()) {
    const indent = line.length - line.trimStart().length;
    let isMentioning = false;
    for (const { 0: tag, index } of inPatch[number] ? [] : line.matchAll(TAG)) {
      const [start, end] = [offset + index, offset + index + tag.length];
      if (isQuote(line[index - 1]) && isQuote(line[index + tag.length]) && !line.startsWith('```')) continue;
      if (!CLOSING.test(tag)) {
        if (!open && !isFenced && (index === indent || start === found.at(-1)?.end))
          open = { name: nameOf(tag), start, from: end };
        else isMentioning = true;
        continue;
      }
      // Some chat templates put the opening tag in the prompt.
      const isInSentence =
        index > indent && /[ (]/.test(line.charAt(index - 1)) && line.slice(index + tag.length).trim() !== '';
      const isExample =
        isFenced && !isFence(line.slice(index + tag.length)) && /^[`~]+$/.test(nextFences[number] ?? '');
      const closes = open
        ? open.name === nameOf(tag)
        : found.length === 0 && !isMentioning && !isInSentence && !isExample;
      if (!closes) continue;
      found.push({ start: open?.start ?? 0, end, thought: reply.slice(open?.from ?? 0, start), isClosed: true });
      [open, isFenced] = [undefined, false];
    }
    const rest = line.slice(Math.max(0, (found.at(-1)?.end ?? 0) - offset));
    if (!inPatch[number] && isFence(rest)) isFenced = !isFenced;
    offset += line.length + 1;
  }
  if (open) found.push({ start: open.start, end: reply.length, thought: reply.slice(open.from), isClosed: false });
  return found;
}

/** Leaves only the line ends of the thinking, so that line numbers still hold. */
export function withoutThinking(reply: string, thinking = findThinking(reply)): string {
  let [kept, from] = ['', 0];
  for (const { start, end } of thinking) {
    kept += reply.slice(from, start) + reply.slice(start, end).replace(/[^\r\n]+/g, '');
    from = end;
    while (reply[from] === ' ') from++;
  }
  return kept + reply.slice(from);
}

/** Which lines belong to a hunk, or to a SEARCH block that has its end. */
function patchLinesOf(lines: readonly string[]): boolean[] {
  const inPatch = lines.map(() => false);
  let indent: string | undefined;
  let blockStart: number | undefined;
  const isBody = (line = ''): boolean =>
    indent !== undefined && line.startsWith(indent) && /^[-+ \\]/.test(line.slice(indent.length));
  for (const [index, line] of lines.entries()) {
    // Context may have lost its space, and then the hunk goes on below it.
    const goesOn = (): boolean =>
      !isFence(line) && isBody(lines[index + 1]) && !/^\s*(--- |\+\+\+ |[-+] \S)/.test(lines[index + 1] ?? '');
    if (!isBody(line) && line.trim() !== '' && !goesOn()) indent = undefined;
    if (!isBody(line)) indent = HUNK_START.exec(line)?.[1] ?? indent;
    inPatch[index] = indent !== undefined || /^(diff --git|---|\+\+\+) /.test(line);
    if (SEARCH_MARKER.test(line)) blockStart = index;
    if (blockStart !== undefined && REPLACE_MARKER.test(line.trimStart())) {
      inPatch.fill(true, blockStart, index + 1);
      blockStart = undefined;
    }
  }
  return inPatch;
}

function nextFencesOf(lines: readonly string[], inPatch: readonly boolean[]): (string | undefined)[] {
  let next: string | undefined;
  return lines
    .toReversed()
    .map((line, back) => (next = !inPatch[lines.length - 1 - back] && isFence(line) ? line.trim() : next))
    .reverse();
}
