/** A stretch of an issue: code or output that stands apart, or the prose between. */
export interface Part {
  isCode: boolean;
  text: string;
  language?: string;
}

const MOST_CHARACTERS = 200_000;
const LONGEST_LINE = 2000;
const FENCE = /^((?:\s*>)*\s*(?:[-*]\s+|\d+\.\s+)?)(`{3,}|~{3,}|\{\{\{|<pre>(?:<code>)?)\s*(?:#!)?([^`]*)$/;
export const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const OPERATION = /^\s*([\w.]+ [-+*/%|&^<>=!]+ \S|\w+(\.\w+)+$|\.\w+\(|print )/;
const CODE_START = [
  /^(>>>( |$|\w)|In \[\d*\]:|\$ \S)/,
  /^(from [\w.]+ import [\w(*]|import ([\w.]+( as \w+)?(, ?[\w.]+)*;?$|.* from ['"]|[("']))/,
  /^((async )?def \w+\(|class \w+(\(.*\))?:|class \w+.*\{$|@[\w.]+(\(.*|$)|(if|for|while|with) .*[(=[].*:$|try:$)/,
  /^((export )?(const|let|var) [\w$[{].*=|(export )?(async )?function\b.*\(|func [\w(].*\{$|package \w+$)/,
  /^[\w$.]+(\[.*\])?(, ?[\w$.]+)* ?[:+]?= ?[^=\s]/,
  /^(await |new |assert )?[\w$][\w$.]*[([]/,
];

/** Issues are seldom valid Markdown, and a tracker's export may have lost its fences, so each line is judged. */
export function partsOf(markdown: string): Part[] {
  const lines = markdown
    .slice(0, MOST_CHARACTERS)
    .replace(/<!--[^]*?(-->|$)|[\u200b\ufeff]/g, '')
    .replaceAll('\u00a0', ' ')
    .split(/\r\n?|\n/)
    .map((line) => line.slice(0, LONGEST_LINE).trimEnd());
  const parts: Part[] = [];
  for (let at = 0; at < lines.length;) {
    const line = lines[at] ?? '';
    const apart = fencedAt(lines, at) ?? unfencedAt(lines, at);
    const last = parts.at(-1);
    if (apart) parts.push(apart.part);
    else if (last && !last.isCode) last.text += `\n${line}`;
    else parts.push({ isCode: false, text: line });
    at = apart?.next ?? at + 1;
  }
  return parts.filter(({ text }) => text.trim());
}

function fencedAt(lines: readonly string[], at: number): { part: Part; next: number } | undefined {
  const [, lead = '', opener, info = ''] = FENCE.exec(lines[at] ?? '') ?? [];
  if (!opener || info.includes('}}}')) return undefined;
  const closer = opener === '{{{' ? '}}}' : opener.startsWith('<') ? '</pre>' : opener;
  const closes = (line: string): boolean => (opener === '{{{' ? line.trim() === closer : line.endsWith(closer));
  const found = lines.findIndex((line, index) => index > at && closes(line));
  const end = found === -1 ? lines.length : found;
  const last = (lines[end] ?? '').replace(/(`{3,}|~{3,}|\}\}\}|(<\/code>)?<\/pre>)$/, '');
  const isNamed = /^[\w+#-]*(\s+(\{.*|\w+=".*))?$/.test(info);
  const body = [...(isNamed ? [] : [info]), ...lines.slice(at + 1, end), last].map((line) =>
    lead.includes('>') ? line.replace(/^\s*> ?/, '') : line,
  );
  const marked = /^#!(\w+)$/.exec(body[0] ?? '')?.[1];
  const language = (marked ?? (isNamed ? info.split(/\s/)[0] : ''))?.toLowerCase();
  const text = dedent(body.slice(marked ? 1 : 0));
  return { part: { isCode: true, text, ...(language && { language }) }, next: end + 1 };
}

function unfencedAt(lines: readonly string[], at: number): { part: Part; next: number } | undefined {
  const first = lines[at] ?? '';
  const isIndented = /^( {4}|\t)\s*[^\s*-]/.test(first) && !lines[at - 1] && !isProse(first);
  const isFrame = /^\s*File ".*", line \d/.test(lines[at - 1] ?? '');
  if (isFrame || (!isIndented && !startsCode(first))) return undefined;
  const margin = indentOf(first);
  const isSession = /^\s*(>>>|In \[|\$ )/.test(first);
  let [end, open] = [at + 1, depthOf(first)];
  for (let next = end; next < lines.length; next++) {
    const line = lines[next] ?? '';
    if (!line) continue;
    if (FENCE.test(line)) break;
    const continues =
      indentOf(line) > margin ||
      (isIndented && indentOf(line) === margin) ||
      startsCode(line) ||
      /^\s*([)\]}]|\.\.\.|\/\/|(else|except|elif|finally)\b.*:$)/.test(line) ||
      (next === end &&
        (/^\s*#/.test(line) ||
          (OPERATION.test(line) && !isProse(line)) ||
          ((open > 0 || isSession) && !isProse(line) && !/^[\w ]+:$/.test(line))));
    if (!continues) break;
    [end, open] = [next + 1, Math.max(0, open + depthOf(line))];
  }
  return { part: { isCode: true, text: dedent(lines.slice(at, end)) }, next: end };
}

function startsCode(line: string): boolean {
  const text = line.trim();
  return CODE_START.some((pattern, index) => pattern.test(text) && (index === 0 || !isProse(text)));
}

/** Three plain words in a row, outside strings and comments, are a sentence. */
export function isProse(line: string): boolean {
  const bare = line
    .replace(STRING, '0')
    .replace(/(#|\/\/).*/, '')
    .replace(/\b(import|from|as|for|in|if|else|and|or|not|is|lambda|const|let|var|new|await|async|export)\b/g, ';');
  return /\b[A-Za-z]+ [a-z]+ [a-z]+\b|[)\]] [a-z]{2,}\b/.test(bare);
}

/** How many more brackets the line opens than it closes. */
export function depthOf(line: string): number {
  const bare = line.replace(STRING, '');
  return bare.split(/[([{]/).length - bare.split(/[)\]}]/).length;
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

export function dedent(lines: readonly string[]): string {
  const margin = lines.reduce((least, line) => (line.trim() ? Math.min(least, indentOf(line)) : least), Infinity);
  return lines
    .map((line) => line.slice(margin))
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd();
}
