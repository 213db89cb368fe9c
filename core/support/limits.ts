import { LimitError } from './errors';

const MEGABYTE = 1024 * 1024;

export const LIMITS = { candidates: 256, patchBytes: 10 * MEGABYTE, issueBytes: MEGABYTE } as const;

/** Larger files are neither indexed nor shown to an agent. */
export const LARGEST_FILE_MB = 2;
export const LARGEST_FILE = LARGEST_FILE_MB * MEGABYTE;

export function checkCandidateCount(count: number): void {
  if (count > LIMITS.candidates) {
    throw new LimitError(`${count} candidates were given, and the limit is ${LIMITS.candidates}.`);
  }
}

export function patchTooLarge(id: string): LimitError {
  return new LimitError(`${id} is larger than the limit of ${LIMITS.patchBytes / MEGABYTE} MB for a patch.`);
}

export function issueTooLarge(): LimitError {
  return new LimitError(`The issue is larger than the limit of ${LIMITS.issueBytes / MEGABYTE} MB.`);
}

export function checkPatchSize(id: string, bytes: number): void {
  if (bytes > LIMITS.patchBytes) throw patchTooLarge(id);
}

export function checkIssueSize(issue: string): void {
  if (Buffer.byteLength(issue) > LIMITS.issueBytes) throw issueTooLarge();
}
