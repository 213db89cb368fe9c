// The part of core/case that the language server builds on. The facade passes it on as it is.
export { onPatchLines, type CandidateContent } from '../case/candidate-content';
export * from '../compare/comparison';
export type { ComparedHunk } from '../compare/comparison-edits';
export type { EarlierCase } from '../case/earlier-cases';
export { prepareExample } from '../workspace/example';
export { clutterOf, cutsOf, type Cut, type Revision } from '../case/fixes';
export { OpenCase, type CaseEdit, type CaseView, type RevisionRequest } from '../workspace/open-case';
export { generatorRun, locatorRun, type ModelRun } from '../case/model-runs';
export type { Remote } from '../repo/remotes';
export type { Suggestion } from '../workspace/suggestions';
export type { WorktreeState } from '../workspace/worktree-changes';
export { applyFocus, covers, isSamePlace, placeOf, type Focus } from '../locate/focus';
