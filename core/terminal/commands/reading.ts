import { splitLines } from '../../support/text';
import { forEachText, linesOf, type Command } from '../command';
import { countOf, readFlags } from '../flags';

export const cat: Command = (args, context) => {
  const { operands, has } = readFlags('cat', args, { allowed: 'n|number' });
  let number = 0;
  return forEachText(operands, context, (text) => {
    if (!has('n')) context.write(text);
    else for (const line of splitLines(text)) context.write(`${String(++number).padStart(6)}\t${line}`);
  });
};

export const nl: Command = (args, context) => {
  const { operands, last } = readFlags('nl', args, { allowed: 'b|body-numbering= v|starting-line-number= w= s=' });
  const [width, separator] = [Math.min(countOf(last('w') ?? '6'), 20), last('s') ?? '\t'];
  const numbersAll = last('b') === 'a';
  let number = countOf(last('v') ?? '1');
  return forEachText(operands, context, (text) => {
    for (const line of linesOf(text)) {
      const label = line || numbersAll ? String(number++) + separator : '';
      context.write(`${label.padStart(width + separator.length)}${line}\n`);
    }
  });
};

type Span = (sign: string, count: number, length: number) => [start: number, end: number];

function endOfFile(name: string, spanOf: Span): Command {
  return (args, context) => {
    const rules = { allowed: 'n|lines= c|bytes= q|quiet|silent v|verbose', number: 'n' };
    const { operands, has, last } = readFlags(name, args, rules);
    const [, sign = '', digits = ''] = /^([+-]?)(.*)$/s.exec(last('c') ?? last('n') ?? '10') ?? [];
    const count = countOf(digits);
    let gap = '';
    return forEachText(operands, context, (text, file) => {
      if (has('v') || (operands.length > 1 && !has('q'))) context.write(`${gap}==> ${file} <==\n`);
      gap = '\n';
      const units = has('c') ? Buffer.from(text) : splitLines(text);
      const [start, end] = spanOf(sign, count, units.length).map((at) => Math.max(at, 0));
      context.write(Array.isArray(units) ? units.slice(start, end).join('') : units.subarray(start, end).toString());
    });
  };
}

export const head = endOfFile('head', (sign, count, length) => [0, sign === '-' ? length - count : count]);
export const tail = endOfFile('tail', (sign, count, length) => [sign === '+' ? count - 1 : length - count, length]);

const MEASURES: Record<string, (text: string) => number> = {
  l: (text) => text.split('\n').length - 1,
  w: (text) => text.match(/\S+/g)?.length ?? 0,
  m: (text) => Array.from(text).length,
  c: (text) => Buffer.byteLength(text),
};

export const wc: Command = async (args, context) => {
  const { operands, given, has } = readFlags('wc', args, { allowed: 'l|lines w|words m|chars c|bytes' });
  const measures = Object.entries(MEASURES).filter(([name]) => (given.length > 0 ? has(name) : name !== 'm'));
  const rows: [counts: number[], name: string][] = [];
  let bytes = 0;
  const status = await forEachText(operands, context, (text, name) => {
    rows.push([measures.map(([, measure]) => measure(text)), operands.length > 0 ? ` ${name}` : '']);
    bytes += Buffer.byteLength(text);
  });
  const totals = measures.map((_, at) => rows.reduce((sum, [counts]) => sum + (counts[at] ?? 0), 0));
  if (operands.length > 1) rows.push([totals, ' total']);
  const width = measures.length === 1 && operands.length < 2 ? 1 : operands.length > 0 ? String(bytes).length : 7;
  for (const [counts, name] of rows) {
    context.write(`${counts.map((count) => String(count).padStart(width)).join(' ')}${name}\n`);
  }
  return status;
};
