import { isCrash } from '../../core/evidence/probes/signs';
import { textOf, type Outcome } from '../../core/evidence/probes/script';
import { goesAgainst, type AnsweredProbe } from '../../core/feedback/answered';

export interface AnswersOutcome {
  /** The share of the answers that the patch satisfies. */
  reward: number;
  /** For each answer. */
  satisfied: boolean[];
  outcomes: string[];
}

export function answersOutcome(answers: readonly AnsweredProbe[], outcomes: readonly Outcome[]): AnswersOutcome {
  const satisfied = answers.map((answer, at) => {
    const outcome = outcomes[at];
    if (!outcome || goesAgainst(answer, textOf(outcome))) return false;
    // Breaking the code would be the easiest way to give none of the unwanted outcomes.
    return answer.wanted !== undefined || !isCrash(outcome);
  });
  return { reward: satisfied.filter(Boolean).length / answers.length, satisfied, outcomes: outcomes.map(textOf) };
}
