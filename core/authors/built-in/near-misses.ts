const LEAST_LIKENESS = 0.5;
const MOST_SUGGESTIONS = 5;

/** The names or lines that are most like this one, best first, by the pairs of letters that they share. */
export function nearest(wanted: string, choices: Iterable<string>): string[] {
  const own = pairsOf(wanted);
  return [...new Set(choices)]
    .map((choice) => {
      const pairs = pairsOf(choice);
      const shared = [...pairs].filter((pair) => own.has(pair)).length;
      return { choice, likeness: (2 * shared) / (own.size + pairs.size) };
    })
    .filter(({ likeness }) => likeness >= LEAST_LIKENESS)
    .sort((first, second) => second.likeness - first.likeness)
    .slice(0, MOST_SUGGESTIONS)
    .map(({ choice }) => choice);
}

function pairsOf(text: string): Set<string> {
  const plain = ` ${text.slice(0, 300).toLowerCase().replace(/[_\s]/g, '')} `;
  return new Set(Array.from({ length: plain.length - 1 }, (_, index) => plain.slice(index, index + 2)));
}
