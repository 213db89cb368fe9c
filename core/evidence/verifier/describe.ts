import { listOf } from '../../support/text';
import type { Shown } from '../reports';
import { rowOver, type Cell, type Row, type Section } from '../section';

export function describeVerifier({ candidates, approaches }: Shown): Section | undefined {
  const reasonsRow = (label: string, sign: number, tone?: Cell['tone']): Row[] =>
    rowOver(candidates, label, ({ reasons }) =>
      reasons.filter(({ effect }) => Math.sign(effect) === sign).map(({ text }) => ({ text, tone })),
    );
  const rows = [...reasonsRow('For', 1, 'good'), ...reasonsRow('Against', -1, 'bad'), ...reasonsRow('Neutral', 0)];
  const facts = approaches.map(({ label, places, candidates: ids }) => ({
    label: `Edit group ${label}`,
    cells: [{ text: listOf(places) || 'no code', aside: ids.join(', ') }],
  }));
  const hasRivals = new Set(candidates.map(({ hash, id }) => hash ?? id)).size > 1;
  return hasRivals ? { kind: 'verifier', title: 'Verifier', facts, rows, notes: [] } : undefined;
}
