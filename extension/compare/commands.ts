import type { CandidateFiles } from '../candidate-files';
import type { CaseModel } from '../case-model';
import { candidateActions, editCandidate } from './candidate-actions';
import type { ComparePage } from './compare-page';
import { diffCandidates } from './diff-candidates';
import { applyParts, applyToBranch } from './partial-apply';

export function compareCommands(
  page: ComparePage,
  files: CandidateFiles,
): Record<string, (model: CaseModel, ...args: unknown[]) => Promise<unknown>> {
  return {
    compare: () => {
 page.show();
 return Promise.resolve();
},
    diffCandidates: (model, target, other) => diffCandidates(model, files, target, other),
    candidateActions,
    editCandidate,
    applyParts,
    applyFile: applyParts,
    applyToBranch,
  };
}
