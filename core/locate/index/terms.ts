// Text becomes hashed terms in one pass over its bytes: strings would make the first answer several times slower.

/** Fills the low bits of a term, which the index reuses for a count. */
export const KIND = { word: 0, compound: 1, pair: 2, triple: 3, name: 4 } as const;
export const LOW_BITS = 31;

/**
 * `text` gives words and compound names. `code` adds pairs of words within names, and triples within string literals.
 * `full` has every pair and triple, and the names that are called: too much to store, so it is for the few best files.
 */
export type Depth = 'text' | 'code' | 'full';

export type TermSink = (term: number, offset: number) => void;

const [OTHER, LOWER, UPPER, DIGIT, UNDERSCORE, WIDE] = [0, 1, 2, 3, 4, 5];
const CLASSES = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte > 127) return WIDE;
  return [/[a-z]/, /[A-Z]/, /\d/, /_/].findIndex((pattern) => pattern.test(String.fromCharCode(byte))) + 1;
});
const [SEED, PRIME] = [0x811c9dc5 | 0, 0x01000193];
const LONGEST_NAME = 80;
const [NEWLINE, SPACE, HYPHEN, OPEN, QUOTE, APOSTROPHE, BACKTICK] = Buffer.from('\n -("\'`');
const [A, D, E, G, I, N, O, R, S, T, Y, Z] = Buffer.from('adeginorstyz');

function toTerm(hash: number, kind: number): number {
  const mixed = Math.imul(hash ^ (hash >>> 15) ^ Math.imul(kind + 1, 0x9e3779b1), 0x85ebca6b);
  return ((mixed ^ (mixed >>> 13)) & ~LOW_BITS) | kind;
}

function combine(first: number, second: number): number {
  return (Math.imul(first ^ (first >>> 16), 0xc2b2ae35) + second) | 0;
}

function lowerAt(bytes: Uint8Array, at: number): number {
  return (bytes[at] ?? 0) | 32;
}

function hashOf(bytes: Uint8Array, start: number, end: number, seed = SEED): number {
  let hash = seed;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ lowerAt(bytes, at), PRIME);
  return hash;
}

/** Where a word ends without its English suffix, so that `migrate`, `migrating` and `migrations` meet. */
function stemEnd(bytes: Uint8Array, start: number, wordEnd: number): number {
  let end = wordEnd;
  if (end - start <= 3) return end;
  if (lowerAt(bytes, end - 1) === S && lowerAt(bytes, end - 2) !== S) end--;
  const [length, last, second] = [end - start, lowerAt(bytes, end - 1), lowerAt(bytes, end - 2)];
  if (length > 5 && last === G && second === N && lowerAt(bytes, end - 3) === I) end -= 3;
  else if (length > 4 && last === D && second === E) end -= 2;
  else if (length > 5 && last === R && (second === E || second === O)) end -= 2;
  else if (length > 6 && last === N && second === O && lowerAt(bytes, end - 3) === I) {
    end -= lowerAt(bytes, end - 4) === T && lowerAt(bytes, end - 5) === A && lowerAt(bytes, end - 6) === Z ? 5 : 3;
  }
  for (; end - start > 3; end--) {
    const letter = lowerAt(bytes, end - 1);
    if (letter !== E && letter !== Y && letter !== I && (letter < 97 || letter !== lowerAt(bytes, end - 2))) break;
  }
  return end;
}

function classAt(bytes: Uint8Array, at: number): number {
  return at < bytes.length ? (CLASSES[bytes[at] ?? 0] ?? OTHER) : OTHER;
}

/** The end of one word of a name: `HTTP`, `Server2` or `error`. */
function wordEnd(bytes: Uint8Array, start: number): number {
  let end = start;
  while (classAt(bytes, end) === UPPER) end++;
  if (end - start > 1 && classAt(bytes, end) === LOWER && bytes[end] !== S) return end - 1;
  while (classAt(bytes, end) === LOWER) end++;
  while (classAt(bytes, end) === DIGIT) end++;
  return end;
}

export function scanTerms(bytes: Uint8Array, depth: Depth, sink: TermSink): void {
  const isFull = depth === 'full';
  let [previousWord, previousEnd, oneBack, twoBack, oneBackAt, twoBackAt, inString] = [0, -2, 0, 0, 0, 0, false];
  for (let at = 0; at < bytes.length;) {
    const start = at;
    const first = classAt(bytes, at);
    if (first === OTHER) {
      const byte = bytes[at++];
      if (byte === NEWLINE) inString = false;
      else if (byte === QUOTE || byte === APOSTROPHE || byte === BACKTICK) inString = true;
      continue;
    }
    let whole = SEED;
    let words = 0;
    if (first === WIDE) {
      // Other scripts have no case or underscores to split by. Punctuation such as “ and 。 starts with 0xE2 or 0xE3 0x80.
      const isMark = (offset: number): boolean =>
        bytes[offset] === 0xe2 || bytes[offset] === 0xef || (bytes[offset] === 0xe3 && bytes[offset + 1] === 0x80);
      if (isMark(at)) {
        at += 3;
        continue;
      }
      while (classAt(bytes, at) === WIDE && !isMark(at)) whole = Math.imul(whole ^ (bytes[at++] ?? 0), PRIME);
      if (at - start > 3) sink(toTerm(whole, KIND.word), start);
    } else {
      const gap = start === previousEnd + 1 ? bytes[previousEnd] : 0;
      if (!isFull || (gap !== SPACE && gap !== HYPHEN)) previousWord = 0;
      for (let kind = first; kind !== OTHER && kind !== WIDE; kind = classAt(bytes, at)) {
        const end = kind === UNDERSCORE ? at + 1 : wordEnd(bytes, at);
        if (kind !== UNDERSCORE && end - start <= LONGEST_NAME) {
          const word = hashOf(bytes, at, stemEnd(bytes, at, end));
          if (end - at > (kind === DIGIT ? 2 : 1)) sink(toTerm(word, KIND.word), at);
          if (previousWord !== 0 && depth !== 'text') sink(toTerm(combine(previousWord, word), KIND.pair), start);
          whole = hashOf(bytes, at, end, whole);
          previousWord = word;
          words++;
        }
        at = end;
      }
      if (words > 1) sink(toTerm(whole, KIND.compound), start);
      if (isFull && (words > 1 || bytes[at] === OPEN || classAt(bytes, start) === UPPER)) {
        sink(toTerm(whole, KIND.name), start);
      }
    }
    if (isFull || (inString && depth === 'code' && bytes[start - 1] === SPACE && bytes[oneBackAt - 1] === SPACE)) {
      sink(toTerm(combine(combine(twoBack, oneBack), whole), KIND.triple), twoBackAt);
    }
    twoBack = oneBack;
    twoBackAt = oneBackAt;
    oneBack = whole;
    oneBackAt = start;
    previousEnd = at;
  }
}

/** The same for `get_total`, `getTotal` and `GetTotal`. The index holds a `name` term for each definition. */
export function termOfName(name: string, kind: number = KIND.name): number {
  let hash = SEED;
  for (let at = 0; at < name.length; at++) {
    const code = name.charCodeAt(at);
    const type = CLASSES[code];
    if (type === LOWER || type === UPPER || type === DIGIT) hash = Math.imul(hash ^ (code | 32), PRIME);
  }
  return toTerm(hash, kind);
}

export function termsOf(text: string, depth: Depth = 'text'): number[] {
  const terms: number[] = [];
  scanTerms(Buffer.from(text), depth, (term) => terms.push(term));
  return terms;
}

const MOST_NAMES_KEPT = 50_000;
const wordsOfNames = new Map<string, number[]>();

/** For names and paths, which come up again and again. */
export function wordTermsOf(text: string): readonly number[] {
  if (wordsOfNames.size > MOST_NAMES_KEPT) wordsOfNames.clear();
  let words = wordsOfNames.get(text);
  if (!words)
    wordsOfNames.set(text, (words = [...new Set(termsOf(text))].filter((term) => (term & LOW_BITS) === KIND.word)));
  return words;
}
