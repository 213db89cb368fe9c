// The part of core/case that the language server builds on. The facade passes it on as it is.
export { onPatchLines, type CandidateContent } from './candidate-content';
export { clutterOf, cutsOf, type Cut, type Revision } from './fixes';
export {
  OpenCase,
  type CaseEdit,
  type CaseView,
  type Remote,
  type RevisionRequest,
  type Suggestion,
} from './open-case';
export { applyFocus, covers, isSamePlace, placeOf, type Focus } from '../locate/focus';
