import { posix } from 'node:path';
import {
  extentOf,
  hasFiles,
  type CaseView,
  type Comparison,
  type Finding,
  type RankedCandidate,
} from '../../server/protocol';
import type { Action, Entry, SheetRow } from './sheet';

// The rows of the page that are about the candidates themselves, whatever evidence there is.

const SEVERITIES: Record<Finding['severity'], Partial<Entry>> = {
  error: { sign: '✗', spoken: 'Error:', tone: 'bad' },
  warning: { sign: '⚠', spoken: 'Warning:', tone: 'warning' },
  info: { sign: 'ℹ', spoken: 'Note:' },
};
const MOST_FINDINGS = 6;
const LONGEST_TEXT = 240;

/** Empty if it has nothing to say of any candidate. */
function rowOver(
  candidates: readonly RankedCandidate[],
  label: string,
  entriesOf: (candidate: RankedCandidate) => Entry[],
): SheetRow[] {
  const cells = candidates.map((candidate) => ({ entries: entriesOf(candidate) }));
  return cells.some(({ entries }) => entries.length > 0) ? [{ key: label, label, cells }] : [];
}

function missing(text: string): Entry {
  return { sign: '○', text, tone: 'quiet' };
}

export function shortened(text: string, keepsSpaces = false): string {
  const line = keepsSpaces ? text : text.replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT).toWellFormed()}…` : line;
}

export function opening({ id, status }: RankedCandidate, place?: { file: string; line: number }): Action | undefined {
  return status === 'unreadable' ? undefined : { kind: 'open', id, path: place?.file, line: place?.line };
}

/** Shown only while a candidate would be refused: the base has moved, or the user has edited the same lines. */
export function conflictRows(
  candidates: readonly RankedCandidate[],
  { conflicts }: Comparison,
  { lastApplied }: CaseView,
): SheetRow[] {
  if (conflicts.length === 0) return [];
  return rowOver(candidates, 'Applies now', (candidate) => {
    const { id, identicalTo } = candidate;
    const reasons = conflicts.find((one) => one.id === id)?.reasons;
    const action = opening(candidate);
    if (!reasons) return [hasFiles(candidate) ? { sign: '✓', text: 'yes', tone: 'good', action } : missing('no')];
    if (lastApplied?.paths.length && [id, ...identicalTo].includes(lastApplied.candidate))
      return [{ sign: '✓', text: 'applied', action }];
    return [{ sign: '⚠', text: 'no', detail: shortened(reasons.join(' ')), tone: 'warning', action }];
  });
}

export function overviewRows(candidates: readonly RankedCandidate[]): SheetRow[] {
  return [
    ...rowOver(candidates, 'What it does', (candidate) => {
      const { does, status } = candidate;
      const [size, action] = [extentOf(candidate), opening(candidate)];
      return [
        status === 'unreadable'
          ? missing('not known')
          : { text: shortened(does ?? size), detail: does && size, action },
      ];
    }),
    ...rowOver(candidates, 'Problem', (candidate) =>
      candidate.error ? [{ ...SEVERITIES.error, text: shortened(candidate.error), action: opening(candidate) }] : [],
    ),
  ];
}

export function remarkRows(candidates: readonly RankedCandidate[], { runs }: CaseView): SheetRow[] {
  return [
    ...rowOver(candidates, 'Findings', findingEntries),
    ...rowOver(candidates, "Its author's diagnosis", ({ id }) => {
      const run = runs.findLast(({ candidate }) => candidate === id);
      return run?.diagnosis ? [{ text: shortened(run.diagnosis), detail: run.model }] : [];
    }),
    ...rowOver(candidates, 'Notes', ({ notes }) => notes.map((note) => ({ text: shortened(note), tone: 'quiet' }))),
  ];
}

function findingEntries(candidate: RankedCandidate): Entry[] {
  const { quality, findings, dismissed } = candidate;
  if (!quality && findings.length === 0) return [missing('not reviewed')];
  const shown = findings.slice(0, MOST_FINDINGS).map((finding) => ({
    ...SEVERITIES[finding.severity],
    text: shortened(finding.model === undefined ? finding.message : `Model: ${finding.message}`),
    detail: `${posix.basename(finding.file)}:${finding.line}`,
    action: opening(candidate, finding),
  }));
  const rest = [
    findings.length === 0 && 'none',
    findings.length > shown.length && `and ${findings.length - shown.length} more`,
    dismissed && `${dismissed} dismissed`,
  ].filter(Boolean);
  return [
    ...shown,
    ...(rest.length ? [{ text: rest.join(', '), tone: 'quiet' as const, action: opening(candidate) }] : []),
  ];
}
