const WHOLE_WORD = /^[\w$]+$/;
const IS_WORD_CHARACTER = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(WHOLE_WORD.test(String.fromCharCode(code))),
);

function isWordCharacter(code: number): boolean {
  return code < 128 && IS_WORD_CHARACTER[code] === 1;
}

/** The offsets at which a name stands as a whole word. */
export function occurrences(text: string, word: string, most = Infinity): number[] {
  const found: number[] = [];
  for (
    let at = word ? text.indexOf(word) : -1;
    at !== -1 && found.length < most;
    at = text.indexOf(word, at + word.length)
  ) {
    if (!isWordCharacter(text.charCodeAt(at - 1)) && !isWordCharacter(text.charCodeAt(at + word.length)))
      found.push(at);
  }
  return found;
}

export function hasWord(text: string, word: string): boolean {
  return occurrences(text, word, 1).length > 0;
}

/** Calls `visit` with a hash of each word. */
function hashWords(text: string, visit: (hash: number) => void): void {
  for (let index = 0; index < text.length; index++) {
    const start = index;
    let hash = 0;
    for (let code; index < text.length && isWordCharacter((code = text.charCodeAt(index))); index++) {
      hash = Math.imul(hash ^ code, 0x9e3779b1);
    }
    if (index > start) visit(hash ^ (hash >>> 15));
  }
}

/** The sorted hashes of a text's words. A text that holds a name holds all the words of that name. */
export function wordsIn(text: string): Int32Array {
  const hashes = new Set<number>();
  // Small integers are not boxed.
  hashWords(text, (hash) => hashes.add(hash >> 1));
  return Int32Array.from(hashes).sort();
}

/** A name to look for in many files. */
export class SoughtName {
  readonly words: Int32Array;
  readonly isOneWord: boolean;

  constructor(readonly text: string) {
    this.words = wordsIn(text);
    this.isOneWord = WHOLE_WORD.test(text);
  }
}

export function holdsAll(words: Int32Array, sought: Int32Array): boolean {
  for (const hash of sought) {
    let [low, high] = [0, words.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((words[middle] ?? 0) < hash) low = middle + 1;
      else high = middle;
    }
    if (words[low] !== hash) return false;
  }
  return true;
}
