import { plural, type AnsweredQuestion, type BehaviourRow, type Question, type Ranking } from '../../../core';
import { shortNameOf } from '../../protocol/short-name';
import type { Line } from '../terminal';

const MOST_GIVEN = 12;

function codeText(statements: readonly string[], indent: string): Line[] {
  return statements.flatMap((code) => code.split('\n')).map((line): Line => [indent, line.replaceAll('\t', '    ')]);
}

/** One input, with its outcomes as options. */
export function questionText(
  { id, code, given = [], baseShown, base, options }: Question,
  { candidates }: Ranking,
): Line[] {
  const ids = candidates.map((one) => one.id);
  const context = codeText(given, '    ');
  const width = Math.min(40, Math.max(...options.map(({ shown }) => shown.length)));
  return [
    [['bold', `Question ${id}`]],
    ...(context.length > MOST_GIVEN ? [[['dim', '    …']] satisfies Line] : []),
    ...context.slice(-MOST_GIVEN).map((line): Line => [['dim', [line].flat().join('')]]),
    ...codeText([code], '    '),
    [['dim', `    before: ${baseShown}`]],
    ...options.map((option): Line => {
      const remarks = [option.outcome === base && 'as before', option.message].filter(Boolean).join('; ');
      const names = option.candidates.map((one) => shortNameOf(one, ids)).join(', ');
      return [
        ['bold', `  ${option.id}  `],
        option.shown.padEnd(width),
        `  ${names}`,
        ['dim', remarks && `  (${remarks})`],
      ];
    }),
  ];
}

export function answerWords({ answer, wanted }: AnsweredQuestion): string {
  return wanted ?? (answer === 'any' ? 'does not matter' : 'none of the outcomes');
}

/** What was answered, and the first open question with the command that answers it. */
export function questionsText(ranking: Ranking, canAnswer: boolean): Line[] {
  const { questions: [first, ...rest] = [], answered = [] } = ranking;
  const given = answered.map((one): Line => `  ${one.id}  ${one.code.replace(/\s+/g, ' ')}: ${answerWords(one)}`);
  const choices = [...(first?.options.map(({ id }) => id) ?? []), 'none', 'any'].join('|');
  const more = rest.length > 0 ? ` ${plural(rest.length, 'more question')} may follow.` : '';
  return [
    ...(given.length > 0 ? ['', [['bold', 'Your answers']] satisfies Line, ...given] : []),
    ...(first && canAnswer
      ? [
          '',
          ...questionText(first, ranking),
          `Which do you want? Run "patchjury answer ${first.id} ${choices}", with one of those.${more}`,
        ]
      : []),
  ];
}

/** Each outcome once, with all who gave it. */
export function probeText({ rows }: { rows: readonly BehaviourRow[] }): Line[] {
  if (rows.length === 0) return ['No statement had a value, printed anything or failed.'];
  return rows.flatMap(({ code, base, baseMessage, outcomes, messages = {} }, index) => {
    const all = [
      { id: 'base', text: base, message: baseMessage },
      ...Object.entries(outcomes).map(([id, text]) => ({
        id,
        text,
        message: Object.hasOwn(messages, id) ? messages[id] : undefined,
      })),
    ];
    const firsts = all.filter((one) => all.find(({ text }) => text === one.text) === one);
    const namesOf = (text: string): string => all.flatMap((one) => (one.text === text ? one.id : [])).join(', ');
    const names = firsts.map(({ text }) => (firsts.length === 1 && all.length > 1 ? 'all' : namesOf(text)));
    const width = Math.min(40, Math.max(...names.map(({ length }) => length)));
    return [
      ...(index > 0 ? [''] : []),
      ...code.split('\n').map((line): Line => [['bold', line.replaceAll('\t', '    ')]]),
      ...firsts.map(({ text, message }, at): Line => [
        ['dim', `  ${(names[at] ?? '').padEnd(width)}  `],
        text,
        ['dim', message ? `  (${message})` : ''],
      ]),
    ];
  });
}
