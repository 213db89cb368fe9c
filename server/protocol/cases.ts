import { RequestType, type WorkDoneProgressParams } from 'vscode-languageserver-protocol';
import type {
  CandidateContent,
  CaseEdit,
  CaseView,
  Comparison,
  EarlierCase,
  Preview,
  Selection,
  Source,
  Suggestion,
  TrialAdvice,
  TrialOptions,
  WorktreeState,
  WriteResult,
} from '../../core';
import type { CandidateParams, FolderParams, RecordParams } from './base';

export const CaseRequest = new RequestType<FolderParams, CaseView, void>('patchjury/case');
export const EditCaseRequest = new RequestType<FolderParams & CaseEdit & { issueFile?: string }, CaseView, void>(
  'patchjury/editCase',
);
/** If the ranking then has `awaitsTypes`, send it again with `types`, which is slower and adds the compiler's findings. */
export const RankRequest = new RequestType<FolderParams & { types?: boolean }, CaseView, void>('patchjury/rank');
/** Runs the candidates' code. A client sends it only with the user's consent, in a workspace that they trust. */
export const TrialRequest = new RequestType<FolderParams & { trial: TrialOptions }, CaseView, void>('patchjury/trial');
export const TrialAdviceRequest = new RequestType<FolderParams, TrialAdvice, void>('patchjury/trialAdvice');
export const SuggestRequest = new RequestType<FolderParams, Suggestion[], void>('patchjury/suggest');
export const ContentRequest = new RequestType<CandidateParams, CandidateContent, void>('patchjury/content');
/** A file that the candidate does not change, such as a caller, as it is in the candidate's base. */
export const UntouchedRequest = new RequestType<CandidateParams & { path: string }, string | null, void>(
  'patchjury/untouched',
);
export const ApplyRequest = new RequestType<CandidateParams, WriteResult, void>('patchjury/apply');
export type SelectionParams = FolderParams & { selection: Selection };
/** Which candidates change which functions, with their hunks. */
export const CompareRequest = new RequestType<FolderParams, Comparison, void>('patchjury/compare');
/** Writes nothing. Conflicts are part of the answer. */
export const PreviewRequest = new RequestType<SelectionParams, Preview, void>('patchjury/preview');
export const ApplySelectionRequest = new RequestType<SelectionParams, WriteResult, void>('patchjury/applySelection');
export const UndoRequest = new RequestType<FolderParams, WriteResult, void>('patchjury/undo');
/** Leaves the latest apply in place for good, so that undo reaches the one before. */
export const SkipUndoRequest = new RequestType<FolderParams, WriteResult, void>('patchjury/skipUndo');
export const DoctorRequest = new RequestType<WorkDoneProgressParams, { report: string; processId: number }, void>(
  'patchjury/doctor',
);

/** Newest first. An edit with `reset` adds one. */
export const EarlierCasesRequest = new RequestType<FolderParams, EarlierCase[], void>('patchjury/earlierCases');
export const ReopenCaseRequest = new RequestType<RecordParams, CaseView, void>('patchjury/reopenCase');
export const DeleteCaseRequest = new RequestType<RecordParams, void, void>('patchjury/deleteCase');
export const WorktreesRequest = new RequestType<FolderParams, WorktreeState[], void>('patchjury/worktrees');
/** Makes the example's repository at `folder`, unless that exists. */
export const ExampleRequest = new RequestType<FolderParams, { issue: string; sources: Source[] }, void>(
  'patchjury/example',
);
