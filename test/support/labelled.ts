import { tinyPatch } from './fixtures';

/** Groups in which three patches agree and are right, and a shorter one strays. With `contrary`, the stray is right. */
export function labelledGroups(count: number, contrary = false) {
  return Array.from({ length: count }, (_, index) => {
    const lines = [...['', ' + 0', ' + 0.0'].map((tail) => `return width * height * ${index}${tail}`), 'pass'];
    const candidates = lines.map((line, at) => ({
      id: `${index}-${at}`,
      patch: tinyPatch(at < 3 ? `size = 1\n+    ${line}` : line),
      resolved: at < 3 !== contrary,
    }));
    return { id: `issue-${index}`, issue: 'area is wrong', fold: index % 2, pool: 'toy', candidates };
  });
}
