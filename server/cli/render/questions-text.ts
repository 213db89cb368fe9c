import { excerpt, redact, type AnsweredQuestion, type Question, type Ranking } from '../../../core';
import { shortNameOf } from '../../protocol/short-name';
import type { Line } from '../terminal';
import { padded, terminalWidth, widest, widthOf, wrapped } from './columns';
import { commandFor } from './ranking-text';

const MOST_GIVEN = 12;
const LONGEST = { message: 120, answer: 80 };

export function codeLines(code: string): string[] {
  return redact(code).replaceAll('\t', '    ').split(/\r?\n/);
}

/** One input, with its outcomes as options. */
export function questionText(question: Question, { candidates }: Ranking, width = terminalWidth()): Line[] {
  const { id, code, given = [], baseShown, base, options } = question;
  const ids = candidates.map((one) => one.id);
  const fitting = (text: string): string[] => codeLines(text).flatMap((line) => wrapped(line, width - 5, true));
  const context = given.flatMap(fitting);
  const rows = options.map(({ id: option, shown, outcome, message, proposedBy, candidates: own }) => {
    const remarks = [
      outcome === base && 'as before',
      message && excerpt(message, LONGEST.message),
      proposedBy && `the choice of the judge, ${proposedBy}`,
    ].filter(Boolean);
    const names = own.map((one) => shortNameOf(one, ids)).join(', ');
    return { option: padded(option, 2), shown, aside: names + (remarks.length ? `  (${remarks.join('; ')})` : '') };
  });
  const column = widest(rows.map(({ shown }) => shown));
  const isNarrow = rows.every(({ aside }) => 5 + column + 2 + widthOf(aside) <= width);
  const dim = (line: string): Line => [['dim', `     ${line}`]];
  return [
    [['bold', `Question ${id}`]],
    ...[...(context.length > MOST_GIVEN ? ['…'] : []), ...context.slice(-MOST_GIVEN)].map(dim),
    ...fitting(code).map((line, at): Line => [at === 0 ? '  >  ' : '     ', ['bold', line]]),
    ...wrapped(`before: ${baseShown}`, width - 5, true).map(dim),
    ...rows.flatMap(({ option, shown, aside }): Line[] => {
      const lead = (at: number): ['bold', string] => ['bold', at === 0 ? `  ${option} ` : '     '];
      if (isNarrow) return [[lead(0), padded(shown, column), ['dim', `  ${aside}`]]];
      return [
        ...wrapped(shown, width - 5, true).map((line, at): Line => [lead(at), line]),
        ...wrapped(aside, width - 7).map((line) => dim(`  ${line}`)),
      ];
    }),
  ];
}

export function answerWords({ answer, wanted }: AnsweredQuestion): string {
  return wanted ?? (answer === 'any' ? 'does not matter' : 'none of the outcomes');
}

/** What was answered, and the first open question with the command that answers it. */
export function questionsText(ranking: Ranking, canAnswer: boolean, repo?: string): Line[] {
  const { questions: [first] = [], answered = [] } = ranking;
  const brief = (text: string): string => excerpt(redact(text).replace(/\s*\n\s*/g, ' '), LONGEST.answer);
  const given = answered.map((one): Line => `  ${one.id}  ${brief(one.code)}: ${brief(answerWords(one))}`);
  const asking = (question: Question): Line[] => [
    '',
    ...questionText(question, ranking),
    `Which do you want? Run "${commandFor('answer', repo)} ${question.id} OPTION".`,
    [
      [
        'dim',
        `OPTION is ${question.options.map(({ id }) => id).join(', ')}, none (of these) or any (it does not matter).`,
      ],
    ],
  ];
  return [
    ...(given.length > 0 ? ['', [['bold', 'Your answers']] satisfies Line, ...given] : []),
    ...(first && canAnswer ? asking(first) : []),
  ];
}
