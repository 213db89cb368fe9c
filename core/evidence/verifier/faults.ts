import type { Finding } from '../review/finding';
import type { ReviewedFile } from '../review/reviewed-file';

/**
 * The rules whose findings count against a candidate's chance. Left out are those of style, those that look at its
 * rivals, and those about its tests and scratch files, which the hidden tests do not see. The order is that of the features.
 */
export const WEIGHED_RULES = [
  'undefined-name',
  'placeholder',
  'unreachable-code',
  'duplicate-definition',
  'unused-addition',
  'swallowed-error',
  'removed-guard',
  'debug-output',
  'reformatting',
  'changed-signature',
  'removed-export',
  'large-deletion',
];

/** What applying and reviewing a candidate showed against it. */
export interface Faults {
  /** It does not apply, or breaks the syntax. */
  isUnusable: boolean;
  findings: Finding[];
}

export function weighedFindings(findings: readonly Finding[], files: readonly ReviewedFile[]): Finding[] {
  const others = new Set(files.filter(({ role }) => role !== 'source').map(({ path }) => path));
  return findings.filter(({ rule, file }) => WEIGHED_RULES.includes(rule) && !others.has(file));
}
