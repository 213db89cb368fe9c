import { posix } from 'node:path';
import { splitLines } from '../../support/text';
import type { Defendant } from './runs';
import type { Suites } from './suites';

const WORD = /[A-Za-z_$][\w$]*/g;
const DECLARATION =
  /\b(?:def|class|function|func(?: \([^()\n]{0,80}\))?|fn|struct|enum|trait|interface|type|export (?:const|let|var)|pub (?:const|static)) ([A-Za-z_$][\w$]*)|\b(?:self|this|exports)\.([\w$]+) ?=[^=]|^(?:const )?([A-Za-z_]\w*) =/gm;
const PHRASE = /"([^"\n]{10,200})"|'([^'\n]{10,200})'|`([^`\n]{10,200})`/g;
const MISSING_NAME =
  /(Import|ModuleNotFound|Attribute|Name|Reference)Error|unexpected keyword|is not (a function|a constructor|defined)|does not provide an export|no exported member|Cannot find (module|name)|does not exist|undefined(:| method| \(type)|unknown field|cannot find|unresolved import|no (method|field|function|variant)/;
const LONGEST_TEST = 200;

/** Finds what one candidate's tests take for granted that only its own code provides. */
export class PrivateNames {
  private readonly code = new Map<Defendant, { before: string; after: string; words: Set<string> }>();

  constructor(private readonly suites: Suites) {}

  /** The author's own names and wording that `test` relies on and `rival` lacks. `failure` is what the rival's run said. */
  usedBy(test: string, author: Defendant, rival: Defendant, failure: string): string[] {
    const [own, other] = [this.codeOf(author), this.codeOf(rival)];
    const body = bodyOf(test, author);
    const [old, inTest] = [wordsOf(own.before), wordsOf(body)];
    const complaints = wordsOf(
      splitLines(failure)
        .filter((line) => MISSING_NAME.test(line))
        .join(''),
    );
    const declared = new Set([...own.after.matchAll(DECLARATION)].map((match) => match[1] ?? match[2] ?? match[3]));
    const names = [...own.words].filter(
      (word) =>
        !old.has(word) &&
        !other.words.has(word) &&
        ((declared.has(word) && inTest.has(word)) ||
          (complaints.has(word) && !MISSING_NAME.test(word) && this.isInTests(word, author))),
    );
    const phrases = [...body.matchAll(PHRASE)]
      .map((match) => match[1] ?? match[2] ?? match[3] ?? '')
      .filter((phrase) => /\w \w/.test(phrase) && own.after.includes(phrase))
      .filter((phrase) => !own.before.includes(phrase) && !other.after.includes(phrase));
    return [...names, ...new Set(phrases.map((phrase) => `"${phrase}"`))];
  }

  private isInTests(word: string, { testChanges }: Defendant): boolean {
    return testChanges.some(({ after }) => after && wordsOf(after.content.toString()).has(word));
  }

  private codeOf(defendant: Defendant): { before: string; after: string; words: Set<string> } {
    const known = this.code.get(defendant);
    if (known) return known;
    const { changes } = defendant.candidate;
    const files = this.suites.codeOf(changes);
    const sources = changes.filter(({ path }) => !this.suites.isTestFile(path));
    // The name of a new module is the author's choice too.
    const named = (path: string, content?: Buffer): string =>
      content ? `${posix.parse(path).name}\n${content.toString()}\n` : '';
    const before = sources.map(({ path, before: state }) => named(path, state?.content)).join('');
    const after = sources.map(({ path }) => named(path, files.get(path)?.content)).join('');
    const code = { before, after, words: wordsOf(after) };
    this.code.set(defendant, code);
    return code;
  }
}

function wordsOf(text: string): Set<string> {
  return new Set(text.match(WORD));
}

/** The lines of a test, found by its name and indentation. Failing that, all that the author added to the tests. */
function bodyOf(test: string, { testChanges }: Defendant): string {
  const last = test.split(/ > |::/).at(-1) ?? test;
  const name = last.includes(' ')
    ? last
    : (last
        .replace(/[[/].*/, '')
        .split('.')
        .at(-1) ?? last);
  const openings = [` ${name}(`, `'${name}'`, `"${name}"`, `\`${name}\``];
  const indent = (line: string): number => (line.trim() ? line.length - line.trimStart().length : Infinity);
  for (const { after } of testChanges) {
    const lines = splitLines(after?.content.toString() ?? '');
    const start = lines.findIndex((line) => openings.some((opening) => line.includes(opening)));
    if (start === -1) continue;
    const [first = '', ...rest] = lines.slice(start, start + LONGEST_TEST);
    const end = rest.findIndex((line) => indent(line) <= indent(first));
    return first + rest.slice(0, end === -1 ? undefined : end).join('');
  }
  const added = testChanges.flatMap(({ before, after }) => {
    const old = new Set(splitLines(before?.content.toString() ?? ''));
    return splitLines(after?.content.toString() ?? '').filter((line) => !old.has(line));
  });
  return added.join('');
}
