import type { CandidateFiles } from '../case/candidate-files';
import type { Command } from '../case/case-model';
import { candidateActions, editCandidate } from './candidate-actions';
import type { ComparePage } from './compare-page';
import { diffCandidates } from './diff-candidates';
import { applyParts, applyToBranch } from './partial-apply';

export function compareCommands(page: ComparePage, files: CandidateFiles): Record<string, Command> {
  return {
    compare: (_, section) => page.show(typeof section === 'string' ? section : undefined),
    diffCandidates: (model, target, other) => diffCandidates(model, files, target, other),
    candidateActions,
    editCandidate,
    applyParts,
    applyFile: applyParts,
    applyToBranch,
  };
}
