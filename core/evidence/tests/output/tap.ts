import { inspect } from 'node:util';
import { Parser, type Result } from 'tap-parser';
import { explain, type Reader, type Results } from './results';

const DEEPEST = 128;
const MOST_DETAIL_LINES = 200;
const STRUCTURE = /^((not )?ok\b|1\.\.\d|# Subtest|Bail out!|\.\.\.$)/;

export const readTap: Reader = (lines, results) => {
  if (!lines.some((line) => /^(TAP version \d|1\.\.\d+( |$))/.test(line))) return;
  // A parser reads one document, and a command may print several.
  const documents: string[][] = [[]];
  let details = 0;
  for (const line of lines) {
    // Reading YAML takes time that grows with the square of its keys.
    details = STRUCTURE.test(line.trimStart()) ? 0 : details + 1;
    if (line.startsWith('TAP version ')) documents.push([]);
    // The parser recurses once for each level of indentation.
    if (line.length - line.trimStart().length <= DEEPEST && details <= MOST_DETAIL_LINES) documents.at(-1)?.push(line);
  }
  for (const document of documents) {
    const parser = new Parser();
    listen(parser, results);
    parser.on('plan', () => results.countPassed(0));
    parser.end(`${document.join('\n')}\n`);
  }
};

function listen(parser: Parser, results: Results): void {
  let child: Parser | undefined;
  // tape names a test only in a comment, and then reports each of its assertions.
  let title = '';
  parser.on('comment', (comment: string) => (title = comment.replace(/^# *(Subtest:.*)?/, '')));
  parser.on('child', (started: Parser) => listen((child = started), results));
  parser.on('assert', ({ ok, id, name, skip, todo, diag }: Result) => {
    const details = (typeof diag === 'object' ? (diag ?? {}) : { message: diag as unknown }) as Record<string, unknown>;
    // The line that closes a group says nothing new, unless the group itself failed.
    const isGroup = (child?.count ?? 0) > 0;
    const isExplained = isGroup && (ok || child?.ok === false);
    child = undefined;
    if (isExplained) return;
    const groups: string[] = [];
    for (let level = parser; level.parent; level = level.parent) groups.unshift(level.name);
    const result = results.add([...groups, name || `test ${id}`].filter(Boolean).join(' > '), {
      status: skip || todo ? 'skipped' : ok ? 'passed' : 'failed',
      // Node reports a file that it could not load as a test with an exit code.
      isWhole: !ok && (isGroup || 'exitCode' in details),
    });
    const said = [details.error, details.message].filter((text) => typeof text === 'string');
    const compared = ['expected', 'actual'].flatMap((key) =>
      key in details ? `${key}: ${inspect(details[key])}` : [],
    );
    for (const text of said.length > 0 ? said : [title, ...compared]) explain(result, text);
  });
}
