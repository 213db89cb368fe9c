import type { EvidenceKind } from '../../core/evidence/kind';

export const LONG_VALUE = `{${Array.from({ length: 12 }, (_, index) => `'key ${index}': 'a  b'`).join(', ')}}`;

const code = (text: string) => ({ text, isCode: true });

/** A whole kind of evidence. It favours the candidate called `helper`. */
export const oracle: EvidenceKind<string, { isFavoured: boolean }> = {
  name: 'oracle',

  gather: async ({ candidates }) => ({
    ofGroup: 'The oracle has spoken.',
    of: new Map(candidates.map(({ id }) => [id, { isFavoured: id === 'helper' }])),
  }),

  weigh: (own) => ({ logOdds: own?.isFavoured ? 6 : 0 }),

  describe: ({ candidates }, { ofGroup, of }) => ({
    kind: 'oracle',
    title: 'Oracle',
    summary: ofGroup,
    rows: [{ label: 'Omen', level: 'glance', cells: candidates.map(({ id }) => [{ text: `omen of ${id}` }]) }],
    table: {
      caption: 'Inputs',
      rows: [
        {
          subject: code('total(nothing)'),
          base: code('raises IndexError'),
          cells: candidates.map(({ id }) => code(of.get(id)?.isFavoured ? LONG_VALUE : 'None')),
        },
      ],
    },
    notes: ['It may be wrong.'],
  }),
};
