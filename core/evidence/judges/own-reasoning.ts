const HEADING =
  /^[\s#*>_-]*(?:\d+\.\s*\**)?(?:for |regarding |analysis of )?patch(?:es)?\s*#?(\d+(?:\s*(?:,|&|and)+\s*(?:patch\s*)?\d+)*)/i;
const CONCLUSION = /^[\s#*>_-]*(conclusion|summary|overall|therefore|in summary|final|verdict|wanted\b)|\\boxed/i;
const MENTION = /patch(?:es)?\s*#?(\d+(?:\s*(?:,|&|and)+\s*\d+)*)/gi;

function numbersIn(text: string): number[] {
  return (text.match(/\d+/g) ?? []).map(Number);
}

/** The part of a verdict's reasoning that is about one patch: its own passages, or else the sentences that name it. */
export function reasoningOn(patch: number, reasoning: string, count: number): string | undefined {
  // What names no patch is about them all.
  if (count === 1 || reasoning.search(MENTION) === -1) return reasoning;
  let subjects: number[] = [];
  const passages = reasoning.split('\n').filter((line) => {
    const heading = HEADING.exec(line)?.[1];
    subjects = heading === undefined ? (CONCLUSION.test(line) ? [] : subjects) : numbersIn(heading);
    return subjects.includes(patch);
  });
  const names = (sentence: string): boolean =>
    [...sentence.matchAll(MENTION)].some(([, numbers = '']) => numbersIn(numbers).includes(patch));
  const own =
    passages.length > 0
      ? passages.join('\n')
      : reasoning
          .split(/(?<=[.!?])\s+/)
          .filter(names)
          .join(' ');
  return own.trim() || undefined;
}
