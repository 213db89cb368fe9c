const WHOLE_WORD = /^[\w$]+$/;
const IS_WORD_CHARACTER = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(WHOLE_WORD.test(String.fromCharCode(code))),
);
// Code has about one distinct word in 40 characters, so a filter lets through a few in a hundred absent words.
const CHARACTERS_TO_A_BIT = 4;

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

/** A name to look for in many files. */
export class SoughtWord {
  /** Of the plain words in it. A text that holds the name holds them all. */
  readonly hashes: number[] = [];

  constructor(readonly text: string) {
    hashWords(text, (hash) => this.hashes.push(hash));
  }
}

/** A Bloom filter of a text's words, which rules out most texts without reading them again. */
export class WordFilter {
  private readonly cells: Int32Array;

  constructor(text: string) {
    const cells = (this.cells = new Int32Array(Math.ceil((text.length + 1) / CHARACTERS_TO_A_BIT / 32)));
    hashWords(text, (hash) => {
      const cell = (hash >>> 10) % cells.length;
      cells[cell] = (cells[cell] ?? 0) | bitsOf(hash);
    });
  }

  mayHold({ hashes }: SoughtWord): boolean {
    return hashes.every((hash) => (~(this.cells[(hash >>> 10) % this.cells.length] ?? 0) & bitsOf(hash)) === 0);
  }
}

function bitsOf(hash: number): number {
  return (1 << (hash & 31)) | (1 << ((hash >>> 5) & 31));
}
