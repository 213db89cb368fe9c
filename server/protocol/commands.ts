import type { RevisionRequest } from '../../core';

/** The commands of `workspace/executeCommand`, each with its one argument. */
export interface Commands {
  'patchjury.server.revise': { folder: string } & RevisionRequest;
  'patchjury.server.revert': { folder: string; ids: string[] };
  'patchjury.server.dismiss': { folder: string; fingerprint: string };
  /** Without a folder, in every workspace folder. */
  'patchjury.server.restoreDismissed': { folder?: string };
  /** Edits an open file through `workspace/applyEdit`. Lines count from 1, both ends included. */
  'patchjury.server.deleteLines': { uri: string; version: number; lines: { line: number; endLine: number }[] };
  /** Answers with the number of findings, once the review is done. Without `on`, it switches. */
  'patchjury.server.reviewChanges': { on?: boolean };
}
