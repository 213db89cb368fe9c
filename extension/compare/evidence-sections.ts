import { posix } from 'node:path';
import {
  hasFiles,
  type CaseView,
  type Comparison,
  type Finding,
  type Quality,
  type RankedCandidate,
  type Ranking,
  type Reason,
} from '../../server/protocol';
import { inEditorWords } from '../solve/model-words';
import { countOf } from '../ui/plain-text';
import { sizeOf } from './map-section';
import type { Action, Entry, Section, SheetRow } from './sheet';

const CRITERIA: Record<keyof Quality['scores'], string> = {
  approach: 'Approach',
  precision: 'Precision',
  minimality: 'Minimality',
  'side-effects': 'Side effects',
  consistency: 'Consistency',
};
const SEVERITIES: Record<Finding['severity'], Partial<Entry>> = {
  error: { sign: '✗', spoken: 'Error:', tone: 'bad' },
  warning: { sign: '⚠', spoken: 'Warning:', tone: 'warning' },
  info: { sign: 'ℹ', spoken: 'Note:' },
};
const MOST_FINDINGS = 6;
const LONGEST_TEXT = 240;
const SHOW_JUDGEMENT: Action = { kind: 'command', name: 'showJudgement' };

export function rowOver(
  candidates: readonly RankedCandidate[],
  label: string,
  entriesOf: (candidate: RankedCandidate) => Entry[],
): SheetRow {
  return { key: label, label, cells: candidates.map((candidate) => ({ entries: entriesOf(candidate) })) };
}

export function missing(text: string): Entry {
  return { sign: '○', text, tone: 'quiet' };
}

export function shortened(text: string, length = LONGEST_TEXT): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > length ? `${line.slice(0, length).toWellFormed()}…` : line;
}

function opening({ id, status }: RankedCandidate, finding?: Finding): Action | undefined {
  return status === 'unreadable' ? undefined : { kind: 'open', id, path: finding?.file, line: finding?.line };
}

export function isFilled({ cells }: SheetRow): boolean {
  return cells.some(({ entries }) => entries.length > 0);
}

/** Shown only while a candidate would be refused: the base has moved, or the user has edited the same lines. */
export function conflictRows(
  candidates: readonly RankedCandidate[],
  { conflicts }: Comparison,
  { lastApplied }: CaseView,
): SheetRow[] {
  const row = rowOver(candidates, 'Applies now', (candidate) => {
    const { id, identicalTo } = candidate;
    const reasons = conflicts.find((one) => one.id === id)?.reasons;
    const action = opening(candidate);
    if (!reasons) return [hasFiles(candidate) ? { sign: '✓', text: 'yes', tone: 'good', action } : missing('no')];
    if (lastApplied?.paths.length && [id, ...identicalTo].includes(lastApplied.candidate))
      return [{ sign: '✓', text: 'applied', action }];
    return [{ sign: '⚠', text: 'no', detail: shortened(reasons.join(' ')), tone: 'warning', action }];
  });
  return conflicts.length > 0 ? [row] : [];
}

export function overviewRows(candidates: readonly RankedCandidate[], ranking: Ranking): SheetRow[] {
  const problems = rowOver(candidates, 'Problem', (candidate) =>
    candidate.error
      ? [{ ...SEVERITIES.error, text: shortened(candidate.error), action: opening(candidate) }]
      : [{ text: 'none', tone: 'quiet' }],
  );
  const size = rowOver(candidates, 'Size', (candidate) => {
    const { files } = candidate;
    if (candidate.status === 'unreadable') return [missing('not known')];
    const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
    const text = sizeOf({ added: total('added'), removed: total('removed') });
    return [{ text: `${text} in ${countOf(files.length, 'file')}`, action: opening(candidate) }];
  });
  const judge = ranking.judge?.ran ? [rowOver(candidates, 'Judge', judgeEntries)] : [];
  const review = rowOver(candidates, 'Review', (candidate) => {
    const { quality, findings } = candidate;
    if (!quality) return [missing('not reviewed')];
    const [gravest] = findings;
    const text = `tier ${quality.tier}, ${gravest ? countOf(findings.length, 'finding') : 'no findings'}`;
    const look = gravest ? SEVERITIES[gravest.severity] : { sign: '✓', tone: 'good' as const };
    return [{ ...look, text, action: opening(candidate, gravest) }];
  });
  return [...(candidates.some(({ error }) => error) ? [problems] : []), ...judge, review, size];
}

function judgeEntries({ judgement }: RankedCandidate): Entry[] {
  const { votes, grade, reasoning, note } = judgement ?? {};
  const isHeld = votes && 2 * votes.correct > votes.of;
  const verdict: Entry | undefined = votes
    ? {
        ...(isHeld ? { sign: '✓', tone: 'good' } : { sign: '✗', tone: 'bad' }),
        text: `held correct in ${votes.correct} of ${countOf(votes.of, 'verdict')}`,
      }
    : grade && { text: `graded tier ${grade.tier}`, detail: reasoning && shortened(reasoning, 140) };
  return [
    verdict ? { ...verdict, action: SHOW_JUDGEMENT } : missing('not judged'),
    ...(note ? [{ text: inEditorWords(note), tone: 'quiet' as const }] : []),
  ];
}

export function qualitySection(candidates: readonly RankedCandidate[]): Section {
  const criteria = (Object.keys(CRITERIA) as (keyof typeof CRITERIA)[]).map((criterion) =>
    rowOver(candidates, CRITERIA[criterion], (candidate) => {
      const score = candidate.quality?.scores[criterion];
      if (score === undefined) return [missing('not reviewed')];
      const cause = candidate.findings.find((finding) => finding.criterion === criterion);
      const tone = score >= 4 ? 'good' : score > 2 ? 'warning' : 'bad';
      return [{ score, text: `${score} of 5`, tone, action: opening(candidate, cause) }];
    }),
  );
  const hint = 'How good a patch is, apart from whether it is right. Tier 1 is the best of three.';
  return { title: 'Quality', hint, rows: [...criteria, rowOver(candidates, 'Findings', findingEntries)] };
}

function findingEntries(candidate: RankedCandidate): Entry[] {
  const { quality, findings, dismissed } = candidate;
  if (!quality) return [missing('not reviewed')];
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

export function reasonsSection(candidates: readonly RankedCandidate[], { ranking, runs }: CaseView): Section {
  const quiet = (texts: readonly (string | undefined)[]): Entry[] =>
    texts.flatMap((text) => (text ? [{ text: shortened(text), tone: 'quiet' }] : []));
  const rows = [
    rowOver(candidates, 'Evidence', (candidate) =>
      candidate.reasons.map((reason) => ({ ...reasonEntry(reason), action: opening(candidate) })),
    ),
    rowOver(candidates, "Its author's diagnosis", ({ id }) => {
      const run = runs.findLast(({ candidate }) => candidate === id);
      return run?.diagnosis ? [{ text: shortened(run.diagnosis), detail: run.model }] : [];
    }),
    rowOver(candidates, 'Notes', ({ notes, uncalibratedBecause }) =>
      quiet([...notes, uncalibratedBecause && `Uncalibrated: ${uncalibratedBecause}`]),
    ),
  ];
  const { judge } = ranking ?? {};
  return {
    title: 'Why this order',
    hint: !judge ? 'No judge was asked.' : inEditorWords(judge.summary),
    offer: judge?.ran
      ? { label: 'Show Reasoning', action: SHOW_JUDGEMENT }
      : { label: 'Ask a Judge…', action: { kind: 'command', name: 'judge' } },
    rows: rows.filter(isFilled),
  };
}

function reasonEntry({ effect, text }: Reason): Entry {
  if (effect > 0) return { sign: '↑', spoken: 'For:', text, tone: 'good' };
  return effect < 0 ? { sign: '↓', spoken: 'Against:', text, tone: 'bad' } : { sign: '·', text };
}
