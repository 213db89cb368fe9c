import { statementOf, type Statement } from '../statement';
import { bracketed, isName, listIn, namesIn, statementsIn, tokensOf } from '../tokens';

const MOST_ROWS = 60;
const LONGEST_INLINED = 160;
const WANTED_FIELD = /^(want|exp|out|result)/i;

/** A call, after the statements that it needs. */
export interface Call {
  statements: string[];
  stated?: string;
}

/** What a loop's variables stand for in one row of its table, such as `tt.in`. */
type Row = Map<string, string>;

/** The calls of these names in a test's body. A loop over a table gives one for each row. */
export function callsIn(body: string, names: ReadonlySet<string>, around: readonly Statement[]): Call[] {
  const calls: Call[] = [];
  const visit = (code: string, outer: readonly Statement[], row: Row): void => {
    const earlier = [...outer];
    for (const { text } of statementsIn(code)) {
      if (![...names].some((name) => text.includes(name))) {
        earlier.push(statementOf(filled(text, row)));
        continue;
      }
      const block = bracketed(text, '}');
      const loop = block && /^for\s+(\w+)(?:\s*,\s*(\w+))?\s*:=\s*range\s+(.*?)\s*$/s.exec(block.head);
      const subtest = /^\w+\.Run\(/.test(text)
        ? bracketed(listIn(bracketed(text, ')')?.inside ?? '').at(-1) ?? '', '}')
        : undefined;
      const [, key = '_', item = '_', table = ''] = loop ?? [];
      if (block && loop)
        for (const own of rowsOf(filled(table, row), key, item, earlier))
          visit(block.inside, earlier, new Map([...row, ...own]));
      else if (subtest) visit(subtest.inside, earlier, row);
      else {
        const wanted = [...row].find(
          ([name]) => WANTED_FIELD.test(name.replace(/^\w+\./, '')) && !/err/i.test(name),
        )?.[1];
        const stated = /^("|-?\d|true$|false$)/.test(wanted ?? '') ? wanted : undefined;
        for (const call of namedCalls(filled(text, row), names))
          calls.push({ statements: withNeeded(call, earlier), stated });
        earlier.push(statementOf(filled(text, row)));
      }
    }
  };
  visit(body, around, new Map());
  return calls;
}

/** With their receivers. */
function namedCalls(code: string, names: ReadonlySet<string>): string[] {
  const tokens = tokensOf(code);
  return tokens.flatMap(({ text, depth }, index) => {
    if (!names.has(text) || tokens[index + 1]?.text !== '(') return [];
    const close = tokens.find((token, at) => at > index + 1 && token.depth === depth);
    let first = index;
    while (first > 0 && (tokens[first - 1]?.text === '.' || /^[.([{]$/.test(tokens[first]?.text ?? ''))) {
      const before = tokens[first - 1]?.text ?? '';
      if (/^[)\]}]$/.test(before)) first = tokens.findLastIndex((token, at) => at < first - 1 && token.depth === depth);
      else if (before === '.' || isName(before)) first--;
      else break;
    }
    return code.slice(tokens[first]?.start, close?.end);
  });
}

function filled(code: string, row: Row): string {
  if (row.size === 0 || /^(\w+) := \1$/.test(code)) return row.size === 0 ? code : '';
  let result = code;
  for (const { text, start, end } of namesIn(code).reverse()) {
    const member = /^\.\w+/.exec(code.slice(end))?.[0] ?? '';
    const key = row.has(text + member) ? text + member : text;
    const value = /^\s*:(?!=)/.test(code.slice(end)) && key === text ? undefined : row.get(key);
    if (value !== undefined) result = result.slice(0, start) + value + result.slice(start + key.length);
  }
  return result.replace(/\[\][\w.]+\{([^{}]*)\}\.\.\./g, '$1');
}

function valueOf(name: string, earlier: readonly Statement[]): string | undefined {
  const declaration = earlier.findLast(({ declares }) => declares.includes(name));
  if (declaration?.declares.length !== 1 || !/^(var|const)$/.test(declaration.kind)) return undefined;
  return /^(?:\w+\s*:=|(?:var|const)\s+\w+\s*=)\s*(.*)$/s.exec(declaration.text)?.[1];
}

function rowsOf(table: string, key: string, item: string, earlier: readonly Statement[]): Row[] {
  const literal = bracketed(isName(table) && /^\w+$/.test(table) ? (valueOf(table, earlier) ?? '') : table, '}');
  const [, isMap, type = ''] = /^(map)?\[[^\]]*\]\*?(.*)$/s.exec(literal?.head.trim() ?? '') ?? [];
  const struct = earlier.findLast(({ kind, declares }) => kind === 'type' && declares.includes(type))?.text ?? type;
  const fields = statementsIn(/\bstruct\s*\{/.test(struct) ? (bracketed(struct, '}')?.inside ?? '') : '').flatMap(
    ({ text }) => {
      const [, names = '', kind = ''] = /^(\w+(?:\s*,\s*\w+)*)\s*(.*)$/s.exec(text) ?? [];
      return listIn(names).map((name) => ({ name, kind }));
    },
  );
  return listIn(literal?.inside ?? '')
    .slice(0, MOST_ROWS)
    .map((entry, index) => {
      const [own, value] = (isMap ? keyed(entry) : undefined) ?? [String(index), entry];
      const row: Row = new Map([
        [key, own],
        [item, value.startsWith('{') ? `${type}${value}` : value],
      ]);
      const cells = listIn(fields.length > 0 ? (bracketed(value, '}')?.inside ?? '') : '');
      const named = new Map(cells.map((cell, column) => keyed(cell) ?? [fields[column]?.name ?? '', cell]));
      for (const { name, kind } of fields) row.set(`${item}.${name}`, named.get(name) ?? zeroOf(kind));
      row.delete('_');
      return row;
    });
}

function keyed(entry: string): [string, string] | undefined {
  const colon = tokensOf(entry).find(({ text, depth }) => text === ':' && depth === 0);
  return colon && [entry.slice(0, colon.start).trim(), entry.slice(colon.end).trim()];
}

function zeroOf(type: string): string {
  if (/^(u?int\d*|float\d*|byte|rune|time\.Duration)$/.test(type)) return '0';
  if (/^(\*|\[\]|map\[|func|error$|any$|interface)/.test(type)) return 'nil';
  return { string: '""', bool: 'false' }[type] ?? `*new(${type})`;
}

/** A statement, after the earlier ones that make or may change what it uses. What is read once is written in its place. */
export function withNeeded(last: string, earlier: readonly Statement[]): string[] {
  const variables = new Set(earlier.filter(({ kind }) => kind === 'var').flatMap(({ declares }) => declares));
  const wanted = new Set(statementOf(last).uses);
  const kept = [last];
  for (const [index, { text, kind, declares, uses }] of [...earlier.entries()].reverse()) {
    const isCheck =
      /^(if|defer|go|fmt\.|log\.)|\b(t|b|assert|require)\.\w+\(|\(t[,)]/.test(text) || /^[\w.]*$/.test(text);
    const mayChange =
      /^(action|expression)$/.test(kind) && !isCheck && uses.some((name) => wanted.has(name) && variables.has(name));
    const isMethod = kind === 'func' && wanted.has(/^func\s*\([^)]*?(\w+)\)/.exec(text)?.[1] ?? '');
    if (!mayChange && !isMethod && !declares.some((name) => wanted.has(name))) continue;
    const [name = ''] = declares;
    const value = valueOf(name, earlier.slice(index, index + 1));
    const places = kept.flatMap((code, at) =>
      namesIn(code)
        .filter((token) => token.text === name)
        .map((token) => ({ at, code, ...token })),
    );
    const [place] = places;
    const isInlined =
      value !== undefined &&
      value.length <= LONGEST_INLINED &&
      places.length === 1 &&
      place?.at === 0 &&
      kept.length === 1;
    if (
      isInlined &&
      place.depth > 0 &&
      place.code[place.start - 1] !== '&' &&
      !/^\s*[:.]/.test(place.code.slice(place.end))
    ) {
      const isBare = !tokensOf(value).some(
        (token) => token.depth === 0 && token.start > 0 && /^[-+/%<>|]$/.test(token.text),
      );
      const isWhole = /[(,]\s*$/.test(place.code.slice(0, place.start)) && /^\s*[,)]/.test(place.code.slice(place.end));
      kept[0] =
        place.code.slice(0, place.start) + (isBare || isWhole ? value : `(${value})`) + place.code.slice(place.end);
    } else kept.unshift(text);
    if (kind !== 'type') for (const one of declares) wanted.delete(one);
    for (const one of uses) wanted.add(one);
  }
  return kept;
}
