import { sameEdit, similarity } from '../../core/agreement/similarity';
import type { EditFacts } from '../../core/evidence/verifier/edit-facts';

type Scorer = (mine: EditFacts, rivals: readonly EditFacts[]) => number;

/** Simple rankers that a model has to beat. Like the model, they see only the source edits. */
export const BASELINES = {
  random: () => 0,
  shortest: ({ edit, addedLines, removedLines }) =>
    edit.touchesSource ? -addedLines.length - removedLines.length : -Infinity,
  vote: (mine, rivals) => rivals.filter((rival) => sameEdit(mine.fingerprint, rival.fingerprint)).length,
  agreement: (mine, rivals) =>
    // Rounded, so that the order of addition does not break ties.
    Math.round(1e9 * rivals.reduce((sum, rival) => sum + similarity(mine.fingerprint, rival.fingerprint), 0)),
} satisfies Record<string, Scorer>;

/** An unreadable candidate is undefined in `group`, and comes last for all but the random ranker. */
export function baselineScores(name: keyof typeof BASELINES, group: readonly (EditFacts | undefined)[]): number[] {
  const scorer: Scorer = BASELINES[name];
  return group.map((mine, index) => {
    const rivals = group.filter((rival, at): rival is EditFacts => at !== index && rival !== undefined);
    return mine ? scorer(mine, rivals) : name === 'random' ? 0 : -Infinity;
  });
}
