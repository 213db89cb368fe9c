import { usageWords } from '../../llm/chat';
import { redact } from '../../support/redact';
import { excerpt, plural } from '../../support/text';
import type { Shown, ShownCandidate } from '../reports';
import { CRITERIA } from '../review/finding';
import { tierWord } from '../review/quality';
import { rowOver, type Cell, type Section } from '../section';

export function describeJudges({ candidates, judge, earlierJudge }: Shown): Section | undefined {
  if (!judge) return undefined;
  const { kind, ran, summary, notes, usage, traces, order = [], proposals = [] } = judge;
  const places = order.flat().length > 1 ? [{ text: order.map((ids) => ids.join(' = ')).join(' > ') }] : [];
  return {
    kind: 'judges',
    title: `Judge: ${kind}`,
    summary: earlierJudge ? `${summary} Earlier, ${earlierJudge.summary}` : summary,
    isMissing: !ran && !earlierJudge,
    facts: [
      { label: 'Its order', cells: places },
      {
        label: 'Its own answers',
        cells: proposals.map(({ code, outcome }) => ({
          text: excerpt(`${redact(code)} → ${outcome}`, 200),
          isCode: true,
        })),
      },
      { label: 'Used', cells: usageWords(usage).map((text) => ({ text })) },
      { label: 'Traces', cells: traces.map((text) => ({ text, isCode: true })) },
    ],
    rows: [
      ...rowOver(candidates, 'Judge', verdictCells, 'glance'),
      ...rowOver(candidates, 'Reasoning', reasoningCells),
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
    cells.push({ text: `${tierWord(grade)}, score ${grade.score}`, aside: scores.join(', ') });
  }
  if (cells.length === 0) return [{ text: 'not judged', tone: 'missing', aside: note }];
  return note === undefined ? cells : [...cells, { text: note, tone: 'warning' }];
}

function reasoningCells({ judgement: { reasoning, shownAs } = {} }: ShownCandidate): Cell[] {
  const aside = shownAs === undefined ? undefined : `it calls this one patch ${shownAs}`;
  return reasoning ? [{ text: 'by the model', aside, quote: reasoning }] : [];
}
