const LONGEST = 90;
const BEFORE = 25;

/** Cuts long texts around the place where each first parts from its nearest neighbour, so that they still differ. */
export function abridged(texts: readonly string[]): string[] {
  return texts.map((text) => {
    if (text.length <= LONGEST) return text;
    const partings = texts.filter((other) => other !== text).map((other) => sharedStart(text, other));
    const [first, last] = [Math.min(...partings), Math.max(...partings)];
    const window = (at: number, length: number): [number, number] => {
      const start = Math.max(0, Math.min(at - BEFORE, text.length - length));
      return [start, start + length];
    };
    const isFarApart = last - first > LONGEST - 2 * BEFORE;
    const windows = isFarApart
      ? [first, last].map((at) => window(at, LONGEST * 0.6))
      : [window(partings.length > 0 ? first : 0, LONGEST)];
    let [shown, reached] = ['', 0];
    for (const [start, end] of windows) {
      shown += (start > reached ? '…' : '') + text.slice(Math.max(start, reached), end);
      reached = end;
    }
    return (shown + (reached < text.length ? '…' : '')).toWellFormed();
  });
}

function sharedStart(first: string, second: string): number {
  let length = 0;
  while (length < first.length && first[length] === second[length]) length++;
  return length;
}
