import type { Hit, Rule } from '../rule';

const NAMES = { CRLF: /\r\n/, LF: /(?<!\r)\n/ };

export const lineEndings: Rule = {
  name: 'line-endings',
  criterion: 'consistency',
  severity: 'warning',
  summary: 'A file with one kind of line ending gets lines with the other.',
  check: ({ files }) =>
    files.flatMap((file): Hit[] => {
      const [before, after] = [file.before?.source, file.after?.source];
      if (!before?.text.includes('\n') || !after) return [];
      return Object.entries(NAMES).flatMap(([name, ending]) => {
        const offset = ending.test(before.text) ? -1 : after.text.search(ending);
        if (offset === -1) return [];
        const isMixed = NAMES.CRLF.test(after.text) && NAMES.LF.test(after.text);
        const message = isMixed
          ? `This line ends in ${name}, unlike the rest of the file.`
          : `Every line ending of the file is changed to ${name}.`;
        return { file, line: after.lineAt(offset), message };
      });
    }),
};
