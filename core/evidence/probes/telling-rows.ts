import type { Behaviour } from './report';

type Row = Behaviour['rows'][number];

const ROWS = { most: 8, alike: 6, apart: 4, examples: 2 };

/** A short table: what was answered, the examples, and enough inputs to tell all the behaviours apart. */
export function tellingRows({ rows, alike }: Behaviour, answered: readonly string[]): Row[] {
  const sidesOf = (some: readonly Row[]): number =>
    new Set(alike.map(([id = '']) => JSON.stringify(some.map(({ outcomes }) => outcomes[id])))).size;
  const examples = rows.filter((row) => row.wanted !== undefined || sidesOf([row]) === 1).slice(0, ROWS.examples);
  const chosen = new Set([...rows.slice(0, 1), ...rows.filter(({ id }) => answered.includes(id)), ...examples]);
  for (const row of rows) if (sidesOf([...chosen, row]) > sidesOf([...chosen])) chosen.add(row);
  for (const row of rows) if (chosen.size < (alike.length > 1 ? ROWS.apart : ROWS.alike)) chosen.add(row);
  const shown = [...chosen].slice(0, ROWS.most);
  return rows.filter((row) => shown.includes(row));
}
