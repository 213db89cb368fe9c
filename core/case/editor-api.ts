// The part of core/case that the language server builds on. The facade passes it on as it is.
export { onPatchLines, type CandidateContent } from './candidate-content';
export * from './comparison';
export type { ComparedHunk } from './comparison-edits';
export type { EarlierCase } from './earlier-cases';
export { prepareExample } from './example';
export { clutterOf, cutsOf, type Cut, type Revision } from './fixes';
export { OpenCase, type CaseEdit, type CaseView, type RevisionRequest } from './open-case';
export { generatorRun, locatorRun, type ModelRun } from './model-runs';
export type { Remote } from '../repo/remotes';
export type { Suggestion } from './suggestions';
export type { WorktreeState } from './worktree-changes';
export { applyFocus, covers, isSamePlace, placeOf, type Focus } from '../locate/focus';
