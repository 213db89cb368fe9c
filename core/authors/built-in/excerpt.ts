/** Some lines of a file, as a model is shown them. */
export interface Excerpt {
  path: string;
  /** The function or class, if the lines are one. */
  name?: string;
  firstLine: number;
  lastLine: number;
  /** Where the definition or range ends, if that is after `lastLine`. */
  endsAt?: number;
  text: string;
}

/** As many whole lines of the range as fit. They carry no numbers, which models would copy into their edits. */
export function excerptOf(path: string, fileText: string, first: number, last: number, room: number): Excerpt {
  const lines = fileText
    .replace(/\n$/, '')
    .split('\n')
    .slice(first - 1, last);
  let used = 0;
  const kept = lines.filter((line, index) => (used += line.length + 1) <= room || index === 0);
  const endsAt = kept.length < lines.length ? first + lines.length - 1 : undefined;
  const text = kept.join('\n').slice(0, room).toWellFormed();
  return { path, firstLine: first, lastLine: first + kept.length - 1, endsAt, text };
}

/** A definition that does not fit is shown from the end of its docstring, if that would fill the room by itself. */
export function definitionOf(path: string, fileText: string, first: number, last: number, room: number): Excerpt {
  const head = excerptOf(path, fileText, first, last, room);
  const [opening, ...others] = head.text.matchAll(/"{3}|'{3}/g);
  if (head.endsAt === undefined || !opening || others.length > 0) return head;
  const closes = fileText.split('\n').findIndex((line, at) => at >= head.lastLine && line.includes(opening[0])) + 1;
  return closes > 0 && closes < last ? excerptOf(path, fileText, closes + 1, last, room) : head;
}

export function headingOf({ path, name, firstLine, lastLine, endsAt }: Excerpt): string {
  const rest = endsAt === undefined ? '' : ` (it goes on to line ${endsAt})`;
  return `${path}, ${name ? `${name}, ` : ''}lines ${firstLine}-${lastLine}${rest}`;
}

export function excerptText(excerpt: Excerpt): string {
  return `${headingOf(excerpt)}:\n${excerpt.text}`;
}
