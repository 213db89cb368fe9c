import { plural } from '../../../support/text';
import type { Hit, Rule } from '../rule';

const LARGE = 50;

export const largeDeletion: Rule = {
  name: 'large-deletion',
  criterion: 'side-effects',
  severity: 'info',
  summary: `A file is deleted, or loses ${LARGE} lines more than it gains.`,
  check: ({ files }) =>
    files.flatMap((file): Hit[] => {
      const lost = file.removed.length - file.added.length;
      if (file.role === 'generated' || (file.kind !== 'delete' && lost < LARGE)) return [];
      const [longest] = file.runs.toSorted((a, b) => b.removed.length - a.removed.length);
      const message = file.kind === 'delete' ? 'The file is deleted.' : `The file loses ${plural(lost, 'line')}.`;
      return [
        {
          file,
          line: longest?.line ?? 1,
          message,
          evidence: longest?.removed.find(({ text }) => text.trim())?.text ?? file.path,
        },
      ];
    }),
};
