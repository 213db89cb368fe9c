import { RequestType, type WorkDoneProgressParams } from 'vscode-languageserver-protocol';
import type { CandidateContent, CaseEdit, CaseView, DeviceChoice, Suggestion, WriteResult } from '../core';

export type {
  Approach,
  CandidateContent,
  CaseEdit,
  CaseView,
  ChangedFile,
  DeviceChoice,
  RankedCandidate,
  Reason,
  Source,
  Suggestion,
  WriteResult,
} from '../core';

export interface InitializationOptions {
  device?: DeviceChoice;
  verifier?: string;
  /** Where cases are kept for folders that are in no repository. */
  storage?: string;
}

/** The error code of input that cannot be used. Its message is written for the user. */
export const BAD_INPUT = 1;

export interface FolderParams extends WorkDoneProgressParams {
  /** The absolute path of a workspace folder. */
  folder: string;
}

export interface CandidateParams extends FolderParams {
  id: string;
}

export const CaseRequest = new RequestType<FolderParams, CaseView, void>('patchjury/case');
export const EditCaseRequest = new RequestType<FolderParams & CaseEdit & { issueFile?: string }, CaseView, void>(
  'patchjury/editCase',
);
export const RankRequest = new RequestType<FolderParams, CaseView, void>('patchjury/rank');
export const SuggestRequest = new RequestType<FolderParams, Suggestion[], void>('patchjury/suggest');
export const ContentRequest = new RequestType<CandidateParams, CandidateContent, void>('patchjury/content');
export const ApplyRequest = new RequestType<CandidateParams, WriteResult, void>('patchjury/apply');
export const UndoRequest = new RequestType<FolderParams, WriteResult, void>('patchjury/undo');
export const DoctorRequest = new RequestType<WorkDoneProgressParams, { report: string; processId: number }, void>(
  'patchjury/doctor',
);
