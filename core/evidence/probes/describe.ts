import { usageWords } from '../../llm/chat';
import { redact } from '../../support/redact';
import { excerpt, listOf, plural } from '../../support/text';
import type { Shown } from '../reports';
import { rowOver, type Cell, type Section, type TableRow } from '../section';
import { abridged } from './abridge';
import { codeOf } from './input';
import { signsOn, type Probing } from './reading';
import type { Behaviour } from './report';
import type { Sign } from './signs';
import { tellingRows } from './telling-rows';

const SIGNS: Record<Sign, string> = {
  'misses-wanted': 'does not give what the issue asks for',
  'leaves-example': "leaves the issue's example as it was",
  crashes: 'fails where the base and its rivals work',
};

export function describeProbes({ behaviour, candidates, answered }: Shown, observed: Probing): Section | undefined {
  if (!behaviour) return undefined;
  const { alike, notRun, notes, prober } = behaviour;
  const company = (id: string): Cell => {
    const cause = notRun.find((one) => one.id === id)?.cause;
    const others = alike.find((group) => group.includes(id))?.filter((one) => one !== id) ?? [];
    if (cause !== undefined) return { text: 'could not run', tone: 'missing', aside: cause };
    return { text: others.length > 0 ? `like ${listOf(others)}` : alike.length > 1 ? 'unlike any rival' : 'probed' };
  };
  const signs = (id: string): Cell[] =>
    [...signsOn(observed.of.get(id), observed)].map(([sign, input]) => ({
      text: SIGNS[sign],
      tone: 'bad',
      aside: excerpt(redact(codeOf(input)), 80),
    }));
  const answers = ({ answers: own }: Shown['candidates'][number]): Cell[] => {
    if (!own || own.fits + own.fails === 0) return [];
    return [
      own.fails > 0
        ? { text: `goes against ${plural(own.fails, 'answer')}`, tone: 'bad' }
        : { text: `fits ${plural(own.fits, 'answer')}`, tone: 'good' },
    ];
  };
  const ids = candidates.map(({ id }) => id);
  const table = tellingRows(behaviour, answered?.map(({ id }) => id) ?? []).map((row) =>
    tableRow(row, ids, answered?.find(({ id }) => id === row.id)?.wanted),
  );
  return {
    kind: 'probes',
    title: 'Behaviour',
    leads: true,
    summary: summaryOf(behaviour),
    facts: prober && [{ label: 'The prober used', cells: usageWords(prober.usage).map((text) => ({ text })) }],
    rows: [
      ...rowOver(candidates, 'Behaviour', ({ id }) => [company(id)], 'glance'),
      ...rowOver(candidates, 'Probes', ({ id }) => signs(id)),
      ...rowOver(candidates, 'Answers', answers, 'glance'),
    ],
    table: table.length > 0 ? { caption: 'What each does, beside the base', rows: table } : undefined,
    notes,
  };
}

function summaryOf({ alike, tried, relevant }: Behaviour): string {
  if (alike.length === 0) return 'No probe could run.';
  const inputs = plural(tried, 'input');
  if (alike.length > 1)
    return `${alike.length} behaviours on ${inputs}: ${alike.map((ids) => ids.join(', ')).join(' | ')}.`;
  const reach =
    relevant === 0
      ? ', but none is known to reach the changed code'
      : `, of which ${relevant} ${relevant === 1 ? 'reaches' : 'reach'} the changed code`;
  return `${alike[0]?.length === 1 ? 'Run' : 'Alike'} on ${inputs}${reach}.`;
}

function tableRow(row: Behaviour['rows'][number], ids: readonly string[], chosen?: string): TableRow {
  const { code, script, base, baseMessage, outcomes, messages, source, isTyped } = row;
  const wanted = chosen ?? row.wanted;
  const texts = [base, ...Object.values(outcomes)];
  const short = abridged(texts);
  const valueOf = (text: string): Cell => {
    const shown = short[texts.indexOf(text)] ?? text;
    return { text: shown, isCode: true, detail: shown === text ? undefined : text };
  };
  const cellOf = (id: string): Cell => {
    const text = outcomes[id] ?? '';
    if (text.startsWith('could not run: ')) return { text: 'could not run', tone: 'missing', detail: text };
    const tone = wanted === undefined ? undefined : text === wanted ? 'good' : 'bad';
    return { ...valueOf(text), tone, aside: messages && Object.hasOwn(messages, id) ? messages[id] : undefined };
  };
  const isAlike = new Set(Object.values(outcomes)).size === 1;
  const notes = [
    chosen !== undefined && 'you answered this',
    wanted !== undefined && 'the issue says what it wants',
    isTyped && 'you tried this',
    isAlike && source === 'issue' && "the issue's example: all do the same",
  ];
  return {
    subject: { text: redact(code), isCode: true, detail: redact(script) },
    base: { ...valueOf(base), aside: baseMessage },
    cells: ids.map(cellOf),
    note: notes.find(Boolean) || undefined,
  };
}
