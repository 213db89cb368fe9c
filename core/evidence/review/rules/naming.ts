import { hasWord } from '../../../repo/words';
import { definitionsOf } from '../../../repo/definitions';
import { oldTextOf } from '../reviewed-file';
import type { Hit, Rule } from '../rule';

function styleOf(name: string): string | undefined {
  if (/^_*[a-z][a-z\d]*(_[a-z\d]+)+$/.test(name)) return 'snake_case';
  return /^_*[a-z][a-z\d]*([A-Z][a-z\d]*)+$/.test(name) ? 'camelCase' : undefined;
}

export const naming: Rule = {
  name: 'naming',
  criterion: 'consistency',
  severity: 'warning',
  summary: "A new function is in camelCase where the file's are in snake_case, or the reverse.",
  check: ({ symbols, codebase }) =>
    symbols.flatMap(({ file, name, line, before, after }): Hit[] => {
      const [style, tree] = [styleOf(name), file.before?.tree];
      if (!style || !tree || before.length > 0 || after[0]?.kind !== 'function' || file.role !== 'source') return [];
      const styles = definitionsOf(tree).flatMap((other) =>
        other.kind === 'function' ? (styleOf(other.name) ?? []) : [],
      );
      // A name that exists elsewhere is likely set by a base class or a library.
      const isGiven =
        hasWord(oldTextOf(file), name) || codebase?.filesWith(name, file.path).some(({ path }) => path !== file.path);
      const isOdd = styles.length >= 2 && !styles.includes(style) && !isGiven;
      return isOdd
        ? [{ file, line, message: `\`${name}\` is in ${style}, and the file's functions are in ${styles[0] ?? ''}.` }]
        : [];
    }),
};
