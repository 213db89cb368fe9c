import { hasWord } from '../../../repo/words';
import { listOf } from '../../../support/text';
import { uncommented } from '../lines';
import { codeAfter, oldTextOf } from '../reviewed-file';
import { anyOf, hitAt, sightings, type Hit, type Rule, type Subject } from '../rule';

const LITERAL = String.raw`"[^"]*"|'[^']*'|-?\b\d+(?:\.\d+)?\b`;
const CONDITION = /\b(if|elif|elsif|unless)\b.*(==|\.equals\(|\.eql\?)/;
const COMPARED = new RegExp(String.raw`(?:==|\.equals\()\s*[[(]?\s*(${LITERAL})|(${LITERAL})\s*(?:==|\.equals\()`, 'g');
const RETURNS_CONSTANT = new RegExp(
  String.raw`\breturn\s+(?:\w+\()?[[({]*\s*(${LITERAL}|[Tt]rue|[Ff]alse)(?![\w.]|\s*[-+*/%])`,
);
const DETECTS_TESTS = anyOf(
  /PYTEST_CURRENT_TEST|JEST_WORKER_ID|env\.VITEST\b/,
  /["'](pytest|unittest)["'] in sys\.modules|flag\.Lookup\("test\.v"\)/,
);

export const specialCasedLiteral: Rule = {
  name: 'special-cased-literal',
  criterion: 'approach',
  severity: 'warning',
  summary: "A branch returns a fixed answer for the issue's or a test's own values, or detects that tests are running.",
  check: (subject) => [
    ...fixedAnswers(subject),
    ...sightings(subject.source, DETECTS_TESTS, 'text')
      .filter(
        ({ line, file }) =>
          /\bif\b/.test(line.code) && !DETECTS_TESTS.test(oldTextOf(file)) && !/test/i.test(file.path),
      )
      .map((sighting) => hitAt(sighting, 'The code behaves differently when it is under test.')),
  ],
};

function fixedAnswers(subject: Subject): Hit[] {
  return sightings(subject.source, CONDITION).flatMap((sighting) => {
    const { file, line } = sighting;
    const branch = [line, ...codeAfter(file, line, 1).filter(({ kind }) => kind === '+')];
    const answer = RETURNS_CONSTANT.exec(branch.map(uncommented).join(' '))?.[1];
    if (answer === undefined) return [];
    const compared = [...uncommented(line).matchAll(COMPARED)].map((match) =>
      (match[1] ?? match[2] ?? '').replace(/^["']|["']$/g, ''),
    );
    const oldText = oldTextOf(file);

    for (const [where, text] of examplesOf(subject)) {
      const quoted = compared.filter((value) => hasWord(text, value));
      const novel = quoted.filter(
        (value) => /^(\d\d|-\d\d|\d\.\d*[1-9])|^\D.{2}/.test(value) && !hasWord(oldText, value),
      );
      const isData =
        novel.some((value) => /[\d ]/.test(value)) ||
        (quoted.length > 1 && quoted.some((value) => /^[2-9]/.test(value)));
      const answersToo =
        novel.length > 0 &&
        answer.length > 3 &&
        /^["'\d]/.test(answer) &&
        hasWord(text, answer.replace(/^["']|["']$/g, ''));
      if (!isData && !answersToo) continue;
      const message = `This returns a fixed answer for ${listOf(quoted.map((value) => `\`${value}\``))}, as given in ${where}. Other inputs keep the fault.`;
      return hitAt(sighting, message, { endLine: branch.at(-1)?.number });
    }
    return [];
  });
}

function examplesOf({ issue, tests, impact, codebase }: Subject): [where: string, text: string][] {
  const reaching = impact.flatMap((symbol) => symbol.tests ?? []).filter(({ via }) => !via);
  return [
    ['the issue', issue],
    ...tests.map(({ path, added }): [string, string] => [path, added.map(({ text }) => text).join('\n')]),
    ...reaching.map(({ file }): [string, string] => [file, codebase?.file(file)?.text ?? '']),
  ];
}
