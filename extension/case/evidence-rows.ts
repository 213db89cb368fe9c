import { TreeItemCollapsibleState, type Command, type ThemeIcon } from 'vscode';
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

function factRows({ label, cells }: Fact, kind: string, id?: string): Row[] {
  const isFolded = cells.length > MOST_UNFOLDED;
  const rows = firstCells(cells, MOST_CELLS).map(
    ({ text, tone, aside = '', quote, place }) =>
      new Row(isFolded ? text : `${label}: ${text}`, tone ? ICONS[tone] : icon('dash'), {
        description: inEditorWords(aside),
        tooltip: [`${label}: ${text}`, inEditorWords(aside), quote?.slice(-1000)].filter(Boolean).join('\n'),
        command: place && id !== undefined ? opening(id, place.file, place.line) : showing(kind),
      }),
  );
  return isFolded ? [new Row(`${label}: ${cells.length}`, icon('list-flat'), { children: rows })] : rows;
}

/** A few words for the candidate's own row, such as "tests passed". */
export function glancesAt(ranking: Ranking, candidate: RankedCandidate): string[] {
  return factsOn(ranking, candidate).flatMap(({ label, level, cells: [cell] }) => {
    if (level !== 'glance' || !cell) return [];
    const name = label.toLowerCase();
    // "fits 1 answer" needs no "answers" before it.
    return cell.text.replace(/s$/, '').endsWith(` ${name.replace(/s$/, '')}`) ? cell.text : `${name} ${cell.text}`;
  });
}

/** What the evidence says of one candidate. A section's facts fold under its first, if that is read at a glance. */
export function evidenceRows(ranking: Ranking, candidate: RankedCandidate): Row[] {
  return ranking.evidence.flatMap((section) => {
    const facts = section.isMissing ? [] : factsIn(section, ranking, candidate);
    const rows = facts.flatMap((fact) => factRows(fact, section.kind, candidate.id));
    const [head, ...children] = rows;
    if (!head || facts[0]?.level !== 'glance' || children.length === 0) return rows;
    return Object.assign(head, { children, collapsibleState: TreeItemCollapsibleState.Collapsed, command: undefined });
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
