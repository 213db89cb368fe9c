import {
  firstCells,
  rowRemark,
  SIGNS,
  type Cell,
  type Comparison,
  type RankedCandidate,
  type Ranking,
  type Section as Evidence,
  type TableRow,
} from '../../server/protocol';
import { inEditorWords } from '../solve/model-words';
import { countOf } from '../ui/plain-text';
import { opening, shortened } from './own-rows';
import { PROBES, type Action, type Entry, type Section, type SheetRow } from './sheet';

const SPOKEN = { good: 'Good:', bad: 'Bad:', warning: 'Warning:', missing: 'Missing:' };
const MOST_CELLS = 10;
const MOST_ROWS = 200;

function entryOf({ text, tone, isCode, aside, quote, detail, score }: Cell, action?: Action): Entry {
  const shown = shortened(text, isCode);
  return {
    text: shown,
    sign: tone && score === undefined ? SIGNS[tone] : undefined,
    spoken: tone && isCode ? SPOKEN[tone] : undefined,
    tone: tone === 'missing' ? 'quiet' : tone,
    detail: aside && inEditorWords(aside),
    more: detail ?? quote ?? (shown.length < text.trim().length ? text : undefined),
    isCode,
    score,
    action,
  };
}

function entriesOf(cells: readonly Cell[], candidate?: RankedCandidate): Entry[] {
  const shown = firstCells(cells, MOST_CELLS);
  const rest = cells.slice(MOST_CELLS).map(({ text }) => text);
  return shown.map((cell) =>
    cells.includes(cell)
      ? entryOf(cell, candidate && cell.place && opening(candidate, cell.place))
      : { text: cell.text, tone: 'quiet', more: rest.join('\n') },
  );
}

/** Draws every kind of evidence alike. The rows that are read at a glance are given apart. */
export function evidenceSections(
  ranking: Ranking,
  candidates: readonly RankedCandidate[],
  comparison: Comparison,
): { glance: SheetRow[]; sections: Section[] } {
  const ownOf = <T>(all: readonly T[], candidate: RankedCandidate): T | undefined =>
    all[ranking.candidates.indexOf(candidate)];
  const rowsOf = ({ kind, rows }: Evidence, isGlance: boolean): SheetRow[] =>
    rows
      .map(({ label, cells }, index) => ({
        key: `${kind} ${index}`,
        label,
        cells: candidates.map((candidate) => ({ entries: entriesOf(ownOf(cells, candidate) ?? [], candidate) })),
      }))
      .filter((_, index) => (rows[index]?.level === 'glance') === isGlance);
  const acrossRow = (row: TableRow, key: string): SheetRow => {
    const author = candidates.find(({ id, identicalTo }) => [id, ...identicalTo].some((one) => one === row.author));
    const action = author && sourceOf(row.subject.text, author.id, comparison);
    const base = entryOf({ ...row.base, text: `base: ${row.base.text}` });
    return {
      key,
      label: shortened(row.subject.text, true),
      kind: row.subject.isCode ? 'code' : undefined,
      details: [base, ...(rowRemark(row) ? [{ text: rowRemark(row), tone: 'quiet' as const, action }] : [])],
      cells: candidates.map((candidate) => ({
        entries: [entryOf(ownOf(row.cells, candidate) ?? { text: 'not run', tone: 'missing' }, action)],
      })),
    };
  };
  const sections = ranking.evidence.map((section): Section => {
    // The panel above the table has the probes' summary and notes.
    const {
      kind,
      title,
      summary,
      facts = [],
      table,
      notes,
    } = section.kind === PROBES ? { ...section, title: 'Inputs', summary: undefined, notes: [] } : section;
    const across = table?.rows.slice(0, MOST_ROWS) ?? [];
    const more = (table?.rows.length ?? 0) - across.length;
    const hints = [summary, table && `${table.caption}.`, more && `Not shown: ${countOf(more, 'more row')}.`];
    const ofGroup = [...facts, { label: 'Notes', cells: notes.map((note) => ({ text: inEditorWords(note) })) }];
    return {
      key: kind,
      title,
      hint: inEditorWords(hints.filter(Boolean).join(' ')),
      rows: [
        ...across.map((row, index) => acrossRow(row, `${kind} table ${index}`)),
        ...rowsOf(section, false),
        ...ofGroup.flatMap(({ label, cells }, index) =>
          cells.length ? { key: `${kind} fact ${index}`, label, cells: [], shared: entriesOf(cells) } : [],
        ),
      ],
    };
  });
  return {
    glance: ranking.evidence.flatMap((section) => rowsOf(section, true)),
    sections: sections.filter(({ hint, rows }) => !!hint || rows.length > 0),
  };
}

/** Where its author wrote it. A runner's name for a test ends with that of its function, or with its title. */
export function sourceOf(subject: string, id: string, { files, hunks }: Comparison): Action | undefined {
  const last =
    subject
      .replace(/\[.*\]$/, '')
      .split(/::| [>›] /)
      .at(-1) ?? '';
  const name = /^[\w.$/]+$/.test(last) ? (last.split('.').at(-1) ?? '') : last;
  for (const { path, places } of files) {
    const edit = places.find(({ function_name }) => function_name === name)?.edits.find((one) => one.id === id);
    if (edit) return { kind: 'open', id, path, line: edit.line };
  }
  for (const { path, newStart, added } of hunks.filter(({ candidate }) => candidate === id)) {
    const index = added.findIndex((text) => text.includes(name));
    if (name && index !== -1) return { kind: 'open', id, path, line: newStart + index };
  }
  return undefined;
}
