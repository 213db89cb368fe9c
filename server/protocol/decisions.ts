import { RequestType } from 'vscode-languageserver-protocol';
import type {
  AdaptationReport,
  Decided,
  ExportFormat,
  FeedbackView,
  Standing,
  Verdict,
  ViewedDecision,
} from '../../core';
import type { CandidateParams, FolderParams, RecordParams } from './base';

export interface ListedDecision extends Pick<ViewedDecision, 'id' | 'time' | 'kind' | 'title' | 'isWithdrawn'> {
  words: string;
  survival?: string;
}

export interface ExportParams extends FolderParams {
  /** An absolute path. Nothing is written if there are no rows. */
  file: string;
  format: ExportFormat;
  anonymous?: boolean;
  heldOut?: number;
  split?: 'train' | 'test';
}

/** Records a decision, and changes no file. */
export const DecideRequest = new RequestType<FolderParams & { verdict: Verdict }, Decided, void>('patchjury/decide');
/** The user has looked at the candidate's lines. */
export const OpenedRequest = new RequestType<CandidateParams, void, void>('patchjury/opened');
export const StandingRequest = new RequestType<FolderParams, Standing, void>('patchjury/standing');
export const DecisionsRequest = new RequestType<
  FolderParams,
  Omit<FeedbackView, 'decisions'> & { decisions: ListedDecision[] },
  void
>('patchjury/decisions');
export const AuthorsRequest = new RequestType<FolderParams, { author: string; facts: string[] }[], void>(
  'patchjury/authors',
);
export const RecordingRequest = new RequestType<FolderParams & { on: boolean }, void, void>('patchjury/recording');
export const WithdrawRequest = new RequestType<RecordParams, void, void>('patchjury/withdraw');
export const DeleteDecisionsRequest = new RequestType<FolderParams, number, void>('patchjury/deleteDecisions');
export const ExportRequest = new RequestType<ExportParams, { rows: number; notes: string[] }, void>('patchjury/export');
export const AdaptRequest = new RequestType<FolderParams, AdaptationReport, void>('patchjury/adapt');
export const ResetAdaptationRequest = new RequestType<FolderParams, AdaptationReport, void>(
  'patchjury/resetAdaptation',
);
