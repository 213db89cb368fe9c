import { forEachText, linesOf, textOf, type Command } from '../command';
import { readFlags } from '../flags';
import { CommandError, Refusal } from '../problems';
import { PIPE_CHARACTERS } from '../pipe';

type Order = (first: string, second: string) => number;

const MOST_KEYS = 8;

const byText: Order = (first, second) => (first < second ? -1 : Number(first > second));
const numberOf = (text: string): number => Number(/^\s*-?\d*\.?\d+/.exec(text.slice(0, 64))?.[0] ?? 0);

export const sort: Command = async (args, context) => {
  const { operands, has, all, last } = readFlags('sort', args, {
    allowed: 'n|numeric-sort|g|h r|reverse u|unique f|ignore-case s|stable k|key= t|field-separator=',
    refused: { 'o|output': 'writes a file. Leave it out.' },
  });
  const modifiers = ['n', 'r', 'f'].filter((name) => has(name)).join('');
  const orders = (has('k') ? all('k').slice(0, MOST_KEYS) : ['1']).map((key) => orderOf(key, modifiers, last('t')));
  const byKeys: Order = (first, second) => orders.reduce((result, order) => result || order(first, second), 0);
  const tieBreak = has('u', 's') ? 0 : has('r') ? -1 : 1;
  let whole = '';
  const status = await forEachText(operands, context, (text) => {
    whole += textOf(linesOf(text));
    if (whole.length > PIPE_CHARACTERS) throw new Refusal('That is too much to sort. Filter it with `rg` first.');
  });
  const lines = linesOf(whole).sort((first, second) => {
    context.checkTime();
    return byKeys(first, second) || tieBreak * byText(first, second);
  });
  const isFirst = (line: string, at: number): boolean => at === 0 || byKeys(lines[at - 1] ?? '', line) !== 0;
  context.write(textOf(has('u') ? lines.filter(isFirst) : lines));
  return status;
};

function orderOf(key: string, inherited: string, separator: string | undefined): Order {
  const [, from, early = '', to = Infinity, late = ''] = /^([1-9]\d*)([nrf]*)(?:,(\d+)([nrf]*))?$/.exec(key) ?? [];
  if (!from) throw new CommandError(`the key ${key} is not like 2, 2,2 or 2,2nr`);
  const modifiers = early + late || inherited;
  const keyOf = (line: string): string => {
    const isWhole = from === '1' && to === Infinity;
    const fields = isWhole ? [line] : line.split(separator ?? /(?<=\S)(?=\s)/);
    const text = fields.slice(Number(from) - 1, Number(to)).join(separator ?? '');
    return modifiers.includes('f') ? text.toUpperCase() : text;
  };
  const order: Order = modifiers.includes('n') ? (first, second) => numberOf(first) - numberOf(second) : byText;
  return (first, second) => order(keyOf(first), keyOf(second)) * (modifiers.includes('r') ? -1 : 1);
}

export const uniq: Command = (args, context) => {
  const { operands, has } = readFlags('uniq', args, { allowed: 'c|count d|repeated u|unique i|ignore-case' });
  if (operands.length > 1) throw new Refusal('`uniq` would write to its second file. Name only one.');
  const keyOf = (line: string | undefined): string | undefined => (has('i') ? line?.toLowerCase() : line);
  return forEachText(operands, context, (text) => {
    const lines = linesOf(text);
    for (let [start, end] = [0, 1]; start < lines.length; start = end++) {
      while (keyOf(lines[end]) === keyOf(lines[start])) end++;
      if (has(end - start > 1 ? 'u' : 'd')) continue;
      context.write(`${has('c') ? `${String(end - start).padStart(7)} ` : ''}${lines[start] ?? ''}\n`);
    }
  });
};

export const cut: Command = (args, context) => {
  const allowed = 'd|delimiter= f|fields= c|characters|b|bytes= s|only-delimited';
  const { operands, has, last } = readFlags('cut', args, { allowed });
  const list = last('f') ?? last('c') ?? '';
  const ranges = list.split(',', 32).map((range) => {
    if (!/^(\d+(-\d*)?|-\d+)$/.test(range)) throw new CommandError('give -f or -c a list such as 1,3-5');
    const [from = '', to = from] = range.split('-');
    return { from: Number(from), to: Number(to || Infinity) };
  });
  const isWanted = (_: string, at: number): boolean => ranges.some(({ from, to }) => from <= at + 1 && at < to);
  const delimiter = has('f') ? (last('d') ?? '\t') : '';
  return forEachText(operands, context, (text) => {
    for (const line of linesOf(text)) {
      if (line.includes(delimiter)) context.write(`${line.split(delimiter).filter(isWanted).join(delimiter)}\n`);
      else if (!has('s')) context.write(`${line}\n`);
    }
  });
};
