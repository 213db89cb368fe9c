import { plural, redact, type Question, type Ranking } from '../../../core';
import { code, list, plain } from './markdown-text';
import { answerWords, codeLines } from './questions-text';

const MOST_QUESTIONS = 3;
const MOST_LINES = 12;

/** What was answered, and the most telling of the open questions. */
export function questionsMarkdown({ questions = [], answered = [] }: Ranking): string[] {
  const [first] = questions;
  const more = questions.length - MOST_QUESTIONS;
  const given = answered.map(
    (one) =>
      `- **${plain(one.id)}** ${code(redact(one.code))}: ${(one.wanted === undefined ? plain : code)(answerWords(one))}`,
  );
  return [
    ...(given.length > 0 ? ['### Your answers', '', ...list(given)] : []),
    ...(first
      ? [
          '### Open questions',
          '',
          ...questions.slice(0, MOST_QUESTIONS).flatMap(questionMarkdown),
          ...(more > 0 ? [`And ${plural(more, 'more question')}.`, ''] : []),
          `To answer, run ${code(`patchjury answer ${first.id} OPTION`)} with a number, \`none\` or \`any\`.`,
          '',
        ]
      : []),
  ];
}

/** Code is quoted line by line, as a report may be cut between any two. */
function questionMarkdown({ id, code: last, given = [], base, baseShown, options }: Question): string[] {
  const lines = [...given, last].flatMap(codeLines).filter((line) => line.trim() !== '');
  const quoted = lines.slice(-MOST_LINES).map((line) => {
    const depth = Math.min(40, line.search(/\S/));
    return `> ${'&nbsp;'.repeat(depth)}${code(line.trim())}  `;
  });
  return [
    `**${plain(id)}** Which outcome do you want? Before: ${code(baseShown)}`,
    '',
    ...list([...(lines.length > MOST_LINES ? ['> …  '] : []), ...quoted]),
    ...list(
      options.map(({ id: option, outcome, shown, message, proposedBy, candidates }) => {
        const proposal = proposedBy && `the choice of the judge, ${proposedBy}`;
        const remarks = [outcome === base && 'as before', message, proposal].filter(Boolean).join('; ');
        return `- **${plain(option)}** ${code(shown)}: ${plain(candidates.join(', '))}${remarks && ` (${plain(remarks)})`}`;
      }),
    ),
  ];
}
