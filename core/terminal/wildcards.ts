const TOKEN = /\[([!^]?)(\]?[^\]]*)\]|\\?[^]/gu;

/** `*`, `?` and `[a-z]`. It never backtracks past the last star, so no pattern is slow. */
export function wildcard(pattern: string, ignoreCase = false): (name: string) => boolean {
  const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
  const steps = [...fold(pattern).matchAll(TOKEN)].map(([token, negation, members]) => {
    if (token === '*') return undefined;
    return (character: string): boolean =>
      members === undefined ? token === '?' || unescaped(token) === character : isIn(members, character) === !negation;
  });
  return (name) => {
    const characters = Array.from(fold(name));
    let [step, at, afterStar, retryAt] = [0, 0, -1, 0];
    while (at < characters.length) {
      if (step < steps.length && !steps[step]) [afterStar, retryAt] = [++step, at];
      else if (steps[step]?.(characters[at] ?? '')) [step, at] = [step + 1, at + 1];
      else if (afterStar === -1) return false;
      else [step, at] = [afterStar, ++retryAt];
    }
    return steps.slice(step).every((rest) => !rest);
  };
}

function isIn(members: string, character: string): boolean {
  return [...members.matchAll(/([^])(?:-([^]))?/gu)].some(
    ([, from = '', to = from]) => from <= character && character <= to,
  );
}

export function hasWildcard(pattern: string): boolean {
  return /[*?[]/.test(pattern.replace(/\\[^]/g, ''));
}

export function unescaped(pattern: string): string {
  return pattern.replace(/\\([^])/g, '$1');
}
