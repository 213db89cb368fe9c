import type { WorkDoneProgressParams } from 'vscode-languageserver-protocol';
import type { DeviceChoice } from '../../core';

export interface InitializationOptions {
  device?: DeviceChoice;
  verifier?: string;
  /** Turns on the localizer's semantic stage: a model's name on the hub, which is downloaded, or its folder. */
  encoder?: string;
  /** Where cases are kept for folders that are in no repository. */
  storage?: string;
  /** Whether the user's own changes are reviewed from the start. They are, unless this is false. */
  reviewChanges?: boolean;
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

export type RecordParams = FolderParams & { id: string };

/** What a client should start the server with. On Linux, each thread would otherwise keep freed memory of its own. */
export const SERVER_ENVIRONMENT = { ORT_DISABLE_TELEMETRY: '1', MALLOC_ARENA_MAX: '1' };
