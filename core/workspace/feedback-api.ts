// The part of the record of decisions that the ways in build on. The facade passes it on as it is.
export type { Decided, Decider } from '../decisions/decider';
export type { Taking } from '../apply/applier';
export type { Feedback, FeedbackView, ViewedDecision } from '../decisions/feedback';
export type { Decision } from '../feedback/decision';
export { mergeExports, SPLITS, type Export, type ExportRequest } from '../feedback/export';
export type { Outcome } from '../feedback/rounds';
export { EXPORT_FORMATS, type ExportFormat } from '../feedback/rows';
export type { Survival } from '../feedback/survival';
