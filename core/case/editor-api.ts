// The part of core/case that the language server builds on. The facade passes it on as it is.
export { OpenCase, type CandidateContent, type CaseEdit, type CaseView, type Suggestion } from './open-case';
