import { oldTextOf } from '../reviewed-file';
import { hitAt, type Rule } from '../rule';

const FEWEST_STRINGS = 8;
const STYLES = [
  { name: 'single', mark: "'", strings: /(?<=[=(,[:] ?)'[^'"\n]*'/g },
  { name: 'double', mark: '"', strings: /(?<=[=(,[:] ?)"(?!"")[^'"\n]*"/g },
];

export const quotes: Rule = {
  name: 'quotes',
  criterion: 'consistency',
  severity: 'info',
  summary: 'A new string has the kind of quotes that the file avoids.',
  check: ({ code }) =>
    code.flatMap((file) => {
      if (!file.before || !/^(python|\w+script)$/.test(file.language ?? '') || /x$/.test(file.path)) return [];
      return STYLES.flatMap(({ name, mark, strings }, index) => {
        const line = file.added.find(({ code: masked, text }) => masked.includes(mark) && text.search(strings) !== -1);
        if (!line) return [];
        const [same = 0, other = 0] = [strings, STYLES[1 - index]?.strings ?? strings].map(
          (pattern) => oldTextOf(file).match(pattern)?.length ?? 0,
        );
        return other >= FEWEST_STRINGS && other > 15 * same
          ? hitAt({ file, line }, `This uses ${name} quotes, which the file does not.`)
          : [];
      });
    }),
};
