/** Deeper values are no call, and would overflow the stack of whatever walks them. */
const DEEPEST = 64;
const BETWEEN_STRINGS = /[\s\d:,.+\-Eaeflnrstu]/;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Parses a string that holds JSON, and leaves anything else as it is. */
export function parsedOrSame(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/**
 * Reads the object that opens at `start`, as models write it: line breaks in strings, a trailing comma, the last
 * brackets missing. A string that never ends is not mended, as half an edit is worse than none.
 * `end` is as far as it looked, so a caller that goes on from there reads each character once.
 */
export function readObject(text: string, start: number): { value?: Record<string, unknown>; end: number } {
  const closers: string[] = [];
  const json: string[] = [];
  let [end, isInString] = [start, false];
  do {
    const character = text.charAt(end);
    if (isInString) {
      if (character === '\\') json.push(character, text.charAt(++end));
      else json.push(character < ' ' ? JSON.stringify(character).slice(1, -1) : character);
      isInString = character !== '"';
    } else {
      if (character === '"') isInString = true;
      else if (character === '{' || character === '[') closers.push(character === '{' ? '}' : ']');
      else if (character === closers.at(-1)) {
        closers.pop();
        if (json.at(-1) === ',') json.pop();
      } else if (!BETWEEN_STRINGS.test(character)) break;
      if (character.trim()) json.push(character);
    }
    end++;
  } while (end < text.length && closers.length > 0 && closers.length <= DEEPEST);
  if (isInString || closers.length > DEEPEST) return { end };
  const value = parsedOrSame(json.join('') + closers.reverse().join(''));
  return isRecord(value) ? { value, end } : { end };
}
