import { plural } from '../../support/text';
import type { Shown, ShownCandidate } from '../reports';
import { CRITERIA } from '../review/finding';
import { rowOver, type Cell, type Section } from '../section';

export function describeJudges({ candidates, judge, earlierJudge }: Shown): Section | undefined {
  if (!judge) return undefined;
  const { kind, ran, summary, notes, usage, traces, order = [] } = judge;
  const [sent, received] = [usage.inputTokens, usage.outputTokens].map((count) => count.toLocaleString('en-US'));
  const places = order.flat().length > 1 ? [{ text: order.map((ids) => ids.join(' = ')).join(' > ') }] : [];
  return {
    kind: 'judges',
    title: `Judge: ${kind}`,
    summary: earlierJudge ? `${summary} Earlier, ${earlierJudge.summary}` : summary,
    isMissing: !ran && !earlierJudge,
    facts: [
      { label: 'Its order', cells: places },
      { label: 'Tokens used', cells: [{ text: `${sent ?? ''} sent, ${received ?? ''} received` }] },
      { label: 'Traces', cells: traces.map((text) => ({ text, isCode: true })) },
    ],
    rows: [
      ...rowOver(candidates, 'Judge', verdictCells, 'glance'),
      ...rowOver(candidates, 'Reasoning', (candidate) => reasoningCells(candidate, candidates)),
    ],
    notes,
  };
}

function verdictCells({ judgement = {} }: ShownCandidate): Cell[] {
  const { votes, grade, note } = judgement;
  const cells: Cell[] = [];
  if (votes) {
    const tone = 2 * votes.correct > votes.of ? 'good' : 2 * votes.correct === votes.of ? 'warning' : 'bad';
    cells.push({ text: `correct in ${votes.correct} of ${plural(votes.of, 'vote')}`, tone });
  }
  if (grade) {
    const scores = CRITERIA.map((criterion) => `${criterion.replace('-', ' ')} ${grade.scores[criterion]}`);
    cells.push({ text: `tier ${grade.tier}, score ${grade.score}`, aside: scores.join(', ') });
  }
  if (cells.length === 0) return [{ text: 'not judged', tone: 'missing', aside: note }];
  return note === undefined ? cells : [...cells, { text: note, tone: 'warning' }];
}

/** A verdict is about a whole group, so its reasoning is given once. */
function reasoningCells(candidate: ShownCandidate, all: readonly ShownCandidate[]): Cell[] {
  const { reasoning, votes, shownAs } = candidate.judgement ?? {};
  if (!reasoning) return [];
  const first = (votes && all.find(({ judgement }) => judgement?.reasoning === reasoning)) ?? candidate;
  const aside = shownAs === undefined ? undefined : `it calls this one patch ${shownAs}`;
  return [
    first === candidate ? { text: 'by the model', aside, quote: reasoning } : { text: `under ${first.id}`, aside },
  ];
}
