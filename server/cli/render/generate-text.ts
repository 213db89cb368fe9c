import { listOf, plural, usageWords, type AttemptFacts, type GeneratedCandidate, type Generation } from '../../../core';
import { usageLine } from '../options/model-options';
import type { Line } from '../terminal';

export function spentOn({ model, milliseconds, usage }: AttemptFacts): string {
  return [model, `${Math.ceil(milliseconds / 1000)} s`, ...usageWords(usage)].join(', ');
}

export function factsText(facts: AttemptFacts): string {
  const warmth = facts.temperature !== undefined && `temperature ${facts.temperature}`;
  return [spentOn(facts), warmth, `trace ${facts.traceId}`].filter(Boolean).join(', ');
}

export function diagnosisOf({ diagnosis }: GeneratedCandidate): string {
  return diagnosis.replace(/\s+/g, ' ') || 'The model gave no diagnosis.';
}

export function usageNotes({ locator, usage, skills }: Generation): string[] {
  return [
    ...(skills.length > 0 ? [`Skills given: ${skills.join('; ')}.`] : []),
    ...(locator ? [`${usageLine(locator.usage)} (locator)`] : []),
    `${usageLine(usage)} (generator)`,
  ];
}

export function generationText(generation: Generation): Line[] {
  const { candidates, failures, notes, isCancelled } = generation;
  const attempts = plural(candidates.length + failures.length, 'attempt');
  return [
    [['bold', `${plural(candidates.length, 'candidate')} from ${attempts}${isCancelled ? ', then cancelled' : ''}.`]],
    ...candidates.flatMap((candidate): Line[] => [
      '',
      [['bold', candidate.id], candidate.file ? `  ${candidate.file}` : '', ['dim', `  (${listOf(candidate.files)})`]],
      `  ${diagnosisOf(candidate)}`,
      ...(candidate.problem
        ? [['  ', ['yellow', '!'], ` It was not submitted. ${candidate.problem}`] satisfies Line]
        : []),
      [['dim', `  ${factsText(candidate)}`]],
    ]),
    ...failures.flatMap((failure): Line[] => [
      '',
      [['red', `Attempt ${failure.attempt} gave nothing.`], ` ${failure.problem}`],
      [['dim', `  ${factsText(failure)}`]],
    ]),
    '',
    ...[...notes, ...usageNotes(generation)].map((note): Line => [['dim', note]]),
  ];
}
