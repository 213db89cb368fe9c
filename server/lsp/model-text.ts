import { InputError, type CaseView, type GroupVerdict, type Jury, type RankedCandidate } from '../../core';
import { distinctCandidates, type TraceSummary } from '../protocol';
import { fenced } from './finding-text';

const MOST_TRACES_LISTED = 200;

export async function latestTraces(jury: Jury): Promise<TraceSummary[]> {
  const summaries: TraceSummary[] = [];
  for await (const trace of await jury.traces(MOST_TRACES_LISTED)) {
    if (trace instanceof InputError) continue;
    const { id, agent, model, started, usage, ending } = trace;
    summaries.unshift({ id, agent, model, started, usage, ending });
  }
  return summaries;
}

/** The headings are ours. Names and reasoning are fenced. */
export function judgementMarkdown(view: CaseView): string {
  const judge = view.ranking?.judge;
  if (!judge) return '# No judgement\n\nNo judge has seen the case as it now stands.\n';
  const { summary, notes, usage, verdicts = [] } = judge;
  const overview = [summary, ...notes, `${usage.inputTokens} tokens sent, ${usage.outputTokens} received`];
  const sections = [
    `# Judgement\n\n${fenced(overview.join('\n'))}`,
    ...distinctCandidates(view).flatMap((candidate) => candidateSection(candidate, verdicts.length === 0)),
    ...verdicts.map(verdictSection),
  ];
  return `${sections.join('\n\n')}\n`;
}

function candidateSection({ id, identicalTo, rank, judgement }: RankedCandidate, withReasoning: boolean): string[] {
  if (!judgement) return [];
  const { votes, grade, reasoning, shownAs, note } = judgement;
  const lines = [
    [id, ...identicalTo].join(' = ') + (withReasoning && shownAs ? `, shown as patch ${shownAs}` : ''),
    votes && `Held correct in ${votes.correct} of ${votes.of} verdicts`,
    grade &&
      `Tier ${grade.tier}: ${Object.entries(grade.scores)
        .map((score) => score.join(' '))
        .join(', ')}`,
    note,
    withReasoning && reasoning && `\n${reasoning}`,
  ];
  return [`## Rank ${rank}\n\n${fenced(lines.filter(Boolean).join('\n'))}`];
}

function verdictSection({ round, candidates, correct, reasoning }: GroupVerdict, index: number): string {
  const key = candidates.map(
    (id, place) => `Patch ${place + 1} is ${id}: ${correct.includes(id) ? 'correct' : 'not correct'}`,
  );
  return `## Verdict ${index + 1}, in round ${round}\n\n${fenced([...key, '', reasoning].join('\n'))}`;
}
