const BOX = '\\boxed';
const END_OF_THINKING = '</think>';
// Also bounds the work on a reply of any length.
const LONGEST_BOX = 400;
const DECORATION =
  /\\(text\w*|math\w+|left|right|q?quad|emptyset|varnothing)|\\[,;:! #_{}]|patch(es)?[\s_#-]*|\b(and|none|empty|no(?= patch))\b|[∅{}[\]()"'`*$#~&,;]/gi;

/** The numbers in the last `\boxed{}` of a reply. Undefined if there is none, or it is open or holds anything else. */
export function boxedNumbers(reply: string): number[] | undefined {
  const start = reply.lastIndexOf(BOX);
  if (start === -1 || start < reply.lastIndexOf(END_OF_THINKING)) return undefined;
  const content = inBraces(reply.slice(start + BOX.length, start + LONGEST_BOX).trimStart());
  const words = content?.replace(DECORATION, ' ').split(/\s+/).filter(Boolean);
  return words?.every((word) => /^\d+$/.test(word)) ? words.map(Number) : undefined;
}

/** For each of `count` patches, numbered from 1, whether the reply holds it correct. Undefined without an answer. */
export function boxedVerdicts(reply: string, count: number): boolean[] | undefined {
  const numbers = boxedNumbers(reply);
  // Models write a lone 0 for "none". Any other number that names no patch shows that they lost track.
  const named = numbers?.length === 1 && numbers[0] === 0 ? [] : numbers;
  if (!named?.every((number) => number >= 1 && number <= count)) return undefined;
  return Array.from({ length: count }, (_, index) => named.includes(index + 1));
}

/** Respells the boxes in untrusted text, so that a model that quotes it has not answered. */
export function withoutBoxes(text: string): string {
  return text.replace(/\\boxed/gi, '\\[box]');
}

function inBraces(text: string): string | undefined {
  if (!text.startsWith('{')) return undefined;
  for (let index = 0, depth = 0; index < text.length; index++) {
    depth += Number(text[index] === '{') - Number(text[index] === '}');
    if (depth === 0) return text.slice(1, index);
  }
  return undefined;
}
