import { abridged, excerpt, type BehaviourRow } from '../../../core';
import { shortNameOf } from '../../protocol/short-name';
import type { Line } from '../terminal';
import { padded, terminalWidth, widest, wrapped } from './columns';
import { codeLines } from './questions-text';

const LONGEST_WHOLE = 400;
const LONGEST_MESSAGE = 200;

/** Each statement, and under it each outcome once, with all who gave it. */
export function probeText({ rows }: { rows: readonly BehaviourRow[] }, width = terminalWidth()): Line[] {
  if (rows.length === 0) return ['No statement had a value, printed anything or failed.'];
  const blocks = rows.map((row) => ({ row, sides: sidesOf(row) }));
  const left = Math.min(widest(blocks.flatMap(({ sides }) => sides.map(({ who }) => who))), Math.floor(width / 3));
  const room = width - left - 4;
  return blocks.flatMap(({ row, sides }, index): Line[] => [
    ...(index > 0 ? [''] : []),
    ...codeLines(row.code).map((line): Line => [['bold', line]]),
    ...sides.flatMap(({ who, text, message }) => {
      const [names, value] = [wrapped(who, left), wrapped(text, room, true)];
      const remark = message ? wrapped(excerpt(message, LONGEST_MESSAGE), room) : [];
      return Array.from({ length: Math.max(names.length, value.length + remark.length) }, (_, at): Line => [
        ['dim', `  ${padded(names[at] ?? '', left)}  `],
        value[at] ?? ['dim', remark[at - value.length] ?? ''],
      ]);
    }),
    ...(row.unstable ? [[['yellow', '  It changes from one run to the next.']] satisfies Line] : []),
  ]);
}

function sidesOf(row: BehaviourRow): { who: string; text: string; message?: string }[] {
  const { base, baseMessage, outcomes, messages = {} } = row;
  const ids = Object.keys(outcomes);
  const all = [
    { name: 'base', text: base, message: baseMessage },
    ...Object.entries(outcomes).map(([id, text]) => ({
      name: shortNameOf(id, ids),
      text,
      message: Object.hasOwn(messages, id) ? messages[id] : undefined,
    })),
  ];
  const sides = [...new Set(all.map(({ text }) => text))].map(
    (text) => [text, all.filter((one) => one.text === text)] as const,
  );
  const namesOf = (own: typeof all): string => {
    if (ids.length > 0 && own.length === all.length) return 'all';
    const isAllButBase = ids.length > 2 && own.length === ids.length && own[0] !== all[0];
    return isAllButBase ? 'every candidate' : own.map(({ name }) => name).join(', ');
  };
  const short = abridged(sides.map(([text]) => text));
  return sides.map(([text, own], at) => ({
    who: namesOf(own),
    text: text.length > LONGEST_WHOLE ? (short[at] ?? '') : text,
    message: own[0]?.message,
  }));
}
