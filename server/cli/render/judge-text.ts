import { percent, type JudgeReport, type RankedCandidate } from '../../../core';
import { usageLine } from '../options/model-options';
import { scoresText } from './scores-text';
import { indented, type Line } from '../terminal';

const LONGEST_REASONING = 1200;

/** What the judge made of one candidate, in our words. */
export function judgementSentences({ judgement, verifierProbability }: RankedCandidate): string[] {
  const { votes, grade, shownAs, note } = judgement ?? {};
  const alone = verifierProbability === undefined ? '' : ` The verifier alone gives ${percent(verifierProbability)}.`;
  const name = shownAs === undefined ? '' : ` (as patch ${shownAs})`;
  return [
    ...(votes ? [`Judge${name}: correct in ${votes.correct} of ${votes.of} votes.${alone}`] : []),
    ...(grade ? [`Judge${name}: tier ${grade.tier}, score ${grade.score} (${scoresText(grade)}).`] : []),
    ...(note === undefined ? [] : [votes || grade ? note : `Not judged. ${note}`]),
  ];
}

/** A conclusion comes last, so it is the start of long reasoning that gives way. */
export function reasoningLines(reasoning: string): string[] {
  const isLong = reasoning.length > LONGEST_REASONING;
  const shown = isLong ? `…${reasoning.slice(-LONGEST_REASONING).toWellFormed()}` : reasoning;
  return shown.split(/\r?\n/).flatMap((line) => (line.trim() ? line.replaceAll('\t', '  ') : []));
}

/** Every line of the model's words has the mark, so that none can pass for ours. */
function quotedLines(reasoning: string | undefined): Line[] {
  return reasoningLines(reasoning ?? '').map((line) => [['dim', `| ${line}`]]);
}

/** `earlier` are the candidates above it. A verdict is about a whole group, so its reasoning is printed once. */
export function judgementText(candidate: RankedCandidate, earlier: readonly RankedCandidate[] = []): Line[] {
  const { reasoning, votes } = candidate.judgement ?? {};
  const same = votes && earlier.find(({ judgement }) => judgement?.reasoning === reasoning);
  return [
    ...judgementSentences(candidate),
    ...(same ? [`Its reasoning is under ${same.id}.`] : quotedLines(reasoning)),
  ];
}

export function judgeFootnotes({ order, notes, usage, traces }: JudgeReport): string[] {
  const ranked =
    order && order.flat().length > 1 ? [`Its order: ${order.map((ids) => ids.join(' = ')).join(' > ')}`] : [];
  const kept =
    traces.length > 2
      ? `${traces[0] ?? ''} and ${traces.length - 1} more, which --format json lists`
      : traces.join(', ');
  return [...ranked, ...notes, usageLine(usage), ...(kept ? [`Traces: ${kept}`] : [])];
}

export function judgeText(report: JudgeReport): Line[] {
  const summary: Line = report.ran ? report.summary : [['yellow', report.summary]];
  const rest = judgeFootnotes(report).map((note): Line => [['dim', note]]);
  return [[['bold', `Judge: ${report.kind}`]], ...[summary, ...rest].map((line) => indented('  ', line))];
}
