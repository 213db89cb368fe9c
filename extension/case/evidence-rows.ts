import type { Command, ThemeIcon } from 'vscode';
import {
  factsIn,
  factsOn,
  firstCells,
  type Cell,
  type Fact,
  type RankedCandidate,
  type Ranking,
} from '../../server/protocol';
import { inEditorWords } from '../solve/model-words';
import { icon, opening, Row } from '../ui/row';

const ICONS: Record<NonNullable<Cell['tone']>, ThemeIcon> = {
  good: icon('pass', 'testing.iconPassed'),
  bad: icon('error', 'testing.iconFailed'),
  warning: icon('warning', 'list.warningForeground'),
  missing: icon('circle-large-outline'),
};
const MOST_UNFOLDED = 3;
const MOST_CELLS = 200;

function showing(kind: string): Command {
  return { command: 'patchjury.compare', title: 'Compare Candidates', arguments: [kind] };
}

function factRows({ label, cells }: Fact, kind: string, id?: string, children: Row[] = []): Row[] {
  const rowOf = ({ text, tone, aside = '', quote, place }: Cell, prefix = ''): Row =>
    new Row(prefix + text, tone ? ICONS[tone] : icon('dash'), {
      description: inEditorWords(aside),
      tooltip: [`${label}: ${text}`, inEditorWords(aside), quote?.slice(-1000)].filter(Boolean).join('\n'),
      command: place && id !== undefined ? opening(id, place.file, place.line) : showing(kind),
    });
  const [first] = cells;
  if (first && children.length > 0) {
    const { label: text, iconPath, description, tooltip } = rowOf(first, `${label}: `);
    const rest = cells.slice(1).map((cell) => rowOf(cell));
    return [new Row(text as string, iconPath as ThemeIcon, { description, tooltip, children: [...rest, ...children] })];
  }
  if (cells.length <= MOST_UNFOLDED) return cells.map((cell) => rowOf(cell, `${label}: `));
  const all = firstCells(cells, MOST_CELLS).map((cell) => rowOf(cell));
  return [new Row(`${label}: ${cells.length}`, first?.tone ? ICONS[first.tone] : icon('dash'), { children: all })];
}

/** A few words for the candidate's own row, such as "tests passed". */
export function glancesAt(ranking: Ranking, candidate: RankedCandidate): string[] {
  return factsOn(ranking, candidate).flatMap(({ label, level, cells: [cell] }) =>
    level === 'glance' && cell ? `${label.toLowerCase()} ${cell.text}` : [],
  );
}

/** What the evidence says of one candidate. A section's facts fold under the one that is read at a glance. */
export function evidenceRows(ranking: Ranking, candidate: RankedCandidate): Row[] {
  return ranking.evidence.flatMap((section) => {
    const facts = section.isMissing ? [] : factsIn(section, ranking, candidate);
    const head = facts.find(({ level }) => level === 'glance');
    const rest = facts.flatMap((fact) => (fact === head ? [] : factRows(fact, section.kind, candidate.id)));
    return head ? factRows(head, section.kind, candidate.id, rest) : rest;
  });
}

/** What each kind says of the group. Its table is on the comparison page, which a click opens. */
export function sectionRows({ evidence }: Ranking): Row[] {
  return evidence.flatMap(({ kind, title, summary, isMissing, facts = [], table, notes }) => {
    const children = [
      ...facts.flatMap((fact) => factRows(fact, kind)),
      ...notes.map((note) => new Row(inEditorWords(note), icon('info'))),
    ];
    if (isMissing || !(summary ?? table ?? children[0])) return [];
    const description = summary && inEditorWords(summary);
    return new Row(title, icon('law'), { description, children, contextValue: kind, command: showing(kind) });
  });
}
